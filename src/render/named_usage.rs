//! The table of `usage` by session, branch or version, or by what was carried.

use super::column::TableColumn;
use super::headline::short_id;
use super::page::TextPage;
use super::project_labels::ProjectLabels;
use super::tone::Tone;
use super::{text, words};
use crate::model::figures::{self, counted, estimated_cost, grouped, percent};
use crate::model::units::{Usd, sum_of_known};
use crate::report::usage::{Breakdown, UsageReport, UsageRow};

/// The named rows after this many are folded into one, if there are at least two of them.
const ROWS_SHOWN: usize = 20;
const PATH_WIDTH: usize = 48;
const PROJECT_WIDTH: usize = 16;
const ID_WIDTH: usize = 20;

pub fn add_table(page: &mut TextPage, report: &UsageReport) {
    let by = report.by;
    let named = report.rows.iter().take_while(|row| !row.is_remainder).count();
    let shown = if named > ROWS_SHOWN + 1 { ROWS_SHOWN } else { named };
    let total = report.totals.cost_usd;

    let paths = report.rows.iter().filter_map(|row| row.project.as_deref());
    let projects = ProjectLabels::new(paths, PROJECT_WIDTH);

    let mut rows = Vec::new();
    for row in &report.rows[..shown] {
        rows.push(cells(row, by, total, &projects));
    }
    if shown < named {
        rows.push(folded_cells(&report.rows[shown..named], by, total));
    }
    for row in &report.rows[named..] {
        rows.push(cells(row, by, total, &projects));
    }
    let cost = figures::total(total, report.totals.lower_bound);
    rows.push(sum_cells("total", by, report.totals.usage.turns, [cost, String::new()]));
    page.table(&columns(by), rows);

    if named == 0 && !report.rows.is_empty() {
        page.paragraph(Tone::Plain, &format!("These logs name no {}.", noun(by)));
    }
    let mut notes = Vec::from(notes(by));
    if shown < named {
        notes.push("--json and --csv have every row.");
    }
    if !notes.is_empty() {
        page.paragraph(Tone::Faint, &notes.join(" "));
    }
}

fn columns(by: Breakdown) -> Vec<TableColumn> {
    let name = words::name_of(by);
    let mut columns = if by == Breakdown::Session {
        vec![
            TableColumn::left(&name),
            TableColumn::left("project"),
            TableColumn::shrinking("title"),
        ]
    } else {
        vec![TableColumn::shrinking(&name), TableColumn::right("sessions")]
    };
    if by.has_listings() {
        columns.push(TableColumn::right("listing"));
    } else if !by.is_carried() {
        columns.push(TableColumn::right("turns"));
    }
    columns.extend([TableColumn::right("cost"), TableColumn::right("share")]);
    columns
}

fn cells(
    row: &UsageRow,
    by: Breakdown,
    total: Option<Usd>,
    projects: &ProjectLabels,
) -> Vec<String> {
    let sessions = row.sessions.map(grouped).unwrap_or_default();
    let mut cells = match by {
        Breakdown::Session => vec![
            text::clip(short_id(&row.key), ID_WIDTH),
            projects.of(row.project.as_deref()),
            row.title.clone().unwrap_or_default(),
        ],
        Breakdown::File | Breakdown::Instructions => {
            vec![text::clip_start(&row.key, PATH_WIDTH), sessions]
        }
        _ => vec![row.key.clone(), sessions],
    };
    if by.has_listings() {
        let listing = row.listing_usd.filter(|listing| !listing.is_zero());
        cells.push(listing.map(|listing| estimated_cost(Some(listing))).unwrap_or_default());
    } else if !by.is_carried() {
        cells.push(grouped(row.totals.usage.turns));
    }
    let cost = row.totals.cost_usd;
    // A remainder with turns is made of whole bills, and not of estimated shares.
    let is_estimate = by.is_carried() && !(row.is_remainder && row.totals.usage.turns > 0);
    cells.push(cost_text(cost, row.totals.lower_bound, is_estimate));
    cells.push(share_text(cost, total));
    cells
}

fn folded_cells(rows: &[UsageRow], by: Breakdown, total: Option<Usd>) -> Vec<String> {
    let cost = sum_of_known(rows.iter().map(|row| row.totals.cost_usd));
    let is_lower_bound = rows.iter().any(|row| row.totals.lower_bound);
    let turns = rows.iter().map(|row| row.totals.usage.turns).sum();
    let last_cells = [cost_text(cost, is_lower_bound, by.is_carried()), share_text(cost, total)];
    sum_cells(&counted(rows.len() as u64, "other"), by, turns, last_cells)
}

/// A row for several rows together. `last_cells` are its cost and its share.
fn sum_cells(name: &str, by: Breakdown, turns: u64, last_cells: [String; 2]) -> Vec<String> {
    let mut cells = vec![name.to_owned()];
    cells.resize(columns(by).len() - 3, String::new());
    cells.push(if by.is_carried() { String::new() } else { grouped(turns) });
    cells.extend(last_cells);
    cells
}

fn cost_text(cost: Option<Usd>, is_lower_bound: bool, is_estimate: bool) -> String {
    if is_estimate { estimated_cost(cost) } else { figures::total(cost, is_lower_bound) }
}

fn share_text(cost: Option<Usd>, total: Option<Usd>) -> String {
    cost.zip(total).map(|(cost, total)| percent(cost.share_of(total))).unwrap_or_default()
}

fn noun(by: Breakdown) -> String {
    match by {
        Breakdown::Mcp => "MCP server".to_owned(),
        Breakdown::Instructions => "instruction file".to_owned(),
        Breakdown::Hook => "hook that added to the context".to_owned(),
        _ => words::name_of(by),
    }
}

fn notes(by: Breakdown) -> &'static [&'static str] {
    const CARRIED: &str = "Each turn's input is shared by size among all that it was sent.";
    const LISTING: &str = "Listing is the part of the cost that is paid without any use.";
    match by {
        Breakdown::Skill => &[CARRIED, LISTING],
        Breakdown::Mcp => {
            &[CARRIED, LISTING, "Tool definitions that are not logged are in (startup)."]
        }
        Breakdown::Subagent => &[CARRIED, "A subagent's row has its own turns too.", LISTING],
        Breakdown::Instructions => &[
            CARRIED,
            "Older versions of Claude Code do not log CLAUDE.md, which is then in (startup).",
        ],
        _ if by.is_carried() => &[CARRIED],
        _ => &[],
    }
}
