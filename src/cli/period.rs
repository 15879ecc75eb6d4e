//! `--since` and `--until`.

use anyhow::{Context as _, ensure};
use clap::Args;

use super::app::App;
use super::moment::Moment;
use crate::model::time::Period;

#[derive(Args, Clone, Debug, Default)]
pub struct PeriodArgs {
    /// From this date, date-time, or span ago, such as 2026-04-06, today or 7d
    #[arg(long, value_name = "WHEN", value_parser = Moment::parse)]
    since: Option<Moment>,

    /// Up to this time. A bare date includes that day
    #[arg(long, value_name = "WHEN", value_parser = Moment::parse)]
    until: Option<Moment>,
}

impl PeriodArgs {
    pub fn is_given(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    pub fn resolve(&self, app: &App) -> anyhow::Result<Period> {
        let period = Moment::period(self.since, self.until, &app.zone(), app.now())
            .context("that date is out of range")?;
        ensure!(period.end.is_none() || period.start < period.end, "--since is after --until");
        Ok(period)
    }
}
