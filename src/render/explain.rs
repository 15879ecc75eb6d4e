//! The `explain` screen.

use super::page::{Page, Tone};
use super::{View, stats, text, words};
use crate::metric::phases::PhaseRow;
use crate::model::figures::{self, counted, estimated_cost, grouped, percent, tokens, usd};
use crate::model::units::Tokens;
use crate::report::explain::{Explanation, ItemRow, Order};
use crate::session::item::Source;

const MOST_PHASES: usize = 12;
const MOST_COMPACTIONS: usize = 5;
const MOST_PARTS: usize = 6;

/// Long lists are cut to their costliest or latest rows, unless `in_full`.
pub fn screen(
    report: &Explanation,
    turns: u64,
    order: Order,
    in_full: bool,
    view: &View,
) -> String {
    let mut page = Page::default();
    page.paragraph(Tone::Strong, &stats::headline(&report.session, turns, view));
    let Some(context) = report.context.tokens else {
        page.paragraph(Tone::Plain, "No turns yet, so there is nothing to explain.");
        return page.finish();
    };
    let cost = &report.cost;
    let parts = [
        ("carrying context", cost.items_usd),
        ("output", cost.output_usd),
        ("subagents", cost.subagents_usd),
        ("other", cost.other_usd),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter_map(|(name, cost)| {
            Some(format!("{name} {}", usd(cost.filter(|cost| !cost.is_zero())?)))
        })
        .collect();
    page.paragraph(
        Tone::Plain,
        format!("Cost {}: {}", figures::total(cost.total_usd, cost.lower_bound), parts.join(", "))
            .trim_end_matches(": "),
    );
    page.blank();
    let mark = if report.context.provisional { "~" } else { "" };
    page.paragraph(
        Tone::Plain,
        &match order {
            Order::Tokens => format!(
                "At turn {}, {} make up {mark}{} tokens of context.",
                report.turn,
                counted(report.item_count as u64, "item"),
                grouped(context.0)
            ),
            Order::Cost => format!(
                "Up to turn {}, {} have been in context.",
                report.turn,
                counted(report.item_count as u64, "item")
            ),
        },
    );
    items(&mut page, report);
    let limit = |most: usize| if in_full { usize::MAX } else { most };
    phases(&mut page, report, limit(MOST_PHASES));
    turn_tables(&mut page, report);
    if !report.startup.is_empty() {
        page.blank();
        let row = |part: &crate::metric::composition::Part| {
            vec![
                part.name.replace(':', " ").replace("system_", "system "),
                about(part.amount.tokens),
                estimated_cost(part.amount.cost_usd),
            ]
        };
        page.table(
            &["*Startup", ">tokens", ">cost so far"],
            report.startup.iter().take(limit(MOST_PARTS)).map(row),
        );
        omitted(&mut page, report.startup.len(), limit(MOST_PARTS), "smaller part");
    }
    compactions(&mut page, report, limit(MOST_COMPACTIONS));
    page.finish()
}

fn about(count: Tokens) -> String {
    format!("~{}", tokens(count))
}

fn omitted(page: &mut Page, all: usize, shown: usize, noun: &str) {
    if all > shown {
        page.paragraph(
            Tone::Faint,
            &format!("and {} (--top 0 shows all)", counted((all - shown) as u64, noun)),
        );
    }
}

/// The label, with the kind of item where the label does not say.
pub fn describe(item: &ItemRow) -> String {
    match item.source {
        Source::Prompt => format!("you: {}", item.label),
        Source::ToolCall => format!("call: {}", item.label),
        Source::Notice => format!("notice: {}", item.label.replace('_', " ")),
        Source::Image if item.tool.is_some() => format!("image: {}", item.label),
        _ => item.label.clone(),
    }
}

pub fn remark(item: &ItemRow) -> String {
    match item.noise {
        Some(kind) => words::noise(kind).to_owned(),
        None if item.in_context => String::new(),
        None => "gone".to_owned(),
    }
}

fn items(page: &mut Page, report: &Explanation) {
    if let Some(groups) = &report.groups {
        let row = |group: &crate::report::explain::Group| {
            let name = if group.name.contains(' ') {
                group.name.clone()
            } else {
                text::clip_start(&group.name, 50)
            };
            vec![
                name,
                grouped(group.amount.count),
                about(group.amount.tokens),
                estimated_cost(group.amount.cost_usd),
            ]
        };
        return page
            .table(&["*Group", ">items", ">tokens", ">cost so far"], groups.iter().map(row));
    }
    let row = |item: &ItemRow| {
        let size = if item.bytes == 0 { String::new() } else { figures::bytes(item.bytes.into()) };
        let label = match item.file.as_ref().zip(item.tool.as_ref()) {
            Some((file, tool)) => describe(&ItemRow {
                label: format!("{tool} {}", text::clip_start(file, 24)),
                ..item.clone()
            }),
            None => describe(item),
        };
        vec![
            item.line.to_string(),
            label,
            size,
            about(item.tokens),
            item.turns_carried.to_string(),
            estimated_cost(item.cost_usd),
            remark(item),
        ]
    };
    page.table(
        &[">line", "*item", ">size", ">tokens", ">turns", ">cost", ""],
        report.items.iter().map(row),
    );
}

pub const PHASE_COLUMNS: [&str; 8] =
    ["*Phase", ">first", ">last", ">growth", ">turns", ">cost", ">share", ">inherited"];

pub fn phase_cells(phase: &PhaseRow, name: String) -> Vec<String> {
    vec![
        name,
        grouped(phase.first_tokens.0),
        grouped(phase.last_tokens.0),
        figures::change(phase.growth_tokens),
        phase.turns.to_string(),
        figures::cost(phase.cost_usd),
        phase.share.map(percent).unwrap_or_default(),
        about(phase.inherited_tokens),
    ]
}

fn phases(page: &mut Page, report: &Explanation, most: usize) {
    let phases = super::costliest(&report.phases, most, |phase| phase.cost_usd);
    page.blank();
    page.table(&PHASE_COLUMNS, phases.iter().map(|phase| phase_cells(phase, phase.name.clone())));
    omitted(page, report.phases.len(), most, "cheaper phase");
}

fn turn_tables(page: &mut Page, report: &Explanation) {
    if !report.jumps.is_empty() {
        let row = |jump: &crate::report::explain::Jump| {
            let cause = jump.cause.as_ref().map(|item| {
                format!("line {}, {}: {}", item.line, about(item.tokens), describe(item))
            });
            vec![
                format!("turn {}", jump.turn),
                jump.line.to_string(),
                figures::change(jump.growth_tokens),
                cause.unwrap_or_default(),
            ]
        };
        page.blank();
        page.table(
            &["Biggest jumps", ">line", ">growth", "*largest item"],
            report.jumps.iter().map(row),
        );
    }
    if !report.costliest_turns.is_empty() {
        let row = |turn: &crate::report::explain::CostlyTurn| {
            let miss = turn
                .cache_miss
                .as_ref()
                .map(|cause| format!("cache miss: {}", cause.replace('_', " ")));
            vec![
                format!("turn {}", turn.turn),
                turn.line.to_string(),
                usd(turn.cost_usd),
                tokens(turn.context_tokens),
                tokens(turn.output_tokens),
                miss.unwrap_or_default(),
            ]
        };
        page.blank();
        page.table(
            &["Costliest turns", ">line", ">cost", ">context", ">output", "*"],
            report.costliest_turns.iter().map(row),
        );
    }
}

fn compactions(page: &mut Page, report: &Explanation, most: usize) {
    for story in &report.compactions[report.compactions.len().saturating_sub(most)..] {
        let [before, after] = [story.compaction.before_tokens, story.compaction.after_tokens]
            .map(|size| size.map_or(figures::UNKNOWN.to_owned(), tokens));
        page.blank();
        page.paragraph(
            Tone::Strong,
            &format!("Compaction at line {}: {before} to {after}", story.compaction.line),
        );
        let dropped = story.dropped.iter().take(4).map(|part| {
            format!("{} {}", words::source(part.source).to_lowercase(), about(part.tokens))
        });
        let reread = story.reread.iter().map(|read| {
            format!(
                "{} (line {}, {})",
                text::clip_start(&read.file, 40),
                read.line,
                about(read.tokens)
            )
        });
        for (label, list) in
            [("Dropped", dropped.collect::<Vec<_>>()), ("Re-read", reread.collect())]
        {
            page.field(
                label,
                Tone::Plain,
                &if list.is_empty() { "nothing".to_owned() } else { list.join(", ") },
            );
        }
    }
    omitted(page, report.compactions.len(), most, "earlier compaction");
}
