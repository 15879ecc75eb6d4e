//! `ctxrot show`

use std::path::PathBuf;

use anyhow::{Context as _, bail};
use clap::Args;

use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::session_args::SessionArgs;
use crate::cli::{output, reading};
use crate::input::store::location::Location;
use crate::metric::show::question::Position;
use crate::model::redact::{Redactor, masked};
use crate::read::reader::Reader;
use crate::read::session::ReadSession;
use crate::read::shown::{self, ShowAnswer, show_answer};
use crate::render;
use crate::report::show::Shown;
use crate::session::keep::HistoryWithLines;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot show f82fa48e 412
  ctxrot show f82fa48e --turn 120 --full
  ctxrot show 412                 a line of the session that `stats` takes")]
pub struct ShowArgs {
    #[command(flatten)]
    session: SessionArgs,

    /// A line of the transcript, as the other commands give it
    #[arg(conflicts_with = "turn")]
    line: Option<u64>,

    /// Show this turn of the main thread, counted from 1
    #[arg(long, value_name = "N")]
    turn: Option<u64>,

    /// The line or turn is in this subagent's own transcript
    #[arg(long, value_name = "ID")]
    subagent: Option<String>,

    /// Print long text whole, and not only its head and tail
    #[arg(long)]
    full: bool,

    /// Mask keys, tokens, mail addresses and home folder names (best effort)
    #[arg(long)]
    redact: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl ShowArgs {
    pub fn run(mut self, app: &App) -> anyhow::Result<Exit> {
        let position = self.take_position()?;
        let mut location = app.locate(&self.session)?;
        if let Some(id) = &self.subagent {
            location = Location::of_file(subagent_file(app, location, id)?);
        }
        let settings = app.read_settings()?.redacting(self.redact);
        let reader: Reader<HistoryWithLines> = reading::read_log(&location, settings)?;
        let read = session_at(&reader, position)?;
        let ShowAnswer { report, turn_count } =
            show_answer(&reader, &read, position, self.full, &app.report_settings())?;
        if self.redact {
            self.print_redacted(report, turn_count, app)?;
        } else {
            output::show(self.json, &report, || {
                render::show::screen(&report, turn_count, self.full, &app.render_settings())
            })?;
        }
        Ok(Exit::Success)
    }

    /// A number that stands alone is a line of the default session.
    fn take_position(&mut self) -> anyhow::Result<Position> {
        if let Some(turn) = self.turn {
            return Ok(Position::Turn(turn));
        }
        if let Some(line) = self.line {
            return Ok(Position::Line(line));
        }
        let name = self.session.name.take().unwrap_or_default();
        match name.to_string_lossy().parse() {
            Ok(line) => Ok(Position::Line(line)),
            Err(_) => bail!("name a line after the session, or a turn with --turn"),
        }
    }

    fn print_redacted(&self, mut report: Shown, turn_count: u64, app: &App) -> anyhow::Result<()> {
        // The headline shows a project by its last name, which for a home folder is the user's.
        report.session.cwd = report.session.cwd.as_deref().map(masked);
        let mut redactor = Redactor::default();
        if self.json {
            let mut value = serde_json::to_value(&report)?;
            redactor.value(&mut value);
            output::print_json(&value)?;
        } else {
            let mut text =
                render::show::screen(&report, turn_count, self.full, &app.render_settings());
            redactor.text(&mut text);
            output::print(&text)?;
        }
        output::note(&redactor.summary());
        Ok(())
    }
}

/// In a log of several sessions with none named, a line picks the session that has it.
fn session_at(
    reader: &Reader<HistoryWithLines>,
    position: Position,
) -> anyhow::Result<ReadSession<'_, HistoryWithLines>> {
    if let Position::Line(line) = position
        && reader.location.session.is_none()
    {
        let mut holders: Vec<_> =
            reader.sessions().filter(|read| read.history.lines.has_line(line)).collect();
        if holders.len() == 1 {
            return Ok(holders.remove(0));
        }
    }
    reading::note_choice_of_session(reader)?;
    Ok(reader.session()?)
}

/// The transcript of the subagent `id` of the session at `location`.
fn subagent_file(app: &App, location: Location, id: &str) -> anyhow::Result<PathBuf> {
    let reader: Reader = Reader::open(location, app.read_settings()?)?;
    shown::subagent_file(&reader, id)?.with_context(|| {
        format!(
            "{} has no transcript of a subagent `{id}`. A subagent without one has its lines in the session's own, so leave --subagent out",
            reader.path().display()
        )
    })
}
