//! The page's tables, with every cell already written as text.

use serde::Serialize;

use super::settings::HtmlSettings;
use crate::model::figures::{self, estimated_cost, grouped, percent, tokens};
use crate::model::source::ItemSource;
use crate::model::units::Usd;
use crate::render::column::{ColumnAlignment, ColumnShrink, TableColumn};
use crate::render::costliest::costliest;
use crate::render::{explain, findings, simulation, text, words};
use crate::report::advice::Advice;
use crate::report::cache::Miss;
use crate::report::detail::SessionDetail;
use crate::report::explain::{ItemRow, PhaseRow};
use crate::report::loops::Loop;
use crate::report::simulation::PolicyRanking;
use crate::report::stats::Stats;

/// The most rows of one table, which bounds the page's size however long the session.
const MOST_ROWS: usize = 25;
const ITEMS_SHOWN: usize = 10;
const CELL_WIDTH: usize = 300;

/// Each field's name is the id of the element in `page.html` that the table goes in.
#[derive(Serialize)]
pub struct HtmlTables {
    options: HtmlTable,
    phases: HtmlTable,
    misses: HtmlTable,
    noise: HtmlTable,
    loops: HtmlTable,
    items: HtmlTable,
    policies: HtmlTable,
}

impl HtmlTables {
    pub fn of(detail: &SessionDetail, policies: &PolicyRanking, settings: &HtmlSettings) -> Self {
        let stats = &detail.stats;
        Self {
            options: options_table(&stats.advice),
            phases: phases_table(&detail.by_size.phases, settings),
            misses: misses_table(&stats.cache.misses),
            noise: noise_table(stats),
            loops: loops_table(&stats.loops, settings),
            items: items_table(&detail.by_cost.items, settings),
            policies: policies_table(policies, stats.cost.total_usd.unwrap_or_default()),
        }
    }
}

#[derive(Serialize)]
struct HtmlTable {
    /// Each column's [`marked_title`].
    columns: Vec<String>,
    /// How many cheaper rows were left out.
    omitted: usize,
    rows: Vec<Vec<String>>,
    /// For each row, the signed fraction to draw as a bar beside it.
    bars: Vec<Option<f64>>,
}

impl HtmlTable {
    fn new(columns: &[TableColumn]) -> Self {
        let columns = columns.iter().map(marked_title).collect();
        Self { columns, omitted: 0, rows: Vec::new(), bars: Vec::new() }
    }

    fn add_row(&mut self, cells: &[String]) {
        self.add_row_with_bar(cells, None);
    }

    fn add_row_with_bar(&mut self, cells: &[String], bar: Option<f64>) {
        self.rows.push(cells.iter().map(|cell| text::clip(cell, CELL_WIDTH)).collect());
        self.bars.push(bar);
    }
}

/// A column as `page.js` reads it: the title, after `>` to align right or `*` if it may shrink.
fn marked_title(column: &TableColumn) -> String {
    let mark = match (column.alignment, column.shrink) {
        (ColumnAlignment::Right, _) => ">",
        (ColumnAlignment::Left, ColumnShrink::ToFit) => "*",
        (ColumnAlignment::Left, ColumnShrink::Never) => "",
    };
    format!("{mark}{}", column.title)
}

fn options_table(advice: &Advice) -> HtmlTable {
    let mut table = HtmlTable::new(&findings::option_columns(advice));
    for cells in findings::option_rows(advice) {
        table.add_row(&cells);
    }
    table
}

fn phases_table(phases: &[PhaseRow], settings: &HtmlSettings) -> HtmlTable {
    let mut table = HtmlTable::new(&explain::phase_columns());
    for phase in costliest(phases, MOST_ROWS, |phase| phase.cost_usd) {
        let name = if settings.with_content || phase.is_named {
            phase.name.clone()
        } else {
            format!("From line {}", phase.line)
        };
        table.add_row_with_bar(&explain::phase_cells(phase, &name), phase.share);
    }
    table.omitted = phases.len() - table.rows.len();
    table
}

fn misses_table(misses: &[Miss]) -> HtmlTable {
    let mut table = HtmlTable::new(&[
        TableColumn::right("line"),
        TableColumn::right("tokens"),
        TableColumn::right("extra cost"),
        TableColumn::left("cause"),
    ]);
    for miss in costliest(misses, MOST_ROWS, |miss| miss.cost_usd) {
        table.add_row(&[
            miss.line.to_string(),
            tokens(miss.tokens),
            figures::cost(miss.cost_usd),
            findings::miss_cause(miss),
        ]);
    }
    table.omitted = misses.len() - table.rows.len();
    table
}

fn noise_table(stats: &Stats) -> HtmlTable {
    let mut table = HtmlTable::new(&[
        TableColumn::left("kind"),
        TableColumn::right("count"),
        TableColumn::right("tokens"),
        TableColumn::right("of context"),
    ]);
    let context_size = stats.context.tokens.unwrap_or_default();
    for noise in &stats.signal.noise {
        let share = noise.tokens.share_of(context_size);
        let cells = [
            words::name_of(noise.kind),
            grouped(noise.count),
            words::estimated_tokens(noise.tokens),
            percent(share),
        ];
        table.add_row_with_bar(&cells, Some(share));
    }
    table
}

fn loops_table(loops: &[Loop], settings: &HtmlSettings) -> HtmlTable {
    let mut table = HtmlTable::new(&[TableColumn::left("loop")]);
    for found in costliest(loops, MOST_ROWS, |found| found.cost_usd) {
        let mut shown = found.clone();
        if !settings.with_content {
            shown.target.clear();
        }
        table.add_row(&[findings::found_loop(&shown)]);
    }
    table.omitted = loops.len() - table.rows.len();
    table
}

fn items_table(items_by_cost: &[ItemRow], settings: &HtmlSettings) -> HtmlTable {
    let mut table = HtmlTable::new(&[
        TableColumn::right("line"),
        TableColumn::left("item"),
        TableColumn::right("tokens"),
        TableColumn::right("turns"),
        TableColumn::right("cost"),
        TableColumn::left(""),
    ]);
    for item in items_by_cost.iter().take(ITEMS_SHOWN) {
        let description = if settings.with_content {
            words::item_description(item)
        } else {
            description_without_content(item)
        };
        table.add_row(&[
            item.line.to_string(),
            description,
            words::estimated_tokens(item.tokens),
            grouped(item.turns_carried),
            estimated_cost(item.cost_usd),
            words::item_remark(item).to_owned(),
        ]);
    }
    table
}

/// An item's source, tool and file, with nothing that a person or the model wrote.
fn description_without_content(item: &ItemRow) -> String {
    // The label of such a notice is made of its parts' names alone.
    if item.source == ItemSource::Notice && !item.parts.is_empty() {
        return item.label.clone();
    }
    let mut names: Vec<&str> = Vec::new();
    if let Some(tool) = &item.tool {
        names.push(tool);
    }
    if let Some(file) = &item.file {
        names.push(file);
    }
    format!("{} {}", words::name_of(item.source), names.join(" "))
}

fn policies_table(report: &PolicyRanking, total_cost: Usd) -> HtmlTable {
    let mut table = HtmlTable::new(&simulation::policy_columns());
    for policy in simulation::in_groups(report) {
        let share_saved = policy.net_saving_usd.map(|saving| saving.share_of(total_cost));
        table.add_row_with_bar(&simulation::policy_cells(policy, report), share_saved);
    }
    table
}
