//! Instants and periods.

use std::time::SystemTime;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize, Serializer};

use super::order::Order;

pub const SECONDS_PER_HOUR: f64 = 3600.0;
pub const SECONDS_PER_DAY: f64 = 86_400.0;

/// An instant, in microseconds since 1970. Always within the years 1970 to 9998.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    const LAST_MICROSECOND: i64 = 253_370_764_799_000_000;

    fn from_micros(micros: i64) -> Option<Self> {
        (0..=Self::LAST_MICROSECOND).contains(&micros).then_some(Self(micros))
    }

    pub fn from_timestamp(timestamp: jiff::Timestamp) -> Option<Self> {
        Self::from_micros(timestamp.as_microsecond())
    }

    pub fn from_epoch_seconds(seconds: f64) -> Option<Self> {
        Self::from_micros((seconds * 1e6).round() as i64)
    }

    pub fn from_system(time: SystemTime) -> Option<Self> {
        Self::from_timestamp(time.try_into().ok()?)
    }

    /// Reads an ISO date-time. One without a zone is taken as UTC.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(timestamp) = text.parse() {
            return Self::from_timestamp(timestamp);
        }
        let zoneless: DateTime = text.parse().ok()?;
        Self::from_timestamp(Offset::UTC.to_timestamp(zoneless).ok()?)
    }

    pub fn timestamp(self) -> jiff::Timestamp {
        jiff::Timestamp::from_microsecond(self.0).unwrap_or_default()
    }

    /// As Python's `isoformat` writes it.
    pub fn python_style(self) -> String {
        let pattern = if self.0 % 1_000_000 == 0 { "%FT%T+00:00" } else { "%FT%T%.6f+00:00" };
        self.timestamp().strftime(pattern).to_string()
    }

    /// Negative when `earlier` is in fact later.
    pub fn seconds_since(self, earlier: Time) -> f64 {
        (self.0 - earlier.0) as f64 / 1e6
    }

    pub fn plus_seconds(self, seconds: f64) -> Self {
        Self(self.0.saturating_add((seconds * 1e6).round() as i64).clamp(0, Self::LAST_MICROSECOND))
    }
}

/// The seconds from `start` to `end`, if both are known.
pub fn seconds_between(start: Option<Time>, end: Option<Time>) -> Option<f64> {
    Some(end?.seconds_since(start?))
}

/// `main` in its own order, with each of `others` put before the first of `main` that is later.
pub fn interleave_by_time<T>(
    main: impl Iterator<Item = T>,
    mut others: Vec<T>,
    time: impl Fn(&T) -> Option<Time>,
) -> impl Iterator<Item = T> {
    others.order_by_key(&time);
    let mut others = others.into_iter().peekable();
    let mut main = main.peekable();
    std::iter::from_fn(move || {
        let Some(own) = main.peek() else { return others.next() };
        others.next_if(|other| time(other) < time(own)).or_else(|| main.next())
    })
}

/// RFC 3339 in JSON, and microseconds in a checkpoint.
impl Serialize for Time {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.collect_str(&self.timestamp())
        } else {
            self.0.serialize(to)
        }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let time = if from.is_human_readable() {
            Self::parse(&String::deserialize(from)?)
        } else {
            Self::from_micros(i64::deserialize(from)?)
        };
        time.ok_or_else(|| serde::de::Error::custom("not a date-time"))
    }
}

#[cfg(test)]
impl schemars::JsonSchema for Time {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "format": "date-time" })
    }
}

/// From `start`, up to but not including `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Period {
    pub start: Option<Time>,
    pub end: Option<Time>,
}

impl Period {
    /// An unknown time is only in a period with no bounds.
    pub fn contains(self, time: Option<Time>) -> bool {
        let Some(time) = time else { return self == Self::default() };
        self.start.is_none_or(|start| time >= start) && self.end.is_none_or(|end| time < end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_absurd_time_is_refused() {
        assert_eq!(Time::from_epoch_seconds(1e300), None);
    }

    #[test]
    fn a_time_without_a_zone_is_utc() {
        assert_eq!(Time::parse("2026-06-01T09:00:00"), Time::parse("2026-06-01T11:00:00+02:00"));
    }
}
