//! `ctxrot stats`

use clap::Args;

use super::app::{App, SessionArgs};
use super::{Outcome, output};
use crate::model::figures;
use crate::render::{self};
use crate::report::stats::Stats;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot stats                  the newest session of this project
  ctxrot stats f82fa48e         a session by the start of its id
  ctxrot stats log.jsonl --json")]
pub struct Command {
    #[command(flatten)]
    session: SessionArgs,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let reader = app.read(&app.locate(&self.session)?, app.options()?)?;
        let mut stats = Stats::of(&reader, &app.circumstances())?;
        if let Some(week) = app.read_week([reader.path()])? {
            stats.budget = Some(stats.budget_for(week, reader.profile()?));
        }
        if self.json {
            if let Some(alert) = stats.cost.alert_usd {
                output::warn(&format!("cost alert: the total has reached {}", figures::usd(alert)));
            }
            output::print_json(&stats)?;
        } else {
            output::print(&render::stats::screen::draw(
                &stats,
                &app.view(&self.session, &stats.session.id),
            ))?;
        }
        Ok(Outcome::Done)
    }
}
