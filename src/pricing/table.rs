//! Finds a model's price: in the user's own file, or else in the built-in table.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context as _, ensure};
use serde::Deserialize;

use super::rates::ModelPrice;
use super::{litellm, model_id};
use crate::model::id::Digest;

const BUILT_IN: &str = include_str!("prices.toml");
const FORMAT_VERSION: u32 = 1;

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
    pub fn with_file(path: &Path) -> anyhow::Result<Self> {
        let failure = || format!("{}: cannot read these prices", path.display());
        let text = std::fs::read_to_string(path).with_context(failure)?;
        Self::parse(&text).with_context(failure)
    }

    /// Reads rows in the built-in table's TOML format, or in LiteLLM's JSON format.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let is_json = text.trim_start().starts_with('{');
        let mut rows = if is_json { litellm::rows(text)? } else { toml_rows(text)? };
        let mut overrides = BTreeMap::new();
        for (model, price) in &rows {
            ensure!(
                price.is_plausible(),
                "`{model}` has a rate that is negative or over a million"
            );
            overrides.insert(model.to_lowercase(), *price);
        }
        // A dated or prefixed row also prices the plain name, unless that has a row of its own.
        // Of several such rows, the plainest holds.
        let has_resellers = rows.len() >= litellm::FULL_TABLE_ROWS;
        rows.sort_by_key(|(model, _)| (model.contains(['/', '.']), model.len()));
        for (model, price) in rows {
            let is_resellers = has_resellers && model.contains('/');
            if !is_resellers {
                overrides.entry(model_id::canonical(&model)).or_insert(price);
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

fn toml_rows(text: &str) -> anyhow::Result<Vec<(String, ModelPrice)>> {
    let file: PriceFile = toml::from_str(text)?;
    let version = file.version.unwrap_or(FORMAT_VERSION);
    ensure!(version <= FORMAT_VERSION, "version {version} needs a newer ctxrot");
    Ok(file.models.into_iter().collect())
}

/// A shortcut that parses only the model's own line of the table, since parsing them all slows a
/// short run. `benches/shortcuts.py` measures the gain.
fn built_in(model: &str) -> Option<ModelPrice> {
    let start = BUILT_IN.find(&format!("\n\"{model}\" = "))?;
    let row = BUILT_IN[start + 1..].lines().next()?;
    toml::from_str::<BTreeMap<String, ModelPrice>>(row).ok()?.into_values().next()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::response::Modifiers;
    use crate::model::units::Tokens;
    use crate::model::usage::Usage;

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
