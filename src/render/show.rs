//! The screen of `show`: a line's turn, its flags, and its items with their text.

use super::headline::headline;
use super::page::{TextPage, WIDTH};
use super::settings::RenderSettings;
use super::tone::Tone;
use super::{flags, text, words};
use crate::model::figures::{self, counted, estimated_cost, tokens};
use crate::model::paths;
use crate::model::source::ItemSource;
use crate::pricing::model_id;
use crate::report::agent::Agent;
use crate::report::show::{Shown, ShownItem, UnsentLine};
use crate::report::turns::TurnRow;

/// Sets a transcript's text apart from ctxrot's own.
const GUTTER: &str = "│ ";
const GUTTER_WIDTH: usize = 2;
const TAB: &str = "    ";
/// Some formats have a whole session on one line. Without `--full`, only so much of it is drawn.
const TURNS_SHOWN: usize = 3;
const FLAGS_SHOWN: usize = 12;
const ITEMS_SHOWN: usize = 24;

pub fn screen(report: &Shown, turn_count: u64, is_full: bool, settings: &RenderSettings) -> String {
    let limit = |most: usize| if is_full { usize::MAX } else { most };
    let mut page = TextPage::default();
    page.paragraph(Tone::Strong, &headline(&report.session, turn_count, settings));
    page.blank();
    if let Some(unsent) = &report.unsent {
        page.paragraph(Tone::Plain, &unsent_sentences(report.line, unsent));
    }
    for turn in report.turns.iter().take(limit(TURNS_SHOWN)) {
        add_turn(&mut page, turn, settings);
    }
    add_omitted(&mut page, report.turns.len(), limit(TURNS_SHOWN), "more turn");
    let mut label = "Flagged";
    for flag in report.flags.iter().take(limit(FLAGS_SHOWN)) {
        page.field(label, Tone::Warn, &flags::sentence(flag));
        label = "";
    }
    add_omitted(&mut page, report.flags.len(), limit(FLAGS_SHOWN), "more flag");
    if report.flags.is_empty() && report.unsent.is_none() {
        page.field(label, Tone::Plain, "by none of stats, explain and analyze");
    }
    for item in report.items.iter().take(limit(ITEMS_SHOWN)) {
        page.blank();
        add_item(&mut page, item);
    }
    add_omitted(&mut page, report.items.len(), limit(ITEMS_SHOWN), "more item");
    page.finish()
}

fn unsent_sentences(line: u64, unsent: &UnsentLine) -> String {
    let mut words = format!("Line {line} holds {}", unsent.holds);
    if let Some(record_type) = &unsent.record_type {
        words += &format!(", of type {record_type}");
    }
    words += ". ";
    match unsent.nearest_line {
        Some(nearest) => {
            words + &format!("The nearest line that the model saw or wrote is {nearest}.")
        }
        None => words + "No line of this log has anything that the model saw or wrote.",
    }
}

fn add_omitted(page: &mut TextPage, count: usize, limit: usize, noun: &str) {
    if count > limit {
        let omitted = counted((count - limit) as u64, noun);
        page.paragraph(
            Tone::Faint,
            &format!("and {omitted} (--full shows all, --turn N one turn)"),
        );
    }
}

fn add_turn(page: &mut TextPage, turn: &TurnRow, settings: &RenderSettings) {
    let mut parts = vec![match &turn.agent {
        Agent::Main => turn.turn.to_string(),
        Agent::Subagent(id) => format!("{} of subagent {id}", turn.turn),
        Agent::Unattributed => "none: a call beside the conversation".to_owned(),
    }];
    parts.push(format!("line {}", turn.line));
    parts.extend(turn.time.map(|time| figures::clock(time, &settings.zone, "%Y-%m-%d %H:%M:%S")));
    parts.push(model_id::display(&turn.model));
    parts.push(format!("cost {}", figures::cost(turn.cost_usd)));
    page.field("Turn", Tone::Plain, &parts.join(", "));

    let mut sizes = format!("context {}", tokens(turn.context_tokens));
    if let Some(growth) = turn.growth_tokens {
        sizes += &format!(" ({})", figures::change(growth));
    }
    let cached = figures::percent(turn.cache_share);
    sizes += &format!(", {cached} from the cache, output {}", tokens(turn.output_tokens));
    page.continue_field(Tone::Plain, &sizes);
}

fn add_item(page: &mut TextPage, item: &ShownItem) {
    let row = &item.row;
    let mut name = words::item_description(row);
    if row.source == ItemSource::ToolResult {
        name = format!("result: {name}");
    }
    page.verbatim(Tone::Strong, &text::clip(&format!("Line {}  {name}", row.line), WIDTH));
    if let Some(log) = &item.log {
        page.verbatim(
            Tone::Faint,
            &format!("in {}", text::clip_start(paths::last_name(log), WIDTH - 3)),
        );
    }
    page.paragraph(Tone::Plain, &size_and_cost(item));

    let excerpt = &item.excerpt;
    match excerpt.text.as_deref() {
        None if row.source == ItemSource::Image || row.source == ItemSource::Unattributed => {}
        Some("") if row.source != ItemSource::Thinking => page.paragraph(Tone::Faint, "(empty)"),
        None | Some("") => page.paragraph(Tone::Faint, "(the log does not have its text)"),
        Some(head) => add_text(page, head),
    }
    if let Some(tail) = &excerpt.text_tail {
        let omitted = figures::bytes(excerpt.omitted_bytes);
        page.paragraph(Tone::Faint, &format!("… {omitted} left out (--full shows all)"));
        add_text(page, tail);
    }
}

fn size_and_cost(item: &ShownItem) -> String {
    let row = &item.row;
    let mut size = format!("{} tokens", words::estimated_tokens(row.tokens));
    if row.bytes > 0 {
        size += &format!(", {}", figures::bytes(row.bytes.into()));
    }
    if item.agent != Agent::Main {
        return format!("{size}; in the context of subagent {}", item.agent.as_str());
    }
    if item.unmeasured {
        return format!("{size}; no turn has carried it");
    }
    let cost = estimated_cost(row.cost_usd);
    let turns = counted(row.turns_carried, "turn");
    let place = if row.in_context { "still in context" } else { "no longer in context" };
    format!("{size}; cost so far {cost}, over {turns}; {place}")
}

fn add_text(page: &mut TextPage, whole: &str) {
    for line in whole.lines() {
        let line = text::plain(&line.replace('\t', TAB));
        for row in text::rows(line.trim_end(), WIDTH - GUTTER_WIDTH) {
            page.verbatim(Tone::Plain, format!("{GUTTER}{row}").trim_end());
        }
    }
}
