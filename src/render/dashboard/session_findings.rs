//! What is worth a look in one session: the rows of the Overview's list of findings.

use super::place::Place;
use crate::metric::loops::what_repeated;
use crate::model::figures::{self, counted, estimated_cost, tokens};
use crate::model::order::Order;
use crate::render::tone::Tone;
use crate::render::{findings, words};
use crate::report::detail::SessionDetail;
use crate::report::explain::ItemRow;
use crate::report::health::NoiseKind;

/// Of the items that became noise, only this many of the costliest are findings.
const NOISY_ITEMS: usize = 5;

pub struct SessionFinding {
    pub line: u64,
    /// The first turn of the main thread that it bears on, or else the last.
    pub turn: u64,
    pub place: Place,
    pub words: String,
    /// Empty for a finding that has no price of its own.
    pub cost: String,
    pub tone: Tone,
}

impl SessionFinding {
    fn at_line(line: u64, words: String, detail: &SessionDetail) -> Self {
        let turns = &detail.context_by_turn;
        let next_turn = turns.iter().find(|turn| turn.line >= line).or(turns.last());
        let turn = next_turn.map_or(0, |turn| turn.turn);
        Self {
            line,
            turn,
            place: Place::of_line(line),
            words,
            cost: String::new(),
            tone: Tone::Plain,
        }
    }

    fn at_turn(turn: u64, line: u64, words: String, detail: &SessionDetail) -> Self {
        let place = Place::of_turn(turn, line, detail);
        Self { line, turn, place, words, cost: String::new(), tone: Tone::Plain }
    }

    fn costing(self, cost: String, tone: Tone) -> Self {
        Self { cost, tone, ..self }
    }
}

/// In the order of the log.
pub fn of(detail: &SessionDetail) -> Vec<SessionFinding> {
    let mut all = waste(detail);
    all.extend(changes_in_size(detail));
    all.order_by_key(|found| (found.turn, found.line));
    all
}

fn waste(detail: &SessionDetail) -> Vec<SessionFinding> {
    let stats = &detail.stats;
    let mut all = Vec::new();
    for miss in &stats.cache.misses {
        let words =
            format!("cache miss of {}, {}", tokens(miss.tokens), findings::miss_cause(miss));
        let found = SessionFinding::at_turn(miss.turn, miss.line, words, detail);
        all.push(found.costing(figures::cost(miss.cost_usd), Tone::Bad));
    }
    for repeat in &stats.loops {
        let mut words = format!("loop: {}", what_repeated(repeat));
        if !repeat.target.is_empty() {
            words += &format!(" ({})", repeat.target);
        }
        let found = SessionFinding::at_turn(repeat.turn, repeat.line, words, detail);
        all.push(found.costing(figures::cost(repeat.cost_usd), Tone::Bad));
    }
    for tangent in &stats.drift.tangents {
        let words = format!("tangent: {} to {}", counted(tangent.calls, "call"), tangent.target);
        let found = SessionFinding::at_line(tangent.first_line, words, detail);
        all.push(found.costing(estimated_cost(tangent.cost_usd), Tone::Warn));
    }
    let is_other_noise =
        |item: &&ItemRow| item.noise.is_some_and(|kind| kind != NoiseKind::Tangents);
    for item in detail.by_cost.items.iter().filter(is_other_noise).take(NOISY_ITEMS) {
        let size = words::estimated_tokens(item.tokens);
        let words =
            format!("{}: {size}, {}", words::item_remark(item), words::item_description(item));
        all.push(SessionFinding {
            tone: Tone::Warn,
            ..SessionFinding::at_line(item.line, words, detail)
        });
    }
    all
}

fn changes_in_size(detail: &SessionDetail) -> Vec<SessionFinding> {
    let mut all = Vec::new();
    for jump in &detail.by_size.jumps {
        let growth = figures::change(jump.growth_tokens);
        // What the reader wants to see of a jump is the item that caused it.
        let Some(cause) = &jump.cause else {
            all.push(SessionFinding::at_turn(
                jump.turn,
                jump.line,
                format!("jump of {growth}"),
                detail,
            ));
            continue;
        };
        let words = format!("jump of {growth}: {}", words::item_description(cause));
        all.push(SessionFinding {
            turn: jump.turn,
            ..SessionFinding::at_line(cause.line, words, detail)
        });
    }
    for compaction in &detail.stats.compactions {
        let before = words::tokens_or_unknown(compaction.before_tokens);
        let after = words::tokens_or_unknown(compaction.after_tokens);
        let words = format!("compaction from {before} to {after}");
        all.push(SessionFinding::at_line(compaction.line, words, detail));
    }
    for fall in &detail.stats.context.falls {
        let words =
            format!("fall from {} to {}", tokens(fall.before_tokens), tokens(fall.after_tokens));
        all.push(SessionFinding::at_line(fall.line, words, detail));
    }
    all
}
