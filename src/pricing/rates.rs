//! One model's row of the price table, and what a request pays by it.

use serde::{Deserialize, Serialize};

use crate::model::response::Modifiers;
use crate::model::units::{Tokens, Usd};
use crate::model::usage::{Cost, Usage};

const WEB_SEARCH_DOLLARS: f64 = 0.01;
/// The multiplier of fast mode, for a row that gives none.
const USUAL_FAST: f64 = 2.0;
const US_ONLY: f64 = 1.1;
const BATCH: f64 = 0.5;
/// Cache rates as multiples of the input rate, for a row that gives none.
const USUAL_CACHE_READ: f64 = 1.0;
const USUAL_CACHE_WRITE: f64 = 1.25;
const USUAL_CACHE_WRITE_1H: f64 = 2.0;

/// One model's row. Rates are in dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelPrice {
    pub(super) input: f64,
    pub(super) output: f64,
    pub(super) cache_read: Option<f64>,
    pub(super) cache_write: Option<f64>,
    pub(super) cache_write_1h: Option<f64>,
    /// The multiplier of fast mode.
    pub(super) fast: Option<f64>,
    pub(super) long: Option<LongContext>,
    pub window: Option<Tokens>,
    /// The part of the window that Claude Code uses before it compacts.
    pub compact_window: Option<Tokens>,
}

/// Rates for the whole of a request whose prompt is over a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LongContext {
    pub above: Tokens,
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
}

/// What one request pays, in dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rates {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub cache_write_1h: f64,
}

impl ModelPrice {
    /// The rates of the tier that `context` falls in, times each modifier that applies.
    pub fn rates(&self, context: Tokens, modifiers: Modifiers) -> Rates {
        let mut factor = 1.0;
        if modifiers.fast {
            factor *= self.fast.unwrap_or(USUAL_FAST);
        }
        if modifiers.us_only {
            factor *= US_ONLY;
        }
        if modifiers.batch {
            factor *= BATCH;
        }
        self.tier(context).times(factor)
    }

    /// In the long tier, a cache rate that the row does not give rises with the input rate.
    fn tier(&self, context: Tokens) -> Rates {
        let long = self.long.filter(|long| context > long.above);
        let input = long.map_or(self.input, |long| long.input);
        let rise = if self.input > 0.0 { input / self.input } else { 1.0 };
        let cache_rate = |listed: Option<f64>, usual_multiple: f64| match listed {
            Some(rate) => rate * rise,
            None => input * usual_multiple,
        };
        let long_cache_read = long.and_then(|long| long.cache_read);
        Rates {
            input,
            output: long.map_or(self.output, |long| long.output),
            cache_read: long_cache_read.unwrap_or(cache_rate(self.cache_read, USUAL_CACHE_READ)),
            cache_write: cache_rate(self.cache_write, USUAL_CACHE_WRITE),
            cache_write_1h: cache_rate(self.cache_write_1h, USUAL_CACHE_WRITE_1H),
        }
    }

    /// Whether every rate is from zero to a million.
    pub(super) fn is_plausible(&self) -> bool {
        let mut rates = vec![Some(self.input), Some(self.output), self.fast];
        rates.extend([self.cache_read, self.cache_write, self.cache_write_1h]);
        if let Some(long) = self.long {
            rates.extend([Some(long.input), Some(long.output), long.cache_read]);
        }
        rates.into_iter().flatten().all(|rate| (0.0..=1e6).contains(&rate))
    }
}

impl Rates {
    /// Each bucket's tokens times its rate, and a fixed price for each web search.
    pub fn cost(&self, usage: &Usage, web_searches: u32) -> Cost {
        let short_writes = usage.cache_write - usage.cache_write_1h;
        Cost {
            input_usd: Usd::of(usage.input, self.input),
            output_usd: Usd::of(usage.output, self.output),
            cache_read_usd: Usd::of(usage.cache_read, self.cache_read),
            cache_write_usd: Usd::of(short_writes, self.cache_write)
                + Usd::of(usage.cache_write_1h, self.cache_write_1h),
            other_usd: Usd::from_dollars(f64::from(web_searches) * WEB_SEARCH_DOLLARS),
        }
    }

    pub fn times(self, factor: f64) -> Self {
        Self {
            input: self.input * factor,
            output: self.output * factor,
            cache_read: self.cache_read * factor,
            cache_write: self.cache_write * factor,
            cache_write_1h: self.cache_write_1h * factor,
        }
    }
}
