//! Rates and windows, from a data file. Nothing here knows sessions.

mod litellm;
pub mod model_id;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use crate::model::event::Modifiers;
use crate::model::id::Digest;
use crate::model::units::{Tokens, Usd};
use crate::model::usage::{Cost, Usage};

const BUILT_IN: &str = include_str!("prices.toml");
const FORMAT_VERSION: u32 = 1;
const WEB_SEARCH_DOLLARS: f64 = 0.01;

/// One model's row. Rates are in dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelPrice {
    input: f64,
    output: f64,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
    cache_write_1h: Option<f64>,
    /// The multiplier of fast mode.
    fast: Option<f64>,
    long: Option<LongContext>,
    pub window: Option<Tokens>,
    /// The part of the window that Claude Code uses before it compacts.
    pub compact_window: Option<Tokens>,
}

/// Rates for the whole of a request whose prompt is over a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LongContext {
    above: Tokens,
    input: f64,
    output: f64,
    cache_read: Option<f64>,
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
    pub fn rates(&self, context: Tokens, modifiers: Modifiers) -> Rates {
        let factor = |applies: bool, factor: f64| if applies { factor } else { 1.0 };
        let factor = factor(modifiers.fast, self.fast.unwrap_or(2.0))
            * factor(modifiers.us_only, 1.1)
            * factor(modifiers.batch, 0.5);
        let long = self.long.filter(|long| context > long.above);
        let input = long.map_or(self.input, |long| long.input);
        let scale = if self.input > 0.0 { input / self.input } else { 1.0 };
        let cache =
            |rate: Option<f64>, of_input: f64| rate.map_or(input * of_input, |rate| rate * scale);
        Rates {
            input: factor * input,
            output: factor * long.map_or(self.output, |long| long.output),
            cache_read: factor
                * long.and_then(|long| long.cache_read).unwrap_or(cache(self.cache_read, 1.0)),
            cache_write: factor * cache(self.cache_write, 1.25),
            cache_write_1h: factor * cache(self.cache_write_1h, 2.0),
        }
    }

    fn is_sane(&self) -> bool {
        let long = self.long.map(|long| [Some(long.input), Some(long.output), long.cache_read]);
        let optional = [self.cache_read, self.cache_write, self.cache_write_1h, self.fast];
        let optional = optional.into_iter().chain(long.into_iter().flatten()).flatten();
        optional.chain([self.input, self.output]).all(|rate| (0.0..=1e6).contains(&rate))
    }
}

impl Rates {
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
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PriceFile {
    version: Option<u32>,
    models: BTreeMap<String, ModelPrice>,
}

/// The built-in table, under the user's own rows.
#[derive(Debug, Default)]
pub struct Prices {
    overrides: BTreeMap<String, ModelPrice>,
    /// Changes whenever the user's rows do.
    pub fingerprint: Digest,
}

impl Prices {
    /// Reads a file in the built-in table's TOML format, or in LiteLLM's JSON format.
    pub fn with_file(path: &Path) -> anyhow::Result<Self> {
        let text = std::fs::read_to_string(path).map_err(anyhow::Error::from);
        let prices = text.and_then(|text| Self::parse(text.trim_start_matches('\u{feff}')));
        prices.with_context(|| format!("{}: cannot read these prices", path.display()))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        let rows = if text.trim_start().starts_with('{') {
            litellm::rows(text)?
        } else {
            let file: PriceFile = toml::from_str(text)?;
            let version = file.version.unwrap_or(FORMAT_VERSION);
            ensure!(version <= FORMAT_VERSION, "version {version} needs a newer ctxrot");
            file.models.into_iter().collect()
        };
        let mut overrides = BTreeMap::new();
        for (model, price) in &rows {
            ensure!(price.is_sane(), "`{model}` has a rate that is negative or over a million");
            overrides.insert(model.to_lowercase(), *price);
        }
        // A dated or prefixed row also prices the plain name, unless that has a row of its own.
        let mut by_plainness: Vec<_> = rows.iter().collect();
        by_plainness.sort_by_key(|(model, _)| (model.contains(['/', '.']), model.len()));
        for (model, price) in by_plainness {
            let plain = model_id::canonical(model);
            if !model.contains('/') || rows.len() < litellm::FULL_TABLE_ROWS {
                overrides.entry(plain).or_insert(*price);
            }
        }
        Ok(Self { overrides, fingerprint: Digest::of(text) })
    }

