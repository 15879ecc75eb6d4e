//! `ctxrot tail`

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use clap::Args;
use jiff::tz::TimeZone;

use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::session_args::SessionArgs;
use crate::cli::{output, reading};
use crate::metric::turns::turn_rows;
use crate::model::collections::Map;
use crate::model::id::Digest;
use crate::model::units::{Tokens, Usd};
use crate::read::follow::follower::{Follower, TICK, Update};
use crate::read::session::ReadSession;
use crate::render;
use crate::report::loops::Loop;
use crate::report::turns::TurnRow;
use crate::session::history::History;

/// Some logs never give the final count of a last reply, so the wait for it has to end.
const WAIT_FOR_OUTPUT_COUNT: Duration = Duration::from_secs(10);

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
        let settings = app.read_settings()?.without_items();
        if self.no_follow {
            let reader = reading::read_session(&app.locate(&self.session)?, settings)?;
            let mut printer = TurnPrinter::open(&self, app)?;
            printer.print_new(&reader.session()?, &Update::first(), Duration::MAX)?;
        } else {
            let follower = app.follow(&self.session, settings)?;
            follow(follower, TurnPrinter::open(&self, app)?)?;
        }
        Ok(Exit::Success)
    }
}

fn follow(mut follower: Follower<History>, mut printer: TurnPrinter<'_>) -> anyhow::Result<()> {
    let mut update = Update::first();
    let mut changed_at = Instant::now();
    loop {
        if let Some(notice) = &update.notice {
            output::note(notice);
        }
        if update.has_changed {
            changed_at = Instant::now();
        }
        if (update.has_changed || update.is_over || printer.is_holding_back)
            && let Ok(read) = follower.reader.session()
        {
            let quiet_for = if update.is_over { Duration::MAX } else { changed_at.elapsed() };
            printer.print_new(&read, &update, quiet_for)?;
            printer.print_new_warnings(read.log.input.warnings);
        }
        if update.is_over {
            return Ok(());
        }
        update = follower.wait()?;
    }
}

/// How long the log must be quiet before `row` is taken to have no more lines.
fn wait_for(row: &TurnRow) -> Duration {
    if row.is_settled {
        Duration::ZERO
    } else if row.has_placeholder_output {
        WAIT_FOR_OUTPUT_COUNT
    } else {
        TICK
    }
}

/// The figures of a turn that a later line can change.
#[derive(PartialEq)]
struct TurnFigures {
    context: Tokens,
    output: Tokens,
    cost: Option<Usd>,
}

impl TurnFigures {
    fn of(row: &TurnRow) -> Self {
        Self { context: row.context_tokens, output: row.output_tokens, cost: row.cost_usd }
    }
}

/// Prints each turn, loop and warning once, and a turn again if its figures change.
struct TurnPrinter<'a> {
    args: &'a TailArgs,
    zone: TimeZone,
    /// By the hash of its id and its session's, what was printed of each turn, or `None` if the
    /// turn is too early to be printed.
    done: Map<Digest, Option<TurnFigures>>,
    is_holding_back: bool,
    loops_told: Vec<Loop>,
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
            done: Map::default(),
            is_holding_back: false,
            loops_told: Vec::new(),
            warnings_told: Vec::new(),
        })
    }

    fn print_new(
        &mut self,
        read: &ReadSession<'_, History>,
        update: &Update,
        quiet_for: Duration,
    ) -> io::Result<()> {
        let rows = || turn_rows(read.profile, read.history);
        let key_of = |row: &TurnRow| row.id.0.and(read.profile.session.facts.id_or_empty());
        let mut skipped = 0;
        if update.is_fresh_start {
            skipped = rows().count().saturating_sub(self.args.turns);
            for row in rows().take(skipped) {
                self.done.entry(key_of(&row)).or_insert(None);
            }
            self.loops_told.clear();
        }
        self.is_holding_back = false;
        for mut row in rows() {
            let key = key_of(&row);
            let figures = TurnFigures::of(&row);
            match self.done.get(&key) {
                Some(Some(printed)) if *printed != figures => row.corrected = true,
                Some(_) => continue,
                None => {}
            }
            if quiet_for < wait_for(&row) {
                self.is_holding_back = true;
            } else {
                self.done.insert(key, Some(figures));
                self.print_row(&row)?;
            }
        }
        let loops = read.profile.loops.report(&read.profile.session);
        for found in loops.iter().filter(|found| found.is_new_since(&self.loops_told)) {
            // A loop that is over may lie among the turns that were skipped.
            if found.in_progress || skipped == 0 {
                self.print_loop(found)?;
            }
        }
        self.loops_told = loops;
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
