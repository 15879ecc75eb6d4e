//! `ctxrot reset`

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;

use super::app::App;
use super::{Outcome, output};
use crate::format::log;
use crate::model::figures::counted;
use crate::read::checkpoint;
use crate::read::head::{Reach, head};
use crate::render::text;

#[derive(Args)]
#[command(
    after_help = "Deletes only logs in ctxrot's own format, directly in .ctxrot/ or in each --dir.

Examples:
  ctxrot reset --yes
  ctxrot reset --cache"
)]
pub struct Command {
    /// Clear the cache, and leave the logs
    #[arg(long)]
    cache: bool,

    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let (folders, noun, is_ours): (Vec<PathBuf>, _, fn(&Path) -> bool) = match &app.settings.dir
        {
            _ if self.cache => (
                app.env.cache_dir.iter().map(|cache| checkpoint::folder(cache)).collect(),
                "cache file",
                checkpoint::is_ours,
            ),
            dirs if dirs.is_empty() => {
                (log::FORMAT.layout.folders(&app.env), "recorder log", is_recorder_log)
            }
            dirs => (dirs.clone(), "recorder log", is_recorder_log),
        };
        let mut files = Vec::new();
        for folder in folders.iter().filter(|folder| folder.exists()) {
            let entries =
                folder.read_dir().with_context(|| folder.display().to_string())?.flatten();
            let regular =
                entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
            files.extend(regular.map(|entry| entry.path()).filter(|path| is_ours(path)));
        }
        let places: Vec<_> =
            folders.iter().map(|folder| text::plain(&folder.display().to_string())).collect();
        let what = format!("{} in {}", counted(files.len() as u64, noun), places.join(", "));
        if !(self.yes
            || self.cache
            || files.is_empty()
            || output::confirm(&format!("Delete {what}?"))?)
        {
            output::print("Nothing was deleted.\n")?;
            return Ok(Outcome::Done);
        }
        for file in &files {
            std::fs::remove_file(file)
                .with_context(|| format!("{}: cannot be deleted", file.display()))?;
        }
        output::print(&format!("Deleted {what}.\n"))?;
        Ok(Outcome::Done)
    }
}

fn is_recorder_log(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
        && head(path, Reach::Start).is_ok_and(|head| head.format.name == log::FORMAT.name)
}
