//! The table of what fills the context.

use std::cmp::Reverse;

use crate::model::figures::{estimated_cost, percent};
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::model::units::Tokens;
use crate::render::column::TableColumn;
use crate::render::page::TextPage;
use crate::render::words;
use crate::report::context::{Amount, ContextReport, SourceShare};

/// The rows after this many are merged into one, if there are at least two of them.
const ROWS_SHOWN: usize = 6;

struct CompositionRow {
    name: String,
    amount: Amount,
}

pub fn add_table(page: &mut TextPage, context: &ContextReport) {
    let mut rows: Vec<_> = context.composition.iter().flat_map(rows_of_source).collect();
    rows.order_by_key(|row| Reverse(row.amount.tokens));
    if rows.len() > ROWS_SHOWN + 1 {
        let smallest = rows.split_off(ROWS_SHOWN);
        rows.push(merged(&smallest));
    }
    let columns = [
        TableColumn::shrinking("What fills it"),
        TableColumn::right("tokens"),
        TableColumn::right("share"),
        TableColumn::right("cost so far"),
    ];
    let context_size = context.tokens.unwrap_or_default();
    page.table(&columns, rows.iter().map(|row| cells(row, context_size)));
}

/// A row for each tool's results or each kind of notice, and one for the rest of the source.
fn rows_of_source(share: &SourceShare) -> Vec<CompositionRow> {
    let mut rows = Vec::new();
    let mut rest = share.amount;
    if matches!(share.source, ItemSource::ToolResult | ItemSource::Notice) {
        for part in &share.parts {
            let name = words::source_part(share.source, &part.name);
            rows.push(CompositionRow { name, amount: part.amount });
            subtract(&mut rest, part.amount);
        }
    }
    if !rest.tokens.is_zero() {
        rows.push(CompositionRow { name: words::source(share.source).to_owned(), amount: rest });
    }
    rows
}

fn subtract(whole: &mut Amount, part: Amount) {
    whole.tokens -= part.tokens;
    whole.count -= part.count;
    whole.cost_usd = match (whole.cost_usd, part.cost_usd) {
        (Some(whole_cost), Some(part_cost)) => Some(whole_cost - part_cost),
        _ => None,
    };
}

fn merged(rows: &[CompositionRow]) -> CompositionRow {
    let mut amount = Amount::default();
    for row in rows {
        amount.add(row.amount.tokens, row.amount.cost_usd);
    }
    // A count of one is not shown.
    amount.count = 1;
    CompositionRow { name: "Everything else".to_owned(), amount }
}

fn cells(row: &CompositionRow, context_size: Tokens) -> Vec<String> {
    let amount = row.amount;
    let mut name = format!("  {}", row.name);
    if amount.count > 1 {
        name += &format!(" ({})", amount.count);
    }
    vec![
        name,
        words::estimated_tokens(amount.tokens),
        percent(amount.tokens.share_of(context_size)),
        estimated_cost(amount.cost_usd),
    ]
}
