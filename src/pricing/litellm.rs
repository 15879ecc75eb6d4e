//! LiteLLM's `model_prices_and_context_window.json`.

use anyhow::ensure;
use serde_json::{Map, Value};

use super::{LongContext, ModelPrice};
use crate::model::units::Tokens;

/// A file with this many rows is LiteLLM's whole table, in which `reseller/model` rows carry a
/// reseller's prices and must not stand in for the plain name.
pub const FULL_TABLE_ROWS: usize = 200;

pub fn rows(text: &str) -> anyhow::Result<Vec<(String, ModelPrice)>> {
    let table: Map<String, Value> = serde_json::from_str(text)?;
    let rows: Vec<_> =
        table.into_iter().filter_map(|(model, row)| Some((model, price(&row)?))).collect();
    ensure!(!rows.is_empty(), "no model in it has an `input_cost_per_token`");
    Ok(rows)
}

fn price(row: &Value) -> Option<ModelPrice> {
    let rate = |key: &str| row[key].as_f64().map(|per_token| (per_token * 1e15).round() / 1e9);
    let (input, output) =
        (rate("input_cost_per_token")?, rate("output_cost_per_token").unwrap_or(0.0));
    let long = row.as_object()?.keys().find_map(|key| {
        let suffix = key.strip_prefix("input_cost_per_token_above_")?;
        let thousands: u32 = suffix.strip_suffix("k_tokens")?.parse().ok()?;
        Some(LongContext {
            above: Tokens(u64::from(thousands) * 1000),
            input: rate(key)?,
            output: rate(&format!("output_cost_per_token_above_{suffix}")).unwrap_or(output),
            cache_read: rate(&format!("cache_read_input_token_cost_above_{suffix}")),
        })
    });
    Some(ModelPrice {
        input,
        output,
        cache_read: rate("cache_read_input_token_cost"),
        cache_write: rate("cache_creation_input_token_cost"),
        cache_write_1h: rate("cache_creation_input_token_cost_above_1hr"),
        long,
        window: row["max_input_tokens"].as_u64().filter(|&window| window > 0).map(Tokens),
        ..ModelPrice::default()
    })
}
