//! Tokens, money, time and identity, as types that cannot be mixed up or overflow.

use std::borrow::Cow;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub, SubAssign};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};

/// A short string, such as a tool's name. Up to 24 bytes need no allocation.
pub type Name = compact_str::CompactString;
pub type Map<K, V> = foldhash::HashMap<K, V>;
pub type Set<K> = foldhash::HashSet<K>;

macro_rules! saturating_arithmetic {
    ($unit:ident) => {
        impl Add for $unit {
            type Output = Self;
            fn add(self, other: Self) -> Self {
                Self(self.0.saturating_add(other.0))
            }
        }
        impl Sub for $unit {
            type Output = Self;
            fn sub(self, other: Self) -> Self {
                Self(self.0.saturating_sub(other.0))
            }
        }
        impl AddAssign for $unit {
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }
        impl SubAssign for $unit {
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
        impl Sum for $unit {
            fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
                values.fold(Self::ZERO, Add::add)
            }
        }
        impl $unit {
            pub const ZERO: Self = Self(0);

            pub fn is_zero(self) -> bool {
                self.0 == 0
            }

            /// `self / whole`, or 0 when `whole` is zero.
            pub fn share_of(self, whole: Self) -> f64 {
                if whole.is_zero() { 0.0 } else { self.0 as f64 / whole.0 as f64 }
            }

            pub fn times(self, factor: f64) -> Self {
                Self((self.0 as f64 * factor).round() as _)
            }
        }
    };
}

/// A number of tokens.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[schemars(inline)]
pub struct Tokens(pub u64);
saturating_arithmetic!(Tokens);

impl Tokens {
    /// The largest count that a person can give.
    const LARGEST_PARSED: f64 = 1e12;

    /// Reads a count as a person writes it, such as `150000`, `12_000`, `200k` or `1.5M`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace(['_', ','], "").to_lowercase();
        let count = if let Some(thousands) = text.strip_suffix('k') {
            thousands.parse::<f64>().ok()? * 1e3
        } else if let Some(millions) = text.strip_suffix('m') {
            millions.parse::<f64>().ok()? * 1e6
        } else {
            text.parse::<f64>().ok()?
        };
        if !(0.0..=Self::LARGEST_PARSED).contains(&count) {
            return None;
        }
        Some(Self(count.round() as u64))
    }

    /// The signed change from `before` to `self`.
    pub fn since(self, before: Tokens) -> i64 {
        (self.0 as i64).saturating_sub(before.0 as i64)
    }

    /// Shares `self` in proportion to `weights`, or evenly if all are zero. The shares add up
    /// to `self` exactly.
    pub fn apportion(self, weights: &mut [Tokens]) {
        if weights.iter().all(|weight| weight.is_zero()) {
            weights.fill(Tokens(1));
        }
        let total: u128 = weights.iter().map(|weight| u128::from(weight.0)).sum();
        let (mut weight_so_far, mut given) = (0u128, 0u64);
        for weight in weights {
            weight_so_far += u128::from(weight.0);
            let due = (u128::from(self.0).saturating_mul(weight_so_far) / total) as u64;
            *weight = Tokens(due - given);
            given = due;
        }
    }
}

/// US dollars, held in whole nanodollars so that the order of addition cannot change a sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Usd(i64);
saturating_arithmetic!(Usd);

impl Usd {
    pub fn from_dollars(dollars: f64) -> Self {
        Self((dollars * 1e9).round() as i64)
    }

    pub fn dollars(self) -> f64 {
        self.0 as f64 / 1e9
    }

    /// The price of `tokens` at `rate` dollars per million.
    pub fn of(tokens: Tokens, rate: f64) -> Self {
        Self((tokens.0 as f64 * rate * 1e3).round() as i64)
    }
}

/// Dollars in JSON, and exact nanodollars in a checkpoint.
impl Serialize for Usd {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.serialize_f64(self.dollars()) } else { self.0.serialize(to) }
    }
}

