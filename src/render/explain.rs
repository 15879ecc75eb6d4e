//! The `explain` screen.

use super::column::TableColumn;
use super::costliest::costliest;
use super::headline::headline;
use super::page::TextPage;
use super::settings::RenderSettings;
use super::tone::Tone;
use super::words::{self, estimated_tokens};
use super::{findings, text};
use crate::metric::explain::question::Order;
use crate::model::figures::{self, counted, estimated_cost, grouped, percent, tokens, usd};
use crate::model::units::Tokens;
use crate::report::context::Part;
use crate::report::explain::{
    CompactionEffect, CostSplit, CostlyTurn, Explanation, Group, ItemRow, Jump, PhaseRow,
};

const PHASES_SHOWN: usize = 12;
const COMPACTIONS_SHOWN: usize = 5;
const STARTUP_PARTS_SHOWN: usize = 6;
const DROPPED_SOURCES_SHOWN: usize = 4;
const GROUP_PATH_WIDTH: usize = 50;
const ITEM_PATH_WIDTH: usize = 24;
const NOTICE_PATH_WIDTH: usize = 20;
const REREAD_PATH_WIDTH: usize = 40;

/// Long lists are cut to their costliest or latest rows, unless `show_all`.
pub fn screen(
    report: &Explanation,
    turns: u64,
    order: Order,
    show_all: bool,
    settings: &RenderSettings,
) -> String {
    let mut page = TextPage::default();
    page.paragraph(Tone::Strong, &headline(&report.session, turns, settings));
    let Some(context_size) = report.context.tokens else {
        page.paragraph(Tone::Plain, "No turns yet, so there is nothing to explain.");
        return page.finish();
    };
    page.paragraph(Tone::Plain, &cost_summary(&report.cost));
    page.blank();
    page.paragraph(Tone::Plain, &items_summary(report, order, context_size));
    match &report.groups {
        Some(groups) => add_groups(&mut page, groups),
        None => add_items(&mut page, &report.items),
    }
    let limit = |usual: usize| if show_all { usize::MAX } else { usual };
    add_phases(&mut page, &report.phases, limit(PHASES_SHOWN));
    add_jumps(&mut page, &report.jumps);
    add_costliest_turns(&mut page, &report.costliest_turns);
    add_startup(&mut page, &report.startup, limit(STARTUP_PARTS_SHOWN));
    add_compactions(&mut page, &report.compactions, limit(COMPACTIONS_SHOWN));
    page.finish()
}

/// Such as `Cost $4.20: carrying context $3.00, output $1.20`.
fn cost_summary(cost: &CostSplit) -> String {
    let amounts = [
        ("carrying context", cost.items_usd),
        ("output", cost.output_usd),
        ("subagents", cost.subagents_usd),
        ("other", cost.other_usd),
    ];
    let mut parts = Vec::new();
    for (name, amount) in amounts {
        if let Some(amount) = amount
            && !amount.is_zero()
        {
            parts.push(format!("{name} {}", usd(amount)));
        }
    }
    let total = figures::total(cost.total_usd, cost.lower_bound);
    if parts.is_empty() {
        format!("Cost {total}")
    } else {
        format!("Cost {total}: {}", parts.join(", "))
    }
}

fn items_summary(report: &Explanation, order: Order, context_size: Tokens) -> String {
    let turn = report.turn;
    let items = counted(report.item_count as u64, "item");
    match order {
        Order::Tokens => {
            let mark = words::estimate_mark(report.context.provisional);
            let size = grouped(context_size.0);
            format!("At turn {turn}, {items} make up {mark}{size} tokens of context.")
        }
        Order::Cost => format!("Up to turn {turn}, {items} have been in context."),
    }
}

fn add_omitted_note(page: &mut TextPage, row_count: usize, limit: usize, noun: &str) {
    if row_count > limit {
        page.paragraph(Tone::Faint, &words::omitted_rows(row_count - limit, noun));
    }
}

fn add_groups(page: &mut TextPage, groups: &[Group]) {
    let columns = [
        TableColumn::shrinking("Group"),
        TableColumn::right("items"),
        TableColumn::right("tokens"),
        TableColumn::right("cost so far"),
    ];
    page.table(&columns, groups.iter().map(group_cells));
}

fn group_cells(group: &Group) -> Vec<String> {
    // A name with no space is likely to be a path, whose end matters most.
    let name = if group.name.contains(' ') {
        group.name.clone()
    } else {
        text::clip_start(&group.name, GROUP_PATH_WIDTH)
    };
    vec![
        name,
        grouped(group.amount.count),
        estimated_tokens(group.amount.tokens),
        estimated_cost(group.amount.cost_usd),
    ]
}

fn add_items(page: &mut TextPage, items: &[ItemRow]) {
    let columns = [
        TableColumn::right("line"),
        TableColumn::shrinking("item"),
        TableColumn::right("size"),
        TableColumn::right("tokens"),
        TableColumn::right("turns"),
        TableColumn::right("cost"),
        TableColumn::left(""),
    ];
    page.table(&columns, items.iter().map(item_cells));
}

fn item_cells(item: &ItemRow) -> Vec<String> {
    let description = match (&item.tool, &item.file) {
        (Some(tool), Some(file)) => {
            let label = format!("{tool} {}", text::clip_start(file, ITEM_PATH_WIDTH));
            words::item_description_with_label(item, &label)
        }
        (None, Some(file)) => match item.label.split_once(": ") {
            Some((what, name)) if name == file => {
                format!("{what}: {}", text::clip_start(file, NOTICE_PATH_WIDTH))
            }
            _ => words::item_description(item),
        },
        _ => words::item_description(item),
    };
    let size = if item.bytes == 0 { String::new() } else { figures::bytes(item.bytes.into()) };
    vec![
        item.line.to_string(),
        description,
        size,
        estimated_tokens(item.tokens),
        item.turns_carried.to_string(),
        estimated_cost(item.cost_usd),
        words::item_remark(item).to_owned(),
    ]
}

