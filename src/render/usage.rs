//! The `usage` report, as a screen and as CSV.

use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use super::column::TableColumn;
use super::headline::short_id;
use super::page::TextPage;
use super::project_labels::ProjectLabels;
use super::tone::Tone;
use super::{budget, csv, findings, named_usage, text, windows, words};
use crate::model::figures::{self, estimated_cost, grouped, tokens};
use crate::model::units::Usd;
use crate::report::usage::{Breakdown, UsageReport, UsageSum, WasteRow};

/// The JSON fields of a row that the CSV has.
const CSV_COLUMNS: [&str; 8] = [
    "key",
    "turns",
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "cost_usd",
    "lower_bound",
];
const KEY_WIDTH: usize = 20;
const BAR_WIDTH: usize = 10;
/// Projects need the room more than their bars do.
const PROJECT_BAR_WIDTH: usize = 4;

pub fn as_csv(report: &UsageReport) -> String {
    let columns = [&CSV_COLUMNS, further_csv_columns(report.by)].concat();
    let mut lines = csv::header(columns.iter().copied());
    for row in &report.rows {
        let fields = serde_json::to_value(row).unwrap_or_default();
        lines += &csv::line(columns.iter().map(|column| &fields[column]));
    }
    lines
}

fn further_csv_columns(by: Breakdown) -> &'static [&'static str] {
    match by {
        Breakdown::Session => &["title", "project"],
        _ if by.has_listings() => &["is_remainder", "sessions", "listing_usd"],
        _ if by.is_named() => &["is_remainder", "sessions"],
        _ => &[],
    }
}

pub fn screen(report: &UsageReport, zone: &TimeZone) -> String {
    let mut page = TextPage::default();
    if report.by.is_named() {
        named_usage::add_table(&mut page, report);
    } else if report.by == Breakdown::Window {
        windows::add_tables(&mut page, report, zone);
    } else {
        add_usage_table(&mut page, report);
    }
    page.paragraph(Tone::Faint, &price_note(report));
    if let Some(waste) = &report.waste {
        page.blank();
        add_waste_table(&mut page, waste, report.totals.cost_usd.unwrap_or_default());
    }
    if let Some(budget) = &report.budget {
        page.blank();
        budget::add_fields(&mut page, budget, zone);
        if let Some(id) = &budget.session_id {
            let note = format!("risk and savings are for the newest session, {}", short_id(id));
            page.continue_field(Tone::Faint, &note);
        }
    }
    page.finish()
}

fn add_usage_table(page: &mut TextPage, report: &UsageReport) {
    let columns = [
        TableColumn::shrinking(&words::name_of(report.by)),
        TableColumn::right("turns"),
        TableColumn::right("input"),
        TableColumn::right("output"),
        TableColumn::right("reads"),
        TableColumn::right("writes"),
        TableColumn::right("cost"),
        TableColumn::left(""),
    ];
    let costs = report.rows.iter().filter_map(|row| row.totals.cost_usd);
    let highest_cost = costs.max().unwrap_or_default();
    let is_by_project = report.by == Breakdown::Project;
    let bar_width = if is_by_project { PROJECT_BAR_WIDTH } else { BAR_WIDTH };
    let mut rows = Vec::new();
    for row in &report.rows {
        let cost = row.totals.cost_usd.unwrap_or_default();
        let bar = figures::bar(cost.share_of(highest_cost), bar_width);
        rows.push(usage_cells(&row.key, &row.totals, bar));
    }
    rows.push(usage_cells("total", &report.totals, String::new()));
    if is_by_project {
        let titles = columns.iter().map(|column| column.title.clone()).collect();
        let room = page.room_for_shrinking_column(&columns, &[&[titles], &rows[..]].concat());
        for (cells, name) in rows.iter_mut().zip(project_names(report, room)) {
            cells[0] = name;
        }
    }
    page.table(&columns, rows);
}

/// The projects' whole paths if all of them fit in `width` columns, and otherwise their labels.
fn project_names(report: &UsageReport, width: usize) -> Vec<String> {
    let paths = || report.rows.iter().map(|row| row.key.as_str());
    if paths().all(|path| path.width() <= width) {
        return paths().map(str::to_owned).collect();
    }
    let labels = ProjectLabels::new(paths(), width);
    paths().map(|path| labels.of(Some(path))).collect()
}

fn usage_cells(key: &str, totals: &UsageSum, bar: String) -> Vec<String> {
    let usage = &totals.usage;
    vec![
        text::clip_start(key, KEY_WIDTH),
        grouped(usage.turns),
        tokens(usage.input_tokens),
        tokens(usage.output_tokens),
        tokens(usage.cache_read_tokens),
        tokens(usage.cache_write_tokens),
        figures::total(totals.cost_usd, totals.lower_bound),
        bar,
    ]
}

fn price_note(report: &UsageReport) -> String {
    let mut note = if report.by.is_named() || report.by == Breakdown::Window {
        "List prices.".to_owned()
    } else {
        "List prices; reads and writes are the cache's.".to_owned()
    };
    if !report.unpriced_models.is_empty() {
        note += &format!(" No price for {} (see --prices).", report.unpriced_models.join(", "));
    } else if report.totals.lower_bound {
        note += " ≥: a log could not be read in full, or does not show all that was billed.";
    }
    note
}

fn add_waste_table(page: &mut TextPage, waste: &[WasteRow], total_cost: Usd) {
    let columns = [
        TableColumn::shrinking("waste"),
        TableColumn::right("count"),
        TableColumn::right("cost"),
        TableColumn::right("of total"),
    ];
    let mut rows = Vec::new();
    for row in waste {
        let name = format!("{}: {}", words::name_of(row.category), row.cause.replace('_', " "));
        rows.push(waste_cells(name, row.count, row.cost_usd, total_cost));
        for part in &row.likely_causes {
            let name = format!("  of those, {}", findings::likely_cause(part.likely_cause));
            rows.push(waste_cells(name, part.count, part.cost_usd, total_cost));
        }
    }
    page.table(&columns, rows);
}

fn waste_cells(name: String, count: u64, cost: Usd, total_cost: Usd) -> Vec<String> {
    vec![
        name,
        grouped(count),
        estimated_cost(Some(cost)),
        figures::percent(cost.share_of(total_cost)),
    ]
}
