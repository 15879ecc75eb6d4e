//! When the money was spent, and on what.

use std::cmp::Reverse;

use jiff::civil::Date;
use serde::Serialize;

use crate::model::figures::{self, counted, estimated_cost, grouped, percent};
use crate::model::order::Order;
use crate::model::units::Usd;
use crate::pricing::model_id;
use crate::render::column::TableColumn;
use crate::render::headline::short_id;
use crate::render::html::markup::Markup;
use crate::render::html::settings::HtmlSettings;
use crate::render::html::table::{HtmlRow, HtmlTable};
use crate::render::html::words::source_name;
use crate::report::overview::SpendingOverview;
use crate::report::usage::UsageRow;

/// A history can have thousands of sessions, so only their table is cut short.
const MOST_SESSIONS: usize = 200;

#[derive(Serialize)]
pub struct SpentOnDay {
    date: String,
    cost_usd: Usd,
    text: String,
}

/// Leaves out the calls that have no time.
pub fn days(overview: &SpendingOverview) -> Vec<SpentOnDay> {
    let mut days = Vec::new();
    for row in &overview.days {
        let Ok(date) = row.key.parse::<Date>() else { continue };
        let totals = &row.totals;
        days.push(SpentOnDay {
            date: row.key.clone(),
            cost_usd: totals.cost_usd.unwrap_or_default(),
            text: format!(
                "{}: {} in {}",
                date.strftime("%a %-d %b %Y"),
                figures::total(totals.cost_usd, totals.lower_bound),
                counted(totals.usage.turns, "turn")
            ),
        });
    }
    days
}

pub fn add_trend(page: &mut Markup<'_>, overview: &SpendingOverview, total: Option<Usd>) {
    page.section("trend", "Cost by day", |page| {
        page.chart("days");
        page.raw("<details><summary>As a table</summary>");
        billed("day", &overview.days, total, str::to_owned).write(page);
        page.raw("</details>");
    });
}

pub fn add_breakdowns(
    page: &mut Markup<'_>,
    overview: &SpendingOverview,
    total: Option<Usd>,
    settings: &HtmlSettings,
) {
    page.pair(|page| {
        page.section("sources", "Where it goes", |page| {
            page.remark(
                "Each turn's cost of input is shared, by size, among all that it was sent.",
            );
            carried("source", overview.sources.iter(), total, source_name).write(page);
        });
        page.section("tools", "By tool", |page| {
            page.remark("The part of that cost that each tool's calls and results make up.");
            let tools = overview.tools.iter().filter(|row| !row.is_remainder);
            carried("tool", tools, total, str::to_owned).write(page);
        });
    });
    page.pair(|page| {
        let projects = billed("project", &overview.projects, total, str::to_owned);
        page.section("projects", "By project", |page| projects.write(page));
        let models = billed("model", &overview.models, total, model_id::display);
        page.section("models", "By model", |page| models.write(page));
    });
    page.section("sessions", "Costliest sessions", |page| {
        sessions(&overview.sessions, total, settings).write(page);
        if overview.sessions.len() > MOST_SESSIONS {
            let all = grouped(overview.sessions.len() as u64);
            page.remark(&format!("`ctxrot usage --by session --csv` lists all {all}."));
        }
        page.remark("`ctxrot report SESSION` makes a page of one.");
    });
}

/// A table of `names` with a cost and a share after them.
fn cost_table(mut names: Vec<TableColumn>) -> HtmlTable {
    names.extend([TableColumn::right("cost"), TableColumn::right("share")]);
    HtmlTable::new(names).with_bars_in("cost")
}

fn cost_row(
    mut cells: Vec<String>,
    cost: Option<Usd>,
    shown: String,
    total: Option<Usd>,
) -> HtmlRow {
    let share = cost.zip(total).map(|(cost, total)| cost.share_of(total));
    cells.extend([shown, share.map(percent).unwrap_or_default()]);
    HtmlRow { turn: None, cells, bar: share.unwrap_or_default(), cost }
}

fn billed_row(mut cells: Vec<String>, row: &UsageRow, total: Option<Usd>) -> HtmlRow {
    let totals = &row.totals;
    cells.push(grouped(totals.usage.turns));
    cost_row(cells, totals.cost_usd, figures::total(totals.cost_usd, totals.lower_bound), total)
}

/// Rows that are made of whole bills.
fn billed(
    title: &str,
    rows: &[UsageRow],
    total: Option<Usd>,
    name: fn(&str) -> String,
) -> HtmlTable {
    let mut table = cost_table(vec![TableColumn::shrinking(title), TableColumn::right("turns")]);
    for row in rows {
        table.rows.push(billed_row(vec![name(&row.key)], row, total));
    }
    table
}

/// Rows that are estimated shares of bills, except for the remainders that have turns.
fn carried<'a>(
    title: &str,
    rows: impl Iterator<Item = &'a UsageRow>,
    total: Option<Usd>,
    name: fn(&str) -> String,
) -> HtmlTable {
    let mut table = cost_table(vec![TableColumn::shrinking(title)]);
    for row in rows {
        let cost = row.totals.cost_usd;
        let shown = if row.is_remainder && row.totals.usage.turns > 0 {
            figures::total(cost, row.totals.lower_bound)
        } else {
            estimated_cost(cost)
        };
        table.rows.push(cost_row(vec![name(&row.key)], cost, shown, total));
    }
    table.rows.order_by_key(|row| Reverse(row.cost));
    table
}

fn sessions(rows: &[UsageRow], total: Option<Usd>, settings: &HtmlSettings) -> HtmlTable {
    let mut columns = vec![TableColumn::left("session"), TableColumn::shrinking("project")];
    if settings.with_content {
        columns.push(TableColumn::shrinking("title"));
    }
    columns.push(TableColumn::right("turns"));
    let mut table = cost_table(columns);
    for row in rows.iter().take(MOST_SESSIONS) {
        let project = row.project.clone().unwrap_or_default();
        let mut cells = vec![short_id(&row.key).to_owned(), project];
        if settings.with_content {
            cells.push(row.title.clone().unwrap_or_default());
        }
        table.rows.push(billed_row(cells, row, total));
    }
    table
}
