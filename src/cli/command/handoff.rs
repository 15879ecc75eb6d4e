//! `ctxrot handoff`

use std::path::PathBuf;

use anyhow::Context as _;
use clap::Args;

use crate::cli::app::App;
use crate::cli::destination::Destination;
use crate::cli::exit::Exit;
use crate::cli::hook::carried::{self, CarriedNote};
use crate::cli::session_args::SessionArgs;
use crate::cli::{output, reading, values};
use crate::handoff::note::{NoteOptions, note};
use crate::model::redact::Redactor;
use crate::model::units::Tokens;
use crate::read::reader::Reader;
use crate::render::text::inert_json;
use crate::report::handoff::Handoff;
use crate::session::work_log::WorkLog;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot handoff                  the newest session of this project
  ctxrot handoff f82fa48e -o note.md
  codex \"$(ctxrot handoff)\"       carry on in another agent")]
pub struct HandoffArgs {
    #[command(flatten)]
    session: SessionArgs,

    /// Fit the note in this many tokens [default: 9,500 characters]
    #[arg(long, value_name = "TOKENS", value_parser = values::positive_tokens)]
    max_tokens: Option<Tokens>,

    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Keep the note for the session after the next /clear, to which `ctxrot hook` gives it
    #[arg(long, conflicts_with_all = ["output", "json"])]
    carry: bool,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,

    /// Mask keys, tokens, mail addresses and home folder names (best effort)
    #[arg(long)]
    redact: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl HandoffArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let location = app.locate(&self.session)?;
        let inputs = std::iter::once(location.path.as_path());
        let mut destination = Destination::open(self.output.as_deref(), self.force, inputs)?;
        let settings = app.read_settings()?.redacting(self.redact);
        let reader: Reader<WorkLog> = reading::read_session(&location, settings)?;
        let read = reader.session()?;
        let handoff =
            note(&read, NoteOptions { max_tokens: self.max_tokens, redacts: self.redact });
        // Reading has told of the log's own faults.
        output::warn_of_each(&handoff.warnings[read.log.input.warnings.len()..]);

        let mut redactor = self.redact.then(Redactor::default);
        let mut printed = self.printed(&handoff, redactor.as_mut())?;
        if self.carry {
            let cache_dir = app
                .env
                .cache_dir
                .as_deref()
                .context("there is no cache folder; set CTXROT_CACHE_DIR")?;
            let cwd = app.env.cwd.to_string_lossy();
            let folder = read.profile.session.facts.first_cwd.as_deref().unwrap_or(&cwd);
            let note = CarriedNote::new(read.profile.session.facts.id_or_empty(), folder, &printed);
            note.keep(cache_dir)
                .with_context(|| format!("{}: cannot keep the note", cache_dir.display()))?;
            printed = carried::ready_message(handoff.tokens) + "\n";
        }
        destination.write(printed)?;
        destination.finish()?;
        if let Some(redactor) = redactor {
            output::note(&redactor.summary());
        }
        if let Some(path) = self.output.filter(|path| path.as_os_str() != "-") {
            output::note(&format!("wrote {}", path.display()));
        }
        Ok(Exit::Success)
    }

    fn printed(
        &self,
        handoff: &Handoff,
        redactor: Option<&mut Redactor>,
    ) -> anyhow::Result<String> {
        if !self.json {
            let mut text = handoff.text.clone();
            if let Some(redactor) = redactor {
                redactor.text(&mut text);
            }
            return Ok(text);
        }
        let mut value = serde_json::to_value(handoff)?;
        if let Some(redactor) = redactor {
            redactor.value(&mut value);
        }
        Ok(inert_json(serde_json::to_string_pretty(&value)?) + "\n")
    }
}
