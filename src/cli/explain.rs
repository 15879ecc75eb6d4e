//! `ctxrot explain`

use anyhow::ensure;
use clap::Args;

use super::app::{App, SessionArgs};
use super::{Outcome, output};
use crate::render;
use crate::report::explain::{Explanation, Grouping, Order, Question};
use crate::report::stats::Stats;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot explain --top 20
  ctxrot explain --by file --sort cost
  ctxrot explain f82fa48e --at 120")]
pub struct Command {
    #[command(flatten)]
    session: SessionArgs,

    /// How many items to list; 0 is all
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,

    /// Look at the context of this turn of the main thread, counted from 1
    #[arg(long, value_name = "TURN")]
    at: Option<u64>,

    /// Group the items
    #[arg(long)]
    by: Option<Grouping>,

    /// What to rank the items by
    #[arg(long, default_value = "tokens")]
    sort: Order,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let reader = app.read(&app.locate(&self.session)?, app.options()?.with_history())?;
        let (profile, stats) = (reader.profile()?, Stats::of(&reader, &app.circumstances())?);
        let turns = profile.session.turns();
        ensure!(
            self.at.is_none_or(|at| (1..=turns).contains(&at)),
            "--at must be a turn of the main thread, from 1 to {turns}"
        );
        let question = Question { top: self.top, at: self.at, by: self.by, order: self.sort };
        let report = Explanation::of(profile, &reader.options.rules, &stats, question);
        let view = app.view(&self.session, &stats.session.id);
        output::show(self.json, &report, || {
            render::explain::screen(&report, stats.usage.turns, self.sort, self.top == 0, &view)
        })?;
        Ok(Outcome::Done)
    }
}
