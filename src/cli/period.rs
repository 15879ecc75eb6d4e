//! The dates that `--since`, `--until` and `--now` take.

use anyhow::{Context, ensure};
use clap::Args;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use super::app::App;
use crate::model::units::{Period, Time};

#[derive(Args, Clone, Debug, Default)]
pub struct PeriodArgs {
    /// From this date, date-time, or span ago, such as 2026-04-06 or 7d
    #[arg(long, value_name = "WHEN", value_parser = Moment::parse)]
    since: Option<Moment>,

    /// Up to this time. A bare date includes that day
    #[arg(long, value_name = "WHEN", value_parser = Moment::parse)]
    until: Option<Moment>,
}

#[derive(Clone, Copy, Debug)]
pub enum Moment {
    Day(Date),
    Local(DateTime),
    Exact(jiff::Timestamp),
    SecondsAgo(f64),
}

impl Moment {
    pub fn parse(text: &str) -> Result<Self, String> {
        const UNITS: [(char, f64); 5] =
            [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86_400.0), ('w', 604_800.0)];
        let span = UNITS.into_iter().find_map(|(unit, seconds)| {
            Some(f64::from(text.strip_suffix(unit)?.parse::<u32>().ok()?) * seconds)
        });
        let day = || text.parse().ok().filter(|_| text.len() <= "2026-04-06".len()).map(Self::Day);
        let moment = span
            .map(Self::SecondsAgo)
            .or_else(day)
            .or(text.parse().ok().map(Self::Exact))
            .or(text.parse().ok().map(Self::Local));
        moment.ok_or("expected a date (2026-04-06), a date-time (2026-04-06T09:30) or a span (90m, 12h, 7d, 2w)".into())
    }

    /// Its first instant or, `past_end`, the first that is after it.
    pub fn resolve(self, past_end: bool, zone: &TimeZone, now: Option<Time>) -> Option<Time> {
        let local = |time: DateTime| Some(time.to_zoned_datetime(zone.clone()).ok()?.timestamp());
        let timestamp = match self {
            Self::Day(day) if past_end => {
                return Self::Day(day.tomorrow().ok()?).resolve(false, zone, now);
            }
            Self::Day(day) => local(day.into())?,
            Self::Local(time) => local(time)?,
            Self::Exact(timestamp) => timestamp,
            Self::SecondsAgo(seconds) => now?.plus_seconds(-seconds).timestamp(),
        };
        Some(
            Time::from_timestamp(timestamp.max(jiff::Timestamp::UNIX_EPOCH))?
                .plus_seconds(if past_end { 1e-6 } else { 0.0 }),
        )
    }
}

impl PeriodArgs {
    pub fn resolve(&self, app: &App) -> anyhow::Result<Period> {
        let resolve = |moment: Option<Moment>, past_end| {
            moment
                .map(|moment| {
                    moment
                        .resolve(past_end, &app.zone(), app.now())
                        .context("that date is out of range")
                })
                .transpose()
        };
        let period = Period { start: resolve(self.since, false)?, end: resolve(self.until, true)? };
        ensure!(period.end.is_none() || period.start < period.end, "--since is after --until");
        Ok(period)
    }
}
