//! `ctxrot tail`

use std::io::IsTerminal;
use std::time::Instant;

use clap::Args;

use super::app::{App, SessionArgs};
use super::{Outcome, output};
use crate::follow::{TICK, Update};
use crate::metric::loops::Loop;
use crate::render;
use crate::report::input::Input;
use crate::report::turns;
use crate::units::Set;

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
        let mut follower = app.follow(&self.session, app.options()?.with_history())?;
        let (zone, mut printed, mut warnings) = (app.zone(), Set::default(), Vec::new());
        if !self.json && std::io::stdout().is_terminal() {
            output::print(&render::tail::header())?;
        }
        let is_over = self.no_follow && follower.reader.profile().is_ok();
        let mut update = Update { has_changed: true, is_fresh_start: true, is_over, notice: None };
        // When the log last changed, if a turn is being held back for its remaining lines.
        let mut held_since: Option<Instant> = None;
        let mut loops_told = 0;
        loop {
            update.notice.iter().for_each(|notice| output::note(notice));
            let is_quiet = update.is_over
                || held_since.is_some_and(|since| since.elapsed() >= TICK) && !update.has_changed;
            if let (true, Ok(profile)) = (update.has_changed || is_quiet, follower.reader.profile())
            {
                let rows = turns::rows(profile);
                if update.is_fresh_start {
                    printed.extend(rows.iter().rev().skip(self.turns).map(|row| row.id));
                }
                for row in
                    rows.iter().filter(|row| (row.is_settled || is_quiet) && printed.insert(row.id))
                {
                    if self.json {
                        output::print_json_line(row)?;
                    } else {
                        output::print(&render::tail::line(row, &zone))?;
                    }
                }
                let loops = profile.loops.report(&profile.session);
                let is_news = |found: &&Loop| {
                    found.in_progress || !update.is_fresh_start || self.turns >= rows.len()
                };
                for found in loops
                    .iter()
                    .skip(if update.is_fresh_start { 0 } else { loops_told })
                    .filter(is_news)
                {
                    if self.json {
                        output::warn(&format!("loop at {}", render::findings::found_loop(found)));
                    } else {
                        output::print(&render::tail::found_loop(found))?;
                    }
                }
                loops_told = loops.len();
                held_since = rows.iter().any(|row| !printed.contains(&row.id)).then(Instant::now);
                let current = Input::of(&follower.reader).warnings;
                current
                    .iter()
                    .filter(|warning| !warnings.contains(*warning))
                    .for_each(|warning| output::warn(warning));
                warnings = current;
            }
            if update.is_over {
                return Ok(Outcome::Done);
            }
            update = follower.wait()?;
        }
    }
}