    /// Matches whole names only, so that a new model is unpriced and never takes an old price.
    pub fn find(&self, model: &str) -> Option<ModelPrice> {
        let plain = model_id::canonical(model);
        let built_in = built_in(&plain);
        let Some(own) = self.overrides.get(&model.to_lowercase()).or(self.overrides.get(&plain))
        else {
            return built_in;
        };
        let built_in = built_in.unwrap_or_default();
        Some(ModelPrice {
            window: own.window.or(built_in.window),
            compact_window: own.compact_window.or(built_in.compact_window),
            fast: own.fast.or(built_in.fast),
            ..*own
        })
    }
}

fn built_in(model: &str) -> Option<ModelPrice> {
    let start = BUILT_IN.find(&format!("\n\"{model}\" = "))?;
    let row = BUILT_IN[start + 1..].lines().next()?;
    toml::from_str::<BTreeMap<String, ModelPrice>>(row).ok()?.into_values().next()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dollars(prices: &Prices, model: &str, usage: Usage, modifiers: Modifiers) -> f64 {
        let rates = prices.find(model).unwrap().rates(usage.prompt(), modifiers);
        rates.cost(&usage, modifiers.web_searches).total().dollars()
    }

    fn input(tokens: u64) -> Usage {
        Usage { input: Tokens(tokens), ..Usage::default() }
    }

    #[test]
    fn every_built_in_row_can_be_looked_up() {
        let file: PriceFile = toml::from_str(BUILT_IN).unwrap();
        for (model, price) in file.models {
            assert_eq!(Prices::default().find(&model), Some(price), "{model}");
        }
        assert_eq!(Prices::default().find("claude-opus-4-99"), None);
    }

    #[test]
    fn each_bucket_has_its_rate() {
        let [input, output, cache_read, cache_write, cache_write_1h] =
            [1_000, 2_000, 100_000, 30_000, 10_000].map(Tokens);
        let usage = Usage { input, output, cache_read, cache_write, cache_write_1h };
        // 0.005 + 0.05 + 0.05 + 20k × 6.25 + 10k × 10
        assert_eq!(
            dollars(&Prices::default(), "claude-opus-4-8", usage, Modifiers::default()),
            0.33
        );
    }

    #[test]
    fn modifiers_stack_and_searches_are_extra() {
        let all = Modifiers { fast: true, us_only: true, batch: true, web_searches: 3 };
        assert_eq!(dollars(&Prices::default(), "claude-opus-4-8", input(100_000), all), 0.58);
        assert_eq!(dollars(&Prices::default(), "claude-opus-4-6", input(100_000), all), 1.68);
    }

    #[test]
    fn a_long_context_reprices_the_whole_request() {
        let cost = |tokens| {
            dollars(&Prices::default(), "claude-sonnet-4-5", input(tokens), Modifiers::default())
        };
        assert_eq!((cost(200_000), cost(250_000)), (0.6, 1.5));
    }

    #[test]
    fn the_users_rows_win_in_either_format() {
        let toml = "[models]\n\"claude-opus-4-8\" = { input = 1, output = 2 }";
        let json =
            r#"{"claude-opus-4-8": {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6}}"#;
        for text in [toml, json] {
            let prices = Prices::parse(text).unwrap();
            assert_eq!(
                dollars(&prices, "claude-opus-4-8[1m]", input(1_000_000), Modifiers::default()),
                1.0
            );
            assert!(prices.find("claude-haiku-4-5").is_some());
        }
        assert!(Prices::parse("[models]\nm = { input = -1, output = 2 }").is_err());
    }
}
