//! The dates that `--since`, `--until` and `--now` take.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use crate::model::time::{SECONDS_PER_DAY, SECONDS_PER_HOUR, Time};

/// The units of a span such as `7d`, in seconds.
const UNITS: [(char, f64); 5] = [
    ('s', 1.0),
    ('m', 60.0),
    ('h', SECONDS_PER_HOUR),
    ('d', SECONDS_PER_DAY),
    ('w', 7.0 * SECONDS_PER_DAY),
];
const MICROSECOND: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub enum Moment {
    Day(Date),
    Local(DateTime),
    Exact(Timestamp),
    SecondsAgo(f64),
}

impl Moment {
    pub fn parse(text: &str) -> Result<Self, String> {
        for (unit, seconds) in UNITS {
            if let Some(count) = text.strip_suffix(unit)
                && let Ok(count) = count.parse::<u32>()
            {
                return Ok(Self::SecondsAgo(f64::from(count) * seconds));
            }
        }
        // A date-time would parse as a date too, and lose its time.
        if text.len() <= "2026-04-06".len()
            && let Ok(day) = text.parse()
        {
            return Ok(Self::Day(day));
        }
        if let Ok(timestamp) = text.parse() {
            return Ok(Self::Exact(timestamp));
        }
        if let Ok(time) = text.parse() {
            return Ok(Self::Local(time));
        }
        Err("expected a date (2026-04-06), a date-time (2026-04-06T09:30) or a span (90m, 12h, 7d, 2w)".into())
    }

    /// The moment's first instant. One before 1970 is taken as the start of 1970.
    pub fn start(self, zone: &TimeZone, now: Option<Time>) -> Option<Time> {
        let in_zone = |time: DateTime| Some(time.to_zoned_datetime(zone.clone()).ok()?.timestamp());
        let timestamp = match self {
            Self::Day(day) => in_zone(day.into())?,
            Self::Local(time) => in_zone(time)?,
            Self::Exact(timestamp) => timestamp,
            Self::SecondsAgo(seconds) => now?.plus_seconds(-seconds).timestamp(),
        };
        Time::from_timestamp(timestamp.max(Timestamp::UNIX_EPOCH))
    }

    /// The first instant after the moment, so that a day is included whole.
    pub fn end(self, zone: &TimeZone, now: Option<Time>) -> Option<Time> {
        match self {
            Self::Day(day) => Self::Day(day.tomorrow().ok()?).start(zone, now),
            _ => Some(self.start(zone, now)?.plus_seconds(MICROSECOND)),
        }
    }
}
