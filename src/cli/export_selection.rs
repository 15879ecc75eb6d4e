//! Which sessions `export` takes, and in what order.

use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;

use crate::across::dedup::drop_repeated_streams;
use crate::across::scan;
use crate::cli::app::App;
use crate::cli::period::PeriodArgs;
use crate::cli::session_args::SessionArgs;
use crate::cli::{output, reading};
use crate::format::Detail;
use crate::input::store::location::Location;
use crate::metric::profile::Profile;
use crate::model::collections::Set;
use crate::model::event::TerminalState;
use crate::model::order::Order;
use crate::model::time::{Period, Time};
use crate::read::reader::Reader;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::read::stores::sessions_in_database;
use crate::session::keep::Keep;

#[derive(Args)]
pub struct SelectionArgs {
    /// Paths or ids [default: $CLAUDE_CODE_SESSION_ID, else the newest session of this project,
    /// else the newest of all]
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
}

impl SelectionArgs {
    /// How a session must have ended to be exported, if that matters.
    fn wanted_ending(&self) -> Option<TerminalState> {
        if self.only_errored {
            Some(TerminalState::Errored)
        } else if self.only_completed {
            Some(TerminalState::Completed)
        } else {
            None
        }
    }
}

/// Chooses the sessions to export, and reads them.
pub struct ExportSelection<'a> {
    app: &'a App,
    args: &'a SelectionArgs,
    period: Period,
    /// Every session that passes the filters is taken, and not just one for each name.
    takes_all: bool,
}

/// A wanted session, and its file. These sort by when the session began.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MatchingFile {
    started: Option<Time>,
    path: PathBuf,
    format: &'static str,
    id: String,
}

impl<'a> ExportSelection<'a> {
    pub fn new(args: &'a SelectionArgs, app: &'a App) -> anyhow::Result<Self> {
        let period = args.period.resolve(app)?;
        let is_filtered = period != Period::default() || args.wanted_ending().is_some();
        let takes_all = (args.all || is_filtered) && args.session.is_empty();
        Ok(Self { app, args, period, takes_all })
    }

    /// Whether the files are searched for, and not named.
    fn searches(&self) -> bool {
        self.takes_all && self.args.names.is_empty()
    }

    fn passes_filters(&self, profile: &Profile) -> bool {
        let facts = &profile.session.facts;
        let wanted = self.args.wanted_ending();
        self.period.contains(facts.started) && (wanted.is_none() || facts.terminal_state == wanted)
    }

    /// What to read, in the order in which it is exported.
    pub fn locations(&self) -> anyhow::Result<Vec<Location>> {
        if self.searches() {
            return self.search();
        }
        let named = SessionArgs::each(&self.args.names, &self.args.session);
        let mut locations = Vec::new();
        for name in &named {
            let stored = match &name.name {
                Some(path) if self.takes_all => sessions_in_database(path),
                _ => Vec::new(),
            };
            if stored.is_empty() {
                locations.push(self.app.locate(name)?);
            }
            locations.extend(stored.into_iter().rev().map(|log| log.location));
        }
        Ok(locations)
    }

    /// The files that hold a wanted session, in the order in which those began.
    fn search(&self) -> anyhow::Result<Vec<Location>> {
        let settings = ReadSettings { detail: Detail::Billing, ..self.app.read_settings()? };
        let catalog = self.app.catalog()?;
        let mut files = Vec::new();
        let check = |read: &ReadSession<'_>| self.matching_file(read);
        scan::scan(&catalog.logs, &settings, check, |scanned| {
            // A file that is exported is read again, and gives its warnings then.
            if scanned.sessions.is_empty() {
                output::warn_of_each(&scanned.warnings);
            }
            files.extend(scanned.sessions.into_iter().flatten());
            ControlFlow::Continue(())
        });
        drop_repeated_streams(&mut files, |file| (file.format, &file.id));
        files.order();
        let mut listed = Set::default();
        let mut locations = Vec::new();
        for file in files {
            let is_new = listed.insert(file.path.clone());
            if is_new {
                locations.push(Location::of_file(file.path));
            }
        }
        Ok(locations)
    }

    fn matching_file(&self, read: &ReadSession<'_>) -> Option<MatchingFile> {
        if !self.passes_filters(read.profile) {
            return None;
        }
        let facts = &read.profile.session.facts;
        Some(MatchingFile {
            started: facts.started,
            path: read.log.path.to_owned(),
            format: read.log.format,
            id: facts.id_or_empty().to_owned(),
        })
    }

    /// Reads `locations`, and hands each chosen session to `write` once, however often it was
    /// named.
    pub fn read<H: Keep>(
        &self,
        locations: &[Location],
        settings: &ReadSettings,
        mut write: impl FnMut(&ReadSession<'_, H>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut written = Set::default();
        for same_file in locations.chunk_by(|a, b| a.path == b.path) {
            let mut reader = match self.read_file(&same_file[0], settings.clone().for_export()) {
                Ok(reader) => reader,
                // A file that nobody named does not end the run.
                Err(error) if self.searches() => {
                    output::warn(&format!("{error:#}"));
                    continue;
                }
                Err(error) => return Err(error),
            };
            for location in same_file {
                reader.location.session.clone_from(&location.session);
                for read in self.sessions_in(&reader, location)? {
                    let id = read.profile.session.facts.id.clone();
                    let is_new = written.insert((location.path.clone(), id));
                    if is_new {
                        write(&read)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn read_file<H: Keep>(
        &self,
        location: &Location,
        settings: ReadSettings,
    ) -> anyhow::Result<Reader<H>> {
        if self.takes_all {
            reading::read_log(location, settings)
        } else {
            // This also says which session is taken, if the file holds several.
            reading::read_session(location, settings)
        }
    }

    /// The sessions that `location` stands for, in the order in which they began.
    fn sessions_in<'r, H: Keep>(
        &self,
        reader: &'r Reader<H>,
        location: &Location,
    ) -> anyhow::Result<Vec<ReadSession<'r, H>>> {
        let mut sessions = if self.takes_all && location.session.is_none() {
            reader.sessions().collect()
        } else {
            vec![reader.session()?]
        };
        if self.takes_all {
            sessions.retain(|read| self.passes_filters(read.profile));
        }
        sessions.order_by_key(|read| read.profile.session.facts.started);
        Ok(sessions)
    }
}
