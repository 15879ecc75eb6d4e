//! The dates that `--since`, `--until` and `--now` take.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::model::time::{Period, SECONDS_PER_DAY, SECONDS_PER_HOUR, Time};

/// The units of a span such as `7d`, in seconds.
const UNITS: [(char, f64); 5] = [
    ('s', 1.0),
    ('m', 60.0),
    ('h', SECONDS_PER_HOUR),
    ('d', SECONDS_PER_DAY),
    ('w', 7.0 * SECONDS_PER_DAY),
];
const EXPECTED: &str = "expected a date (2026-04-06, 2026-04, today, yesterday), a date-time \
    (2026-04-06T09:30) or a span (90m, 12h, 7d, 2w, 1mo)";
const MICROSECOND: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub enum Moment {
    Day(Date),
    /// By its first day.
    Month(Date),
    /// A whole day, this many before today.
    DaysBack(u8),
    Local(DateTime),
    Exact(Timestamp),
    SecondsAgo(f64),
    MonthsAgo(u16),
}

impl Moment {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "today" => return Ok(Self::DaysBack(0)),
            "yesterday" => return Ok(Self::DaysBack(1)),
            _ => {}
        }
        if let Some(Ok(months)) = text.strip_suffix("mo").map(str::parse) {
            return Ok(Self::MonthsAgo(months));
        }
        if text.len() == "2026-04".len()
            && let Ok(first_day) = format!("{text}-01").parse()
        {
            return Ok(Self::Month(first_day));
        }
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
        Err(EXPECTED.to_owned())
    }

    /// The moment's first instant. One before 1970 is taken as the start of 1970.
    pub fn start(self, zone: &TimeZone, now: Option<Time>) -> Option<Time> {
        let in_zone = |time: DateTime| Some(time.to_zoned_datetime(zone.clone()).ok()?.timestamp());
        let timestamp = match self {
            Self::Day(day) | Self::Month(day) => in_zone(day.into())?,
            Self::DaysBack(days) => in_zone(day_before_today(days, zone, now)?.into())?,
            Self::MonthsAgo(months) => {
                let local = zone.to_datetime(now?.timestamp());
                in_zone(local.checked_sub(Span::new().months(months)).ok()?)?
            }
            Self::Local(time) => in_zone(time)?,
            Self::Exact(timestamp) => timestamp,
            Self::SecondsAgo(seconds) => now?.plus_seconds(-seconds).timestamp(),
        };
        Time::from_timestamp(timestamp.max(Timestamp::UNIX_EPOCH))
    }

    /// The first instant after the moment, so that a day or a month is included whole.
    pub fn end(self, zone: &TimeZone, now: Option<Time>) -> Option<Time> {
        match self {
            Self::Day(day) => Self::Day(day.tomorrow().ok()?).start(zone, now),
            Self::Month(first_day) => Self::Day(first_day.last_of_month()).end(zone, now),
            Self::DaysBack(days) => Self::Day(day_before_today(days, zone, now)?).end(zone, now),
            _ => Some(self.start(zone, now)?.plus_seconds(MICROSECOND)),
        }
    }

    /// From the start of `from` to the end of `to`. `None` if either is out of range.
    pub fn period(
        from: Option<Self>,
        to: Option<Self>,
        zone: &TimeZone,
        now: Option<Time>,
    ) -> Option<Period> {
        let mut period = Period::default();
        if let Some(from) = from {
            period.start = Some(from.start(zone, now)?);
        }
        if let Some(to) = to {
            period.end = Some(to.end(zone, now)?);
        }
        Some(period)
    }
}

fn day_before_today(days: u8, zone: &TimeZone, now: Option<Time>) -> Option<Date> {
    let today = zone.to_datetime(now?.timestamp()).date();
    today.checked_sub(Span::new().days(days)).ok()
}
