//! LiteLLM's `model_prices_and_context_window.json`.

use anyhow::ensure;
use simd_json::prelude::ValueAsScalar;
use simd_json::tape::{Object, Value};

use super::file::Row;
use super::rates::LongContext;
use crate::json::whole;
use crate::model::units::Tokens;

/// A file with this many rows is LiteLLM's whole table, in which `reseller/model` rows carry a
/// reseller's prices and must not stand in for the plain name.
pub const FULL_TABLE_ROWS: usize = 200;

/// The models that have a price per input token.
pub fn rows(text: &str) -> anyhow::Result<Vec<(String, Row)>> {
    let rows = whole::read(text.as_bytes(), priced_rows)?;
    ensure!(!rows.is_empty(), "no model in it has an `input_cost_per_token`");
    Ok(rows)
}

fn priced_rows(table: Value<'_, '_>) -> Vec<(String, Row)> {
    let Some(table) = table.as_object() else { return Vec::new() };
    let mut rows = Vec::new();
    for (model, row) in &table {
        if let Some(row) = row.as_object()
            && let Some(price) = price(&row)
        {
            rows.push((model.to_owned(), price));
        }
    }
    rows
}

fn price(row: &Object<'_, '_>) -> Option<Row> {
    let input = rate(row, "input_cost_per_token")?;
    let output = rate(row, "output_cost_per_token").unwrap_or(0.0);
    let window = row.get("max_input_tokens").and_then(|window| window.as_u64());
    Some(Row {
        input,
        output,
        cache_read: rate(row, "cache_read_input_token_cost"),
        cache_write: rate(row, "cache_creation_input_token_cost"),
        cache_write_1h: rate(row, "cache_creation_input_token_cost_above_1hr"),
        fast: priority_factor(row, input),
        long: row.keys().find_map(|key| long_tier(row, key, output)),
        window: window.filter(|&window| window > 0).map(Tokens),
        ..Row::default()
    })
}

/// How many times the usual rate the priority tier costs.
fn priority_factor(row: &Object<'_, '_>, input: f64) -> Option<f64> {
    let priority = rate(row, "input_cost_per_token_priority")?;
    (input > 0.0 && priority > 0.0).then(|| priority / input)
}

/// The tier that a key such as `input_cost_per_token_above_200k_tokens` names.
fn long_tier(row: &Object<'_, '_>, key: &str, usual_output: f64) -> Option<LongContext> {
    let suffix = key.strip_prefix("input_cost_per_token_above_")?;
    let thousands: u32 = suffix.strip_suffix("k_tokens")?.parse().ok()?;
    Some(LongContext {
        above: Tokens(u64::from(thousands) * 1000),
        input: rate(row, key)?,
        output: rate(row, &format!("output_cost_per_token_above_{suffix}")).unwrap_or(usual_output),
        cache_read: rate(row, &format!("cache_read_input_token_cost_above_{suffix}")),
        cache_write: rate(row, &format!("cache_creation_input_token_cost_above_{suffix}")),
    })
}

/// Dollars per million tokens, rounded to nine decimals to shed the error of the conversion.
fn rate(row: &Object<'_, '_>, key: &str) -> Option<f64> {
    let per_token = row.get(key)?.cast_f64()?;
    Some((per_token * 1e15).round() / 1e9)
}
