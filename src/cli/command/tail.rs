//! `ctxrot tail`

use std::io::{self, IsTerminal};
use std::time::Instant;

use clap::Args;
use jiff::tz::TimeZone;

use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::session_args::SessionArgs;
use crate::cli::{output, reading};
use crate::metric::turns::turn_rows;
use crate::model::collections::Set;
use crate::model::id::ResponseId;
use crate::read::follow::follower::{Follower, TICK, Update};
use crate::read::session::ReadSession;
use crate::render;
use crate::report::loops::Loop;
use crate::report::turns::TurnRow;
use crate::session::history::History;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot tail
  ctxrot tail f82fa48e -n 50 --no-follow")]
pub struct TailArgs {
    #[command(flatten)]
    session: SessionArgs,

    /// Start with this many earlier turns
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    turns: usize,

    /// Stop at the end of the log
    #[arg(long)]
    no_follow: bool,

    /// Print each turn as a line of JSON
    #[arg(long)]
    json: bool,
}

impl TailArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let settings = app.read_settings()?;
        if self.no_follow {
            let reader = reading::read_session(&app.locate(&self.session)?, settings)?;
            let mut printer = TurnPrinter::open(&self, app)?;
            printer.print_new(&reader.session()?, &Update::first(), Unsettled::Print)?;
        } else {
            let follower = app.follow(&self.session, settings)?;
            follow(follower, TurnPrinter::open(&self, app)?)?;
        }
        Ok(Exit::Success)
    }
}

fn follow(mut follower: Follower<History>, mut printer: TurnPrinter<'_>) -> anyhow::Result<()> {
    let mut update = Update::first();
    loop {
        if let Some(notice) = &update.notice {
            output::note(notice);
        }
        // A turn that has waited a whole tick for more lines is taken to have none.
        let has_waited = printer.held_since.is_some_and(|since| since.elapsed() >= TICK);
        let is_quiet = update.is_over || has_waited && !update.has_changed;
        if (update.has_changed || is_quiet)
            && let Ok(read) = follower.reader.session()
        {
            let unsettled = if is_quiet { Unsettled::Print } else { Unsettled::HoldBack };
            printer.print_new(&read, &update, unsettled)?;
            printer.print_new_warnings(read.log.input.warnings);
        }
        if update.is_over {
            return Ok(());
        }
        update = follower.wait()?;
    }
}

/// What to do with a turn of which more lines may come.
#[derive(Clone, Copy, PartialEq)]
enum Unsettled {
    Print,
    HoldBack,
}

/// Prints each turn, loop and warning once.
struct TurnPrinter<'a> {
    args: &'a TailArgs,
    zone: TimeZone,
    /// The turns that have been printed, or are too early to be.
    done: Set<ResponseId>,
    /// When the log last changed, if a turn is being held back.
    held_since: Option<Instant>,
    loops_told: usize,
    warnings_told: Vec<String>,
}

impl<'a> TurnPrinter<'a> {
    fn open(args: &'a TailArgs, app: &App) -> io::Result<Self> {
        if !args.json && io::stdout().is_terminal() {
            output::print(&render::tail::header())?;
        }
        Ok(Self {
            args,
            zone: app.zone(),
            done: Set::default(),
            held_since: None,
            loops_told: 0,
            warnings_told: Vec::new(),
        })
    }

    fn print_new(
        &mut self,
        read: &ReadSession<'_, History>,
        update: &Update,
        unsettled: Unsettled,
    ) -> io::Result<()> {
        let rows = turn_rows(read.profile, read.history);
        let mut skipped = 0;
        if update.is_fresh_start {
            skipped = rows.len().saturating_sub(self.args.turns);
            self.done.extend(rows[..skipped].iter().map(|row| row.id));
            self.loops_told = 0;
        }
        self.held_since = None;
        for row in &rows {
            if self.done.contains(&row.id) {
                continue;
            }
            if !row.is_settled && unsettled == Unsettled::HoldBack {
                self.held_since = Some(Instant::now());
                continue;
            }
            self.done.insert(row.id);
            self.print_row(row)?;
        }
        let loops = read.profile.loops.report(&read.profile.session);
        for found in loops.iter().skip(self.loops_told) {
            // A loop that is over may lie among the turns that were skipped.
            if found.in_progress || skipped == 0 {
                self.print_loop(found)?;
            }
        }
        self.loops_told = loops.len();
        Ok(())
    }

    fn print_row(&self, row: &TurnRow) -> io::Result<()> {
        if self.args.json {
            return output::print_json_line(row);
        }
        output::print(&render::tail::line(row, &self.zone))
    }

    /// Standard output holds only turns in JSON, so there a loop is a warning.
    fn print_loop(&self, found: &Loop) -> io::Result<()> {
        if self.args.json {
            output::warn(&format!("loop at {}", render::findings::found_loop(found)));
            return Ok(());
        }
        output::print(&render::tail::found_loop(found))
    }

    fn print_new_warnings(&mut self, warnings: Vec<String>) {
        for warning in &warnings {
            if !self.warnings_told.contains(warning) {
                output::warn(warning);
            }
        }
        self.warnings_told = warnings;
    }
}
