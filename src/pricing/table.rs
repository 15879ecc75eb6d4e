//! Finds a model's price: in the user's own file, or else in the built-in table.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context as _;

use super::file::{self, Row};
use super::rates::PriceHistory;
use super::{litellm, model_id, route};
use crate::model::id::Digest;
use crate::model::order::Order;

const BUILT_IN: &str = include_str!("prices.toml");
/// The multiplier of fast mode in a user's row for a Claude model, if nothing else gives one.
const USUAL_CLAUDE_FAST: f64 = 2.0;

/// The built-in table, under the user's own rows.
#[derive(Debug, Default)]
pub struct Prices {
    overrides: BTreeMap<String, Row>,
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
        let mut rows = if is_json { litellm::rows(text)? } else { file::rows(text)? };
        let mut overrides = BTreeMap::new();
        for (model, row) in &rows {
            row.check(model)?;
            overrides.insert(model.to_lowercase(), row.clone());
        }
        // A dated or prefixed row also prices the plain name, unless that has a row of its own.
        // Of several such rows, the plainest holds.
        let has_resellers = rows.len() >= litellm::FULL_TABLE_ROWS;
        rows.order_by_key(|(model, _)| (model.contains(['/', '.']), model.len()));
        for (model, row) in rows {
            let is_resellers = has_resellers && model.contains('/');
            if !is_resellers {
                overrides.entry(model_id::unwrapped(&model)).or_insert(row);
            }
        }
        Ok(Self { overrides, fingerprint: Digest::of(text) })
    }

    /// Matches whole names only, so that a new model is unpriced and never takes an old price.
    /// A user's row holds as it is written, with none of the built-in row's dates or surcharges.
    pub fn find(&self, model: &str) -> Option<PriceHistory> {
        let id = model.trim().to_lowercase();
        let plain = model_id::canonical(model);
        let listed = listed_row(&id, &plain);
        let Some(own) = self.own_row(&id, &plain) else {
            return Some(listed?.history(route::regional_factor(&id, &plain)));
        };
        let listed = listed.unwrap_or_default();
        let usual_fast = model_id::claude(&plain).map(|_| USUAL_CLAUDE_FAST);
        let row = Row {
            window: own.window.or(listed.window),
            compact_window: own.compact_window.or(listed.compact_window),
            fast: own.fast.or(listed.fast).or(usual_fast),
            ..own.clone()
        };
        Some(row.history(None))
    }

    fn own_row(&self, id: &str, plain: &str) -> Option<&Row> {
        let names = [id, &model_id::unwrapped(id), plain];
        names.into_iter().find_map(|name| self.overrides.get(name))
    }
}

/// The built-in row for the id itself, as a snapshot with a price of its own has, or else for the
/// plain name.
fn listed_row(id: &str, plain: &str) -> Option<Row> {
    if route::is_local(id) {
        return None;
    }
    let name = id.rsplit('/').next()?;
    built_in(name).or_else(|| built_in(plain))
}

/// A shortcut that parses only the model's own line of the table, since parsing them all slows a
/// short run. `benches/shortcuts.py` measures the gain.
fn built_in(model: &str) -> Option<Row> {
    let start = memchr::memmem::find(BUILT_IN.as_bytes(), format!("\n\"{model}\" = ").as_bytes())?;
    let row = BUILT_IN[start + 1..].lines().next()?;
    toml::from_str::<BTreeMap<String, Row>>(row).ok()?.into_values().next()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::response::Modifiers;
    use crate::model::units::Tokens;
    use crate::model::usage::Usage;

    fn dollars(prices: &Prices, model: &str, usage: Usage, modifiers: Modifiers) -> f64 {
        let rates = prices.find(model).unwrap().rates(usage.prompt(), modifiers, None);
        rates.cost(&usage, modifiers.web_searches).total().dollars()
    }

    fn input(tokens: u64) -> Usage {
        Usage { input: Tokens(tokens), ..Usage::default() }
    }

    #[test]
    fn every_built_in_row_can_be_looked_up() {
        for (model, row) in file::rows(BUILT_IN).unwrap() {
            row.check(&model).unwrap();
            assert_eq!(Prices::default().find(&model), Some(row.history(None)), "{model}");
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
        let all = Modifiers {
            fast: true,
            us_only: true,
            batch: true,
            web_searches: 3,
            unknown_tier: false,
        };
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