fn add_phases(page: &mut TextPage, phases: &[PhaseRow], limit: usize) {
    let shown = costliest(phases, limit, |phase| phase.cost_usd);
    page.blank();
    page.table(&phase_columns(), shown.iter().map(|phase| phase_cells(phase, &phase.name)));
    add_omitted_note(page, phases.len(), limit, "cheaper phase");
}

pub fn phase_columns() -> Vec<TableColumn> {
    vec![
        TableColumn::shrinking("Phase"),
        TableColumn::right("first"),
        TableColumn::right("last"),
        TableColumn::right("growth"),
        TableColumn::right("turns"),
        TableColumn::right("cost"),
        TableColumn::right("share"),
        TableColumn::right("inherited"),
    ]
}

pub fn phase_cells(phase: &PhaseRow, name: &str) -> Vec<String> {
    vec![
        name.to_owned(),
        grouped(phase.first_tokens.0),
        grouped(phase.last_tokens.0),
        figures::change(phase.growth_tokens),
        phase.turns.to_string(),
        figures::total(phase.cost_usd, phase.has_unpriced_turns),
        phase.share.map(percent).unwrap_or_default(),
        estimated_tokens(phase.inherited_tokens),
    ]
}

fn add_jumps(page: &mut TextPage, jumps: &[Jump]) {
    if jumps.is_empty() {
        return;
    }
    let columns = [
        TableColumn::left("Biggest jumps"),
        TableColumn::right("line"),
        TableColumn::right("growth"),
        TableColumn::shrinking("largest item"),
    ];
    page.blank();
    page.table(&columns, jumps.iter().map(jump_cells));
}

fn jump_cells(jump: &Jump) -> Vec<String> {
    let cause = match &jump.cause {
        Some(item) => {
            let size = estimated_tokens(item.tokens);
            format!("line {}, {size}: {}", item.line, words::item_description(item))
        }
        None => String::new(),
    };
    vec![
        format!("turn {}", jump.turn),
        jump.line.to_string(),
        figures::change(jump.growth_tokens),
        cause,
    ]
}

fn add_costliest_turns(page: &mut TextPage, turns: &[CostlyTurn]) {
    if turns.is_empty() {
        return;
    }
    let columns = [
        TableColumn::left("Costliest turns"),
        TableColumn::right("line"),
        TableColumn::right("cost"),
        TableColumn::right("context"),
        TableColumn::right("output"),
        TableColumn::shrinking(""),
    ];
    page.blank();
    page.table(&columns, turns.iter().map(costly_turn_cells));
}

fn costly_turn_cells(turn: &CostlyTurn) -> Vec<String> {
    let remark = match (&turn.cache_miss, turn.likely_cause) {
        (_, Some(likely)) => format!("miss: {}", findings::likely_cause(likely)),
        (Some(cause), None) => format!("cache miss: {}", cause.as_str().replace('_', " ")),
        (None, None) => String::new(),
    };
    vec![
        format!("turn {}", turn.turn),
        turn.line.to_string(),
        usd(turn.cost_usd),
        tokens(turn.context_tokens),
        tokens(turn.output_tokens),
        remark,
    ]
}

fn add_startup(page: &mut TextPage, parts: &[Part], limit: usize) {
    if parts.is_empty() {
        return;
    }
    let columns = [
        TableColumn::shrinking("Startup"),
        TableColumn::right("tokens"),
        TableColumn::right("cost so far"),
    ];
    page.blank();
    page.table(&columns, parts.iter().take(limit).map(startup_cells));
    add_omitted_note(page, parts.len(), limit, "smaller part");
}

fn startup_cells(part: &Part) -> Vec<String> {
    vec![
        part.name.replace(':', " ").replace("system_", "system "),
        estimated_tokens(part.amount.tokens),
        estimated_cost(part.amount.cost_usd),
    ]
}

fn add_compactions(page: &mut TextPage, compactions: &[CompactionEffect], limit: usize) {
    let first_shown = compactions.len().saturating_sub(limit);
    for compaction in &compactions[first_shown..] {
        page.blank();
        add_compaction(page, compaction);
    }
    add_omitted_note(page, compactions.len(), limit, "earlier compaction");
}

fn add_compaction(page: &mut TextPage, report: &CompactionEffect) {
    let line = report.compaction.line;
    let before = words::tokens_or_unknown(report.compaction.before_tokens);
    let after = words::tokens_or_unknown(report.compaction.after_tokens);
    page.paragraph(Tone::Strong, &format!("Compaction at line {line}: {before} to {after}"));

    let mut dropped = Vec::new();
    for part in report.dropped.iter().take(DROPPED_SOURCES_SHOWN) {
        let source = words::source(part.source).to_lowercase();
        dropped.push(format!("{source} {}", estimated_tokens(part.tokens)));
    }
    page.field("Dropped", Tone::Plain, &list_or_nothing(&dropped));

    let mut reread = Vec::new();
    for read in &report.reread {
        let file = text::clip_start(&read.file, REREAD_PATH_WIDTH);
        reread.push(format!("{file} (line {}, {})", read.line, estimated_tokens(read.tokens)));
    }
    page.field("Re-read", Tone::Plain, &list_or_nothing(&reread));
}

fn list_or_nothing(entries: &[String]) -> String {
    if entries.is_empty() { "nothing".to_owned() } else { entries.join(", ") }
}
