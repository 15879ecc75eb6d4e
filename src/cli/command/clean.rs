//! `ctxrot clean`

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Args, ValueEnum};
use uuid::Uuid;

use super::savings::savings_log_path;
use crate::clean::copy::OriginalTranscript;
use crate::clean::selection::CleanSelection;
use crate::clean::{projection, savings_log};
use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::cli::session_args::SessionArgs;
use crate::read::reader::Reader;
use crate::render;
use crate::render::text::quoted;
use crate::report::clean::{CleanKind, CleanPlan, CleanedCopy};
use crate::report::savings::SavingsEntry;
use crate::report::stats::Stats;

#[derive(Args)]
#[command(after_help = "Works on Claude Code sessions. The original is never touched.

Examples:
  ctxrot clean f82fa48e                      show the plan
  ctxrot clean f82fa48e --keep images --write")]
pub struct CleanArgs {
    #[command(flatten)]
    session: SessionArgs,

    /// Write the copy, under a new session id beside the original
    #[arg(long)]
    write: bool,

    /// Write it to this file or folder
    #[arg(short, long, value_name = "PATH", requires = "write")]
    output: Option<PathBuf>,

    /// Remove only these kinds
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    only: Vec<CleanKind>,

    /// Keep these kinds
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    keep: Vec<CleanKind>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The session id and the path that the copy gets.
struct CopyLocation {
    session_id: String,
    path: PathBuf,
}

impl CleanArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let reader: Reader = app.read_named(&self.session)?;
        let original = cleanable_transcript(&reader)?;
        let settings = app.report_settings();
        let read = reader.session()?;
        let profile = read.profile;
        let stats = read.stats(&settings);

        let location = self.copy_location(&original);
        let selection = CleanSelection::of(
            profile,
            &reader.settings.fold,
            self.chosen_kinds(),
            location.session_id.clone(),
        );
        let removals = if self.write {
            ensure!(
                location.path.symlink_metadata().is_err(),
                "{}: already exists. Name another file",
                location.path.display()
            );
            original.write_copy(&selection.edits, &location.path)?
        } else {
            original.dry_run(&selection.edits)?
        };

        let mut plan = projection::plan(&selection, &removals, profile, &stats, settings.now);
        if self.write {
            note_if_agent_cannot_find(&original, &location);
            // The copy exists by now, so a log that cannot be written is only a warning.
            if let Err(error) = log_savings(app, &plan, &location.session_id) {
                output::warn(&format!("this clean is not in the savings ledger: {error:#}"));
            }
            plan.copy = Some(describe_copy(&original, location, &stats));
        }
        output::show(self.json, &plan, || {
            render::clean::plan(&plan, stats.usage.turns, &app.render_settings())
        })?;
        Ok(Exit::Success)
    }

    fn chosen_kinds(&self) -> Vec<CleanKind> {
        let mut kinds = CleanKind::value_variants().to_vec();
        if !self.only.is_empty() {
            kinds.retain(|kind| self.only.contains(kind));
        }
        kinds.retain(|kind| !self.keep.contains(kind));
        kinds
    }

    /// A file that is named after an id gets that id. Any other copy gets a new one.
    fn copy_location(&self, original: &OriginalTranscript<'_>) -> CopyLocation {
        if let Some(file) = &self.output
            && !file.is_dir()
        {
            let id = id_in_file_name(file).unwrap_or_else(Uuid::new_v4);
            return CopyLocation { session_id: id.to_string(), path: file.clone() };
        }
        let folder = match &self.output {
            Some(folder) => folder.clone(),
            None => original.path.with_file_name(""),
        };
        let session_id = Uuid::new_v4().to_string();
        let path = folder.join(original.cleaner.file_name(&session_id));
        CopyLocation { session_id, path }
    }
}

/// The transcript that `reader` has read, or why it cannot be cleaned.
fn cleanable_transcript(reader: &Reader) -> anyhow::Result<OriginalTranscript<'_>> {
    let path = reader.path();
    let shown = path.display();
    let Some(cleaner) = reader.format().and_then(|format| format.cleaner) else {
        let format = reader.format().map_or("", |format| format.name);
        bail!("{shown}: only Claude Code sessions can be cleaned, and this is {format}");
    };
    let threads = reader.settings.strategy.threads;
    match reader.stamp() {
        Some(stamp) if path.is_file() => Ok(OriginalTranscript { path, stamp, cleaner, threads }),
        _ => bail!("{shown}: only a file can be cleaned"),
    }
}

fn id_in_file_name(file: &Path) -> Option<Uuid> {
    file.file_stem()?.to_str()?.parse().ok()
}

fn note_if_agent_cannot_find(original: &OriginalTranscript<'_>, location: &CopyLocation) {
    let cleaner = original.cleaner;
    let expected = original.path.with_file_name(cleaner.file_name(&location.session_id));
    if location.path != expected {
        let agent = cleaner.agent_name();
        output::note(&format!("{agent} finds the copy only as {}", expected.display()));
    }
}

fn log_savings(app: &App, plan: &CleanPlan, copy_id: &str) -> anyhow::Result<()> {
    let entry = SavingsEntry {
        version: savings_log::VERSION,
        time: app.now(),
        session_id: plan.session.id.clone(),
        copy_id: copy_id.to_owned(),
        projection: plan.projection,
    };
    let path = savings_log_path(app)?;
    savings_log::append(&path, &entry).with_context(|| path.display().to_string())
}

fn describe_copy(
    original: &OriginalTranscript<'_>,
    location: CopyLocation,
    stats: &Stats,
) -> CleanedCopy {
    let resume = original.cleaner.resume_command(&location.session_id);
    let resume_command = match &stats.session.cwd {
        Some(cwd) => format!("cd {} && {resume}", quoted(cwd)),
        None => resume,
    };
    let path = location.path.display().to_string();
    CleanedCopy { id: location.session_id, path, resume_command }
}