impl<'de> Deserialize<'de> for Usd {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            f64::deserialize(from).map(Self::from_dollars)
        } else {
            i64::deserialize(from).map(Self)
        }
    }
}

impl JsonSchema for Usd {
    fn schema_name() -> Cow<'static, str> {
        "Usd".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "number", "description": "US dollars." })
    }
}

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

    pub fn from_system(time: std::time::SystemTime) -> Option<Self> {
        Self::from_timestamp(time.try_into().ok()?)
    }

    /// Reads an ISO date-time. One without a zone is taken as UTC.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(time) = Self::parse_javascript(text.as_bytes()) {
            return Some(time);
        }
        let zoneless =
            || jiff::tz::Offset::UTC.to_timestamp(text.parse::<jiff::civil::DateTime>().ok()?).ok();
        Self::from_timestamp(text.parse().ok().or_else(zoneless)?)
    }

    /// Reads `2026-04-06T09:30:00.000Z`, which is on every line of most logs, several times
    /// faster than the general parser.
    fn parse_javascript(text: &[u8]) -> Option<Self> {
        const SHAPE: &[u8; 24] = b"0000-00-00T00:00:00.000Z";
        let text: &[u8; 24] = text.try_into().ok()?;
        let fits = |(byte, shape): (&u8, &u8)| {
            byte.wrapping_sub(*shape) <= if *shape == b'0' { 9 } else { 0 }
        };
        text.iter().zip(SHAPE).fold(true, |all, pair| all & fits(pair)).then_some(())?;
        let two = |at: usize| (10 * (text[at] - b'0') + (text[at + 1] - b'0')) as i8;
        let year = 100 * i16::from(two(0)) + i16::from(two(2));
        let nanos = (10 * i32::from(two(20)) + i32::from(text[22] - b'0')) * 1_000_000;
        let time =
            jiff::civil::DateTime::new(year, two(5), two(8), two(11), two(14), two(17), nanos);
        Self::from_timestamp(jiff::tz::Offset::UTC.to_timestamp(time.ok()?).ok()?)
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

impl JsonSchema for Time {
    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "date-time" })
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
        time >= self.start && self.end.is_none_or(|end| time.is_some_and(|time| time < end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_proportional_and_exact() {
        let mut weights = [1, 1, 2].map(Tokens);
        Tokens(101).apportion(&mut weights);
        assert_eq!(weights, [25, 25, 51].map(Tokens));

        let mut weightless = [Tokens::ZERO; 3];
        Tokens(10).apportion(&mut weightless);
        assert_eq!(weightless, [3, 3, 4].map(Tokens));
    }

    #[test]
    fn money_adds_without_drift() {
        let total: Usd = std::iter::repeat_n(Usd::from_dollars(0.1), 1000).sum();
        assert_eq!(total.dollars(), 100.0);
    }

    #[test]
    fn absurd_values_saturate_or_are_refused() {
        assert_eq!(Tokens(u64::MAX) + Tokens(1), Tokens(u64::MAX));
        assert!(Usd::of(Tokens(u64::MAX), 1e9).dollars().is_finite());
        assert_eq!(Time::from_epoch_seconds(1e300), None);
    }

    #[test]
    fn the_quick_reading_of_a_time_agrees_with_the_general_one() {
        let usual = *b"2028-02-29T23:59:58.987Z";
        for (at, byte) in (0..usual.len()).flat_map(|at| b"01369/:".map(|byte| (at, byte))) {
            let mut text = usual;
            text[at] = byte;
            let text = str::from_utf8(&text).unwrap();
            let general = text.parse().ok().and_then(Time::from_timestamp);
            assert!([None, general].contains(&Time::parse_javascript(text.as_bytes())), "{text}");
        }
        assert!(Time::parse_javascript(&usual).is_some());
    }

    #[test]
    fn a_time_without_a_zone_is_utc() {
        assert_eq!(Time::parse("2026-06-01T09:00:00"), Time::parse("2026-06-01T11:00:00+02:00"));
    }
}
