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
        const OUT_OF_RANGE: &str = "that date is out of range";
        let mut period = Period::default();
        if let Some(since) = self.since {
            period.start = Some(since.start(&app.zone(), app.now()).context(OUT_OF_RANGE)?);
        }
        if let Some(until) = self.until {
            period.end = Some(until.end(&app.zone(), app.now()).context(OUT_OF_RANGE)?);
        }
        ensure!(period.end.is_none() || period.start < period.end, "--since is after --until");
        Ok(period)
    }
}
