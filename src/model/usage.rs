//! What a model call used and cost, by bucket.

use std::ops::{AddAssign, SubAssign};

use serde::{Deserialize, Serialize};

use crate::model::units::{Tokens, Usd};

/// Tokens by bucket. The buckets are disjoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Usage {
    pub input: Tokens,
    pub output: Tokens,
    pub cache_read: Tokens,
    pub cache_write: Tokens,
    /// The part of `cache_write` that lives for an hour, not five minutes.
    pub cache_write_1h: Tokens,
}

impl Usage {
    /// From a vendor's counts in which the prompt includes the cached tokens.
    pub fn from_inclusive(prompt: Tokens, output: Tokens, read: Tokens, write: Tokens) -> Self {
        let input = prompt - read - write;
        Self { input, output, cache_read: read, cache_write: write, ..Self::default() }
    }

    /// Everything that was sent.
    pub fn prompt(&self) -> Tokens {
        self.input + self.cache_read + self.cache_write
    }

    pub fn total(&self) -> Tokens {
        self.prompt() + self.output
    }
}

/// Dollars by bucket.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cost {
    pub input_usd: Usd,
    pub output_usd: Usd,
    pub cache_read_usd: Usd,
    pub cache_write_usd: Usd,
    /// Web searches, and logged costs that cannot be split by bucket.
    pub other_usd: Usd,
}

impl Cost {
    pub fn input_side(&self) -> Usd {
        self.input_usd + self.cache_read_usd + self.cache_write_usd
    }

    pub fn total(&self) -> Usd {
        self.input_side() + self.output_usd + self.other_usd
    }
}

/// A sum of model calls.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub turns: u64,
    pub usage: Usage,
    pub cost: Cost,
    pub priced_calls: u64,
    pub unpriced_calls: u64,
    /// Fast calls among the priced ones that were given the standard rates.
    pub calls_without_fast_price: u64,
}

impl Tally {
    /// The tally of one call, which is not counted as a turn. `cost` is `None` without a price.
    pub fn of_call(usage: Usage, cost: Option<Cost>) -> Self {
        match cost {
            Some(cost) => Self { usage, cost, priced_calls: 1, ..Self::default() },
            None => Self { usage, unpriced_calls: 1, ..Self::default() },
        }
    }

    /// `None` when there were calls and none had a price.
    pub fn dollars(&self) -> Option<Usd> {
        if self.priced_calls == 0 && self.unpriced_calls > 0 {
            return None;
        }
        Some(self.cost.total())
    }
}

macro_rules! field_by_field {
    ($type:ty: $($field:ident),+) => {
        impl AddAssign for $type {
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)+
            }
        }
        impl SubAssign for $type {
            fn sub_assign(&mut self, other: Self) {
                $(self.$field -= other.$field;)+
            }
        }
    };
}
field_by_field!(Usage: input, output, cache_read, cache_write, cache_write_1h);
field_by_field!(Cost: input_usd, output_usd, cache_read_usd, cache_write_usd, other_usd);
field_by_field!(Tally: turns, usage, cost, priced_calls, unpriced_calls, calls_without_fast_price);
