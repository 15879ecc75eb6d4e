//! `ctxrot tail`

use std::io::{self, IsTerminal};
use std::time::Instant;

use clap::Args;
use jiff::tz::TimeZone;

use super::app::{App, SessionArgs};
use super::{Outcome, output};
use crate::metric::loops::Loop;
use crate::metric::profile::Profile;
use crate::model::id::Digest;
use crate::model::units::Set;
use crate::read::follow::{TICK, Update};
use crate::render;
use crate::report::input::Input;
use crate::report::turns;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot tail
  ctxrot tail f82fa48e -n 50 --no-follow")]
pub struct Command {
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

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let options = app.options()?.with_history();
        if self.no_follow {
            let reader = app.read(&app.locate(&self.session)?, options)?;
            Printer::open(&self, app)?.catch_up(reader.profile()?, true, true)?;
            return Ok(Outcome::Done);
        }
        let mut follower = app.follow(&self.session, options)?;
        let (mut printer, mut warnings) = (Printer::open(&self, app)?, Vec::new());
        let mut update = Update { has_changed: true, is_fresh_start: true, ..Update::default() };
        // When the log last changed, if a turn is being held back for its remaining lines.
        let mut held_since: Option<Instant> = None;
        loop {
            update.notice.iter().for_each(|notice| output::note(notice));
            let is_quiet = update.is_over
                || held_since.is_some_and(|since| since.elapsed() >= TICK) && !update.has_changed;
            if let (true, Ok(profile)) = (update.has_changed || is_quiet, follower.reader.profile())
            {
                let holds_back = printer.catch_up(profile, update.is_fresh_start, is_quiet)?;
                held_since = holds_back.then(Instant::now);
                let current = Input::of(&follower.reader).warnings;
                let fresh = current.iter().filter(|warning| !warnings.contains(*warning));
                fresh.for_each(|warning| output::warn(warning));
                warnings = current;
            }
            if update.is_over {
                return Ok(Outcome::Done);
            }
            update = follower.wait()?;
        }
    }
}

/// Prints each turn and loop once.
struct Printer<'a> {
    flags: &'a Command,
    zone: TimeZone,
    printed: Set<Digest>,
    loops_told: usize,
}

impl<'a> Printer<'a> {
    fn open(flags: &'a Command, app: &App) -> io::Result<Self> {
        if !flags.json && io::stdout().is_terminal() {
            output::print(&render::tail::header())?;
        }
        Ok(Self { flags, zone: app.zone(), printed: Set::default(), loops_told: 0 })
    }

    /// Returns whether a turn waits for more lines, which none does once the log `is_quiet`.
    fn catch_up(&mut self, profile: &Profile, afresh: bool, is_quiet: bool) -> io::Result<bool> {
        let (rows, Command { json, turns: earlier, .. }) = (turns::rows(profile), self.flags);
        if afresh {
            self.printed.extend(rows.iter().rev().skip(*earlier).map(|row| row.id));
            self.loops_told = 0;
        }
        for row in
            rows.iter().filter(|row| (row.is_settled || is_quiet) && self.printed.insert(row.id))
        {
            if *json {
                output::print_json_line(row)?;
            } else {
                output::print(&render::tail::line(row, &self.zone))?;
            }
        }
        let loops = profile.loops.report(&profile.session);
        let is_news = |found: &&Loop| found.in_progress || !afresh || *earlier >= rows.len();
        for found in loops.iter().skip(self.loops_told).filter(is_news) {
            if *json {
                output::warn(&format!("loop at {}", render::findings::found_loop(found)));
            } else {
                output::print(&render::tail::found_loop(found))?;
            }
        }
        self.loops_told = loops.len();
        Ok(rows.iter().any(|row| !self.printed.contains(&row.id)))
    }
}
