//! `ctxrot reset`

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use clap::Args;

use crate::across::windows::kept;
use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::hook::state_folder;
use crate::cli::output;
use crate::format::log;
use crate::model::figures::counted;
use crate::read::cache_folder::{CHECKPOINTS, SUMMARIES};
use crate::read::head::head_of_file;
use crate::render::text;

#[derive(Args)]
#[command(
    after_help = "Deletes only logs in ctxrot's own format, directly in .ctxrot/ or in each --dir.

Examples:
  ctxrot reset --yes
  ctxrot reset --cache"
)]
pub struct ResetArgs {
    /// Clear the cache, and leave the logs
    #[arg(long)]
    cache: bool,

    /// Delete the rate-limit readings that the status line has kept, and leave the logs
    #[arg(long, conflicts_with = "cache")]
    limits: bool,

    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
}

impl ResetArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let deletion = if self.cache {
            Deletion::of_cache(app)?
        } else if self.limits {
            Deletion::of_limits(app)?
        } else {
            Deletion::of_recorder_logs(app)?
        };
        let what = deletion.describe();
        let must_ask = !self.yes && !self.cache && !deletion.files.is_empty();
        if must_ask {
            let is_confirmed = output::confirm(&format!("Delete {what}?"))?;
            if !is_confirmed {
                output::print("Nothing was deleted.\n")?;
                return Ok(Exit::Success);
            }
        }
        for file in &deletion.files {
            std::fs::remove_file(file)
                .with_context(|| format!("{}: cannot be deleted", file.display()))?;
        }
        output::print(&format!("Deleted {what}.\n"))?;
        Ok(Exit::Success)
    }
}

/// The files to delete, and where they were looked for.
struct Deletion {
    noun: &'static str,
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl Deletion {
    fn of_cache(app: &App) -> anyhow::Result<Self> {
        let folders = match &app.env.cache_dir {
            Some(cache_dir) => vec![
                CHECKPOINTS.path(cache_dir),
                SUMMARIES.path(cache_dir),
                state_folder::folder(cache_dir),
            ],
            None => Vec::new(),
        };
        Self::find("cache file", folders, |path| {
            CHECKPOINTS.owns(path) || SUMMARIES.owns(path) || state_folder::is_ours(path)
        })
    }

    fn of_limits(app: &App) -> anyhow::Result<Self> {
        let folders = Vec::from_iter(app.env.data_dir.clone());
        Self::find("rate-limit file", folders, |path| path.ends_with(kept::FILE_NAME))
    }

    fn of_recorder_logs(app: &App) -> anyhow::Result<Self> {
        let mut folders = app.settings.dir.clone();
        if folders.is_empty() {
            folders = log::FORMAT.layout.folders(&app.env);
        }
        for file in folders.extract_if(.., |place| place.is_file()) {
            output::note(&format!(
                "{} is left as it is: only the recorder's logs in a folder are deleted",
                file.display()
            ));
        }
        Self::find("recorder log", folders, is_recorder_log)
    }

    /// Takes only regular files that lie directly in a folder, so no link is followed.
    fn find(
        noun: &'static str,
        folders: Vec<PathBuf>,
        is_ours: fn(&Path) -> bool,
    ) -> anyhow::Result<Self> {
        let mut files = Vec::new();
        for folder in folders.iter().filter(|folder| folder.exists()) {
            let entries = folder.read_dir().with_context(|| folder.display().to_string())?;
            for entry in entries.flatten() {
                if entry.file_type().is_ok_and(|kind| kind.is_file()) && is_ours(&entry.path()) {
                    files.push(entry.path());
                }
            }
        }
        Ok(Self { noun, folders, files })
    }

    fn describe(&self) -> String {
        let places: Vec<String> =
            self.folders.iter().map(|folder| text::plain(&folder.display().to_string())).collect();
        format!("{} in {}", counted(self.files.len() as u64, self.noun), places.join(", "))
    }
}

fn is_recorder_log(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
        && head_of_file(path).is_some_and(|head| head.format.name == log::FORMAT.name)
}
