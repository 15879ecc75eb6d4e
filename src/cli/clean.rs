//! `ctxrot clean`

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};
use uuid::Uuid;

use super::app::{App, SessionArgs};
use super::{Outcome, output};
use crate::clean::plan::{Copy, Plan, Selection};
use crate::clean::{self, Kind, ledger};
use crate::render::{self, text::quoted};
use crate::report::stats::Stats;

#[derive(Args)]
#[command(after_help = "Works on Claude Code sessions. The original is never touched.

Examples:
  ctxrot clean f82fa48e                      show the plan
  ctxrot clean f82fa48e --keep images --write")]
pub struct Command {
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
    only: Vec<Kind>,

    /// Keep these kinds
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    keep: Vec<Kind>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let source = app.locate(&self.session)?;
        let reader = app.read(&source, app.options()?)?;
        let shown = source.path.display();
        ensure!(
            reader.format_name() == "claude-code",
            "{shown}: only Claude Code sessions can be cleaned, and this is {}",
            reader.format_name()
        );
        let stamp = reader
            .state
            .main
            .stamp
            .filter(|_| source.path.is_file())
            .with_context(|| format!("{shown}: only a file can be cleaned"))?;
        let circumstances = app.circumstances();
        let (profile, stats) = (reader.profile()?, Stats::of(&reader, &circumstances)?);

        let is_chosen = |kind: &Kind| {
            (self.only.is_empty() || self.only.contains(kind)) && !self.keep.contains(kind)
        };
        let (id, target) = self.place(&source.path);
        ensure!(
            !self.write || target.symlink_metadata().is_err(),
            "{}: already exists. Name another file",
            target.display()
        );
        let selection = Selection::of(
            profile,
            &reader.options.rules,
            Kind::value_variants().iter().copied().filter(is_chosen).collect(),
            id.clone(),
        );
        let removed =
            clean::copy(&source.path, stamp, &selection.edits, self.write.then_some(&target))?;
        let mut plan = selection.plan(
            &removed,
            profile,
            &stats,
            stats.cache.is_cold(circumstances.now) || stats.context.provisional,
        );
        if self.write {
            let enter = stats
                .session
                .cwd
                .as_ref()
                .map_or(String::new(), |cwd| format!("cd {} && ", quoted(cwd)));
            let home = source.path.with_file_name(format!("{id}.jsonl"));
            if target != home {
                output::note(&format!("Claude Code finds the copy only as {}", home.display()));
            }
            record(app, &plan, &id);
            plan.copy = Some(Copy {
                resume_command: format!("{enter}claude --resume {id}"),
                id,
                path: target.display().to_string(),
            });
        }
        output::show(self.json, &plan, || {
            render::clean::plan(&plan, stats.usage.turns, &app.view(&self.session, ""))
        })?;
        Ok(Outcome::Done)
    }

    /// The copy's session id and path. A file that is named after an id gets that id.
    fn place(&self, source: &Path) -> (String, PathBuf) {
        let named = self.output.as_ref().filter(|output| !output.is_dir());
        let id = named
            .and_then(|file| file.file_stem()?.to_str()?.parse().ok())
            .unwrap_or_else(Uuid::new_v4)
            .to_string();
        let folder = self.output.clone().unwrap_or(source.with_file_name(""));
        let path = named.cloned().unwrap_or(folder.join(format!("{id}.jsonl")));
        (id, path)
    }
}

/// The copy exists by now, so a ledger that cannot be written is only a warning.
fn record(app: &App, plan: &Plan, copy_id: &str) {
    let (session_id, copy_id) = (plan.session.id.clone(), copy_id.to_owned());
    let entry = ledger::Entry {
        version: ledger::VERSION,
        time: app.now(),
        session_id,
        copy_id,
        projection: plan.projection,
    };
    let written = super::savings::ledger_path(app)
        .and_then(|path| ledger::append(&path, &entry).with_context(|| path.display().to_string()));
    if let Err(error) = written {
        output::warn(&format!("this clean is not in the savings ledger: {error:#}"));
    }
}
