//! Tokens and money, as types that cannot be mixed up or overflow.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub, SubAssign};

use serde::{Deserialize, Serialize, Serializer};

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

            /// `self × factor`, to the nearest whole unit.
            pub fn times(self, factor: f64) -> Self {
                Self((self.0 as f64 * factor).round() as _)
            }
        }
    };
}

/// A number of tokens.
// Subtraction stops at zero, so `a - b` is by how much `a` exceeds `b`, if it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(inline))]
pub struct Tokens(pub u64);
saturating_arithmetic!(Tokens);

impl Tokens {
    /// Reads a count as people write it, such as `150000`, `12_000`, `200k` or `1.5M`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace(['_', ','], "").to_lowercase();
        let (digits, scale) = if let Some(digits) = text.strip_suffix('k') {
            (digits, 1e3)
        } else if let Some(digits) = text.strip_suffix('m') {
            (digits, 1e6)
        } else {
            (text.as_str(), 1.0)
        };
        let count = digits.parse::<f64>().ok()? * scale;
        (0.0..=1e12).contains(&count).then(|| Self(count.round() as u64))
    }

    /// The signed change from `before` to `self`.
    pub fn since(self, before: Tokens) -> i64 {
        (self.0 as i64).saturating_sub(before.0 as i64)
    }

    /// Replaces each of `weights` by its share of `self`: in proportion, or evenly if all are zero.
    ///
    /// The shares add up to `self` exactly, because it is their running total that is rounded:
    /// the first `n` shares together are `⌊self × (first n weights) / (all weights)⌋`.
    pub fn apportion(self, weights: &mut [Tokens]) {
        if weights.iter().all(|weight| weight.is_zero()) {
            weights.fill(Tokens(1));
        }
        let total: u128 = weights.iter().map(|weight| u128::from(weight.0)).sum();
        let mut weight_so_far = 0;
        let mut given = 0;
        for weight in weights {
            weight_so_far += u128::from(weight.0);
            let due = (u128::from(self.0).saturating_mul(weight_so_far) / total) as u64;
            *weight = Tokens(due - given);
            given = due;
        }
    }
}

/// US dollars, held in whole nanodollars so that the order of addition cannot change a sum. An
/// amount can be negative.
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

    pub fn from_nanodollars(nanodollars: u64) -> Self {
        Self(nanodollars.try_into().unwrap_or(i64::MAX))
    }

    /// Zero for a negative amount.
    pub fn nanodollars(self) -> u64 {
        self.0.try_into().unwrap_or(0)
    }

    /// The price of `tokens` at `rate` dollars per million.
    pub fn of(tokens: Tokens, rate: f64) -> Self {
        Self((tokens.0 as f64 * rate * 1e3).round() as i64)
    }
}

/// The sum of the amounts that are known, or `None` if none is.
pub fn sum_of_known(amounts: impl Iterator<Item = Option<Usd>>) -> Option<Usd> {
    amounts.flatten().reduce(Add::add)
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

#[cfg(test)]
impl schemars::JsonSchema for Usd {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Usd".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "number", "description": "US dollars." })
    }
}

/// Rounds a score or ratio to six decimals for a report, so that it prints the same everywhere.
pub fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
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
    fn absurd_values_saturate() {
        assert_eq!(Tokens(u64::MAX) + Tokens(1), Tokens(u64::MAX));
        assert!(Usd::of(Tokens(u64::MAX), 1e9).dollars().is_finite());
    }

    #[test]
    fn token_counts_take_suffixes() {
        assert_eq!(Tokens::parse("200k"), Some(Tokens(200_000)));
        assert_eq!(Tokens::parse("1.5M"), Some(Tokens(1_500_000)));
        assert_eq!(Tokens::parse("12_000"), Some(Tokens(12_000)));
        assert_eq!(["-1", "nan", "k"].map(Tokens::parse), [None; 3]);
    }
}
