//! `ctxrot export`

use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::app::{App, SessionArgs};
use super::destination::Destination;
use super::period::PeriodArgs;
use super::{Outcome, output};
use crate::across::scan;
use crate::export::redact::Redactor;
use crate::export::{Export, table};
use crate::format::Detail;
use crate::metric::profile::Profile;
use crate::model::event::TerminalState;
use crate::model::figures::counted;
use crate::model::id::Digest;
use crate::model::units::{Period, Set};
use crate::read::catalog::Target;
use crate::read::{Options, Reader};
use crate::render::{csv, text};
use crate::report::Circumstances;
use crate::report::stats::{SessionInfo, Stats};

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot export --redact -o session.jsonl
  ctxrot export --since 7d --only-errored -f ctxrot
  ctxrot export --all -f csv -o turns.csv")]
pub struct Command {
    /// Paths or ids [default: the newest session of this project, else the newest of all]
    #[arg(value_name = "SESSION")]
    names: Vec<PathBuf>,

    /// A session's id or the start of one, whatever the filters say (repeatable)
    #[arg(short, long, value_name = "ID")]
    session: Vec<String>,

    /// Every session in the named files, or that can be found. Any filter implies it
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    period: PeriodArgs,

    /// Only sessions that ended in an error
    #[arg(long, conflicts_with = "only_completed")]
    only_errored: bool,

    /// Only sessions that ran to their end
    #[arg(long)]
    only_completed: bool,

    #[arg(short, long, default_value = "opentraces")]
    format: Format,

    /// Write to this file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,

    /// Leave out prompts, replies, and tools' inputs and outputs
    #[arg(long)]
    no_content: bool,

    /// Mask keys, tokens, mail addresses and home folder names (best effort)
    #[arg(long)]
    redact: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A TraceRecord 0.3.0 on each line
    Opentraces,
    /// A session on each line, in the Python ctxrot's field names
    #[value(alias = "ctxrot-export")]
    Ctxrot,
    /// A row for each turn, with no content
    Csv,
    /// The same rows as JSON lines
    Turns,
}

struct Writer {
    to: Destination,
    redactor: Option<Redactor>,
    responses: Set<Digest>,
    sessions: u64,
    has_warned: bool,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let period = self.period.resolve(app)?;
        let is_filtered = period != Period::default() || self.only_errored || self.only_completed;
        let takes_all = (self.all || is_filtered) && self.session.is_empty();
        let targets = match takes_all && self.names.is_empty() {
            true => self.search(app, period)?,
            false => SessionArgs::each(&self.names, &self.session)
                .iter()
                .map(|name| app.locate(name))
                .collect::<Result<_, _>>()?,
        };
        let to = Destination::open(
            self.output.as_deref(),
            self.force,
            targets.iter().map(|target| &*target.path),
        )?;
        let mut writer = Writer {
            to,
            redactor: self.redact.then(Redactor::default),
            responses: Set::default(),
            sessions: 0,
            has_warned: false,
        };
        if self.format == Format::Csv {
            let row = json!(table::FlatTurn::default());
            writer.to.write(csv::header(
                row.as_object().into_iter().flatten().map(|(name, _)| &**name),
            ))?;
        }
        let options = if self.is_table() {
            app.options()?.with_history()
        } else {
            app.options()?.with_text()
        };
        let options = Options { neighbours: Some(Default::default()), ..options };
        let mut exported = Set::default();
        for same_file in targets.chunk_by(|a, b| a.path == b.path) {
            let read = if takes_all { App::read_file } else { App::read };
            let mut reader = match read(app, &same_file[0], options.clone()) {
                Err(error) if takes_all && self.names.is_empty() => {
                    output::warn(&format!("{error:#}"));
                    continue;
                }
                reader => reader?,
            };
            for target in same_file {
                reader.options.session.clone_from(&target.session);
                let mut chosen = match takes_all && target.session.is_none() {
                    true => reader.profiles().iter().collect(),
                    false => vec![reader.profile()?],
                };
                chosen.sort_by_key(|profile| profile.session.facts.started);
                chosen.retain(|profile| !takes_all || self.admits(profile, period));
                chosen.retain(|profile| {
                    exported.insert((target.path.clone(), profile.session.facts.id.clone()))
                });
                chosen
                    .into_iter()
                    .try_for_each(|profile| self.write(&reader, profile, &mut writer))?;
            }
        }
        writer.to.finish()?;
        writer.redactor.iter().for_each(|redactor| output::note(&redactor.summary()));
        match &self.output {
            _ if writer.sessions == 0 => output::warn("no session matches"),
            Some(path) => output::note(&format!(
                "wrote {} to {}",
                counted(writer.sessions, "session"),
                path.display()
            )),
            None => {}
        }
        Ok(Outcome::Done)
    }

    fn is_table(&self) -> bool {
        matches!(self.format, Format::Csv | Format::Turns)
    }

    fn admits(&self, profile: &Profile, period: Period) -> bool {
        let facts = &profile.session.facts;
        let wanted = [
            (self.only_errored, TerminalState::Errored),
            (self.only_completed, TerminalState::Completed),
        ];
        period.contains(facts.started)
            && wanted.into_iter().all(|(only, state)| !only || facts.terminal_state == Some(state))
    }

    /// The files that hold a wanted session, in the order in which those began.
    fn search(&self, app: &App, period: Period) -> anyhow::Result<Vec<Target>> {
        let (mut found, options) =
            (Vec::new(), Options { detail: Detail::Billing, ..app.options()? });
        let place = |reader: &Reader, profile: &Profile| {
            self.admits(profile, period)
                .then(|| (profile.session.facts.started, reader.path().to_owned()))
        };
        scan::scan(&app.catalog()?.files, &options, place, |reading| {
            if reading.sessions.is_empty() {
                reading.warnings.iter().for_each(|warning| output::warn(warning));
            }
            found.extend(reading.sessions.into_iter().flatten().min());
            ControlFlow::Continue(())
        });
        found.sort();
        Ok(found.into_iter().map(|(_, path)| Target { path, session: None }).collect())
    }

    fn write(&self, reader: &Reader, profile: &Profile, writer: &mut Writer) -> anyhow::Result<()> {
        let lines: Vec<Value> = if self.is_table() {
            let info = SessionInfo::of(reader, &profile.session);
            table::rows(profile, &info, &mut writer.responses)
                .iter()
                .map(|row| json!(row))
                .collect()
        } else {
            let stats = Stats::of_profile(reader, profile, &Circumstances::default());
            let export = Export::new(profile, stats, !self.no_content);
            if !self.redact
                && export.has_content()
                && !std::mem::replace(&mut writer.has_warned, true)
            {
                output::warn(
                    "this export holds raw prompts, replies and tool output, which may include secrets. See --redact and --no-content",
                );
            }
            vec![if self.format == Format::Ctxrot {
                json!(export.native())
            } else {
                export.opentraces()
            }]
        };
        writer.sessions += 1;
        for mut line in lines {
            writer.redactor.iter_mut().for_each(|redactor| redactor.value(&mut line));
            writer.to.write(match line.as_object() {
                Some(row) if self.format == Format::Csv => csv::line(row.values()),
                _ => text::inert_json(line.to_string()) + "\n",
            })?;
        }
        Ok(())
    }
}
