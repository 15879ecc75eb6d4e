//! The Context tab: the items by size or by cost, and under them their totals by tool.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;

use crate::metric::explain::question::Order;
use crate::model::figures::{self, estimated_cost};
use crate::render::dashboard::cursor::ListCursor;
use crate::render::dashboard::style::Palette;
use crate::render::dashboard::table::{self, DashboardColumn, StyledRow};
use crate::render::tone::Tone;
use crate::render::words;
use crate::report::context::Amount;
use crate::report::detail::SessionDetail;
use crate::report::explain::{Explanation, Group, ItemRow};

const TOOLS_SHOWN: u16 = 5;
/// The last column is empty, and lines the figures up with those of the items above.
const TOOL_COLUMNS: [DashboardColumn; 6] = [
    DashboardColumn::left("by tool", 22),
    DashboardColumn::remaining(""),
    DashboardColumn::right("items", 5),
    DashboardColumn::right("tokens", 6),
    DashboardColumn::right("cost", 8),
    DashboardColumn::left("", 7),
];
/// The fixed columns of [`TOOL_COLUMNS`] with their gaps, and one cell to spare.
const WIDTH_BESIDE_BAR: usize = 54;

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    detail: &SessionDetail,
    order: Order,
    cursor: &mut ListCursor,
    palette: Palette,
) {
    let report = match order {
        Order::Tokens => &detail.by_size,
        Order::Cost => &detail.by_cost,
    };
    let [items_area, _gap, tools_area] = Layout::vertical([
        Constraint::Fill(1),
        Constraint::Length(1),
        Constraint::Length(TOOLS_SHOWN + 1),
    ])
    .areas(area);

    let row_of_item = |item: &ItemRow| item_row(item, palette);
    table::draw(frame, items_area, &item_columns(order), &report.items, Some(cursor), row_of_item);

    draw_tools(frame, tools_area, report, order);
}

pub fn draw_tools(frame: &mut Frame<'_>, area: Rect, report: &Explanation, order: Order) {
    let tools = report.groups.as_deref().unwrap_or_default();
    let bar_width = usize::from(area.width).saturating_sub(WIDTH_BESIDE_BAR);
    let row_of_tool = |tool: &Group| tool_row(tool, &tools[0], order, bar_width);
    table::draw(frame, area, &TOOL_COLUMNS, tools, None, row_of_tool);
}

fn item_columns(order: Order) -> [DashboardColumn; 6] {
    let title = match order {
        Order::Tokens => "items in context, by size",
        Order::Cost => "all items, by cost",
    };
    [
        DashboardColumn::right("line", 6),
        DashboardColumn::remaining(title),
        DashboardColumn::right("tokens", 6),
        DashboardColumn::right("turns", 5),
        DashboardColumn::right("cost", 8),
        DashboardColumn::left("noise", 7),
    ]
}

fn item_row(item: &ItemRow, palette: Palette) -> StyledRow {
    let cells = vec![
        item.line.to_string(),
        words::item_description(item),
        words::estimated_tokens(item.tokens),
        item.turns_carried.to_string(),
        estimated_cost(item.cost_usd),
        words::item_remark(item).to_owned(),
    ];
    let tone = if item.noise.is_some() { Tone::Warn } else { Tone::Plain };
    StyledRow { cells, style: palette.tone(tone) }
}

fn tool_row(tool: &Group, largest: &Group, order: Order, bar_width: usize) -> StyledRow {
    let amount = &tool.amount;
    let cells = vec![
        tool.name.clone(),
        figures::bar(share_of_largest(amount, &largest.amount, order), bar_width),
        amount.count.to_string(),
        words::estimated_tokens(amount.tokens),
        estimated_cost(amount.cost_usd),
    ];
    StyledRow { cells, style: Style::new() }
}

/// Compares costs if the order is by cost and both are known, and tokens otherwise.
fn share_of_largest(amount: &Amount, largest: &Amount, order: Order) -> f64 {
    match (order, amount.cost_usd, largest.cost_usd) {
        (Order::Cost, Some(cost), Some(largest_cost)) => cost.share_of(largest_cost),
        _ => amount.tokens.share_of(largest.tokens),
    }
}
