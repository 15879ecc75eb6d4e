//! What other commands say of an item: that it is noise, large, failed, or repeats another.

use std::cmp::Reverse;

use super::items::SessionItems;
use crate::metric::composition;
use crate::metric::drift::Drift;
use crate::metric::noise::{self, LARGE_BYTES, NoiseSince};
use crate::model::collections::{Map, Set};
use crate::model::content::ToolAction;
use crate::model::id::Serial;
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::model::units::Usd;
use crate::report::health::NoiseKind;
use crate::report::loops::{Loop, LoopKind};
use crate::report::show::Flag;
use crate::session::item::Item;
use crate::session::line_log::{LineLog, Piece};

/// Judges each item in the last context that held it, as `usage --waste` does.
pub struct ItemJudge<'a> {
    items: &'a SessionItems<'a>,
    /// The last turn that carried each of the judged items.
    last_turns: Map<Serial, u64>,
    /// By each of those turns, its items, oldest first.
    contexts: Map<u64, Vec<&'a Item>>,
    noise: Map<Serial, NoiseSince>,
    /// Each item's place by cost, from 1.
    ranks: Map<Serial, usize>,
}

impl<'a> ItemJudge<'a> {
    /// With `in_whole_log`, every item is judged among all the others, as the classic method does.
    pub fn new(
        items: &'a SessionItems<'a>,
        pieces: &[&Piece],
        drift: &Drift,
        in_whole_log: bool,
    ) -> Self {
        let turns = items.session.turns();
        let mut last_turns: Map<Serial, u64> = Map::default();
        let wanted: Set<Serial> = pieces.iter().map(|piece| piece.item.serial).collect();
        for span in items.costs.spans.iter().filter(|span| wanted.contains(&span.item.serial)) {
            let last_turn = if in_whole_log { turns } else { span.last_turn };
            let known = last_turns.entry(span.item.serial).or_default();
            *known = last_turn.max(*known);
        }
        for pending in &items.session.context.pending {
            if wanted.contains(&pending.item.serial) {
                last_turns.insert(pending.item.serial, turns);
            }
        }

        let mut contexts = Map::default();
        let mut noise = Map::default();
        for turn in last_turns.values().copied().collect::<Set<u64>>() {
            let context = context_of(items, turn, in_whole_log);
            for (item, since) in context.iter().zip(noise::classify_since(&context, turn, drift)) {
                if let Some(since) = since
                    && last_turns.get(&item.serial) == Some(&turn)
                {
                    noise.insert(item.serial, since);
                }
            }
            contexts.insert(turn, context);
        }
        Self { items, last_turns, contexts, noise, ranks: ranks_by_cost(items) }
    }

    pub fn noise_kind(&self, piece: &Piece) -> Option<NoiseKind> {
        Some(self.noise.get(&piece.item.serial)?.kind)
    }

    pub fn flags(&self, pieces: &[&Piece]) -> Vec<Flag> {
        let mut flags = Vec::new();
        for piece in pieces {
            let Item { line, serial, source, bytes, tool, .. } = piece.item;
            if source == ItemSource::ToolResult && tool.is_some_and(|tool| tool.failed) {
                flags.push(Flag::Error { line });
            }
            flags.extend(self.noise_flag(piece, pieces));
            if let Some(earlier) = self.read_that_is_repeated(&piece.item) {
                flags.push(Flag::RepeatedRead { line, earlier_line: earlier.line });
            }
            if bytes >= LARGE_BYTES
                && let Some(&rank) = self.ranks.get(&serial)
            {
                flags.push(Flag::LargeItem { line, rank, item_count: self.ranks.len() });
            }
        }
        flags
    }

    /// A call and its result that are noise of one kind have one flag, at the later of them.
    fn noise_flag(&self, piece: &Piece, pieces: &[&Piece]) -> Option<Flag> {
        let since = *self.noise.get(&piece.item.serial)?;
        let is_alike = |other: &&&Piece| {
            other.exchange == piece.exchange && self.noise_kind(other) == Some(since.kind)
        };
        let alike: Vec<Serial> =
            pieces.iter().filter(is_alike).map(|other| other.item.serial).collect();
        if alike.last() != Some(&piece.item.serial) {
            return None;
        }
        let costs = &self.items.costs;
        let mut cost = Usd::ZERO;
        for span in costs.spans.iter().filter(|span| alike.contains(&span.item.serial)) {
            cost += costs.cost(span, span.last_turn) - costs.cost(span, since.turn);
        }
        Some(Flag::Noise {
            line: piece.item.line,
            kind: since.kind,
            after_turn: since.turn,
            because_of_line: self.cause_of(&piece.item, alike[0], since).map(|cause| cause.line),
            cost_usd: composition::is_priced(self.items.session).then_some(cost),
        })
    }

    fn last_context_of(&self, item: &Item) -> Option<&[&'a Item]> {
        Some(self.contexts.get(self.last_turns.get(&item.serial)?)?)
    }

    /// The later read, write or retry that made `item` noise. It comes after `first`, which is the
    /// item's call if that is noise too: a retry can be logged before the result that failed.
    fn cause_of(&self, item: &Item, first: Serial, since: NoiseSince) -> Option<&'a Item> {
        let target = item.tool?.target;
        let is_cause = |later: &&Item| {
            let Some(tool) = later.tool else { return false };
            let is_call = later.source == ItemSource::ToolCall;
            match since.kind {
                NoiseKind::FailedRetries => {
                    is_call && later.name == item.name && tool.target == target
                }
                NoiseKind::StaleReads if is_call && tool.action == ToolAction::Write => {
                    item.reads.iter().any(|read| read.file == tool.target)
                }
                NoiseKind::StaleReads => reads_again(later, item),
                _ => false,
            }
        };
        let context = self.last_context_of(item)?.iter().copied();
        context.filter(|later| later.serial > first && later.turn == since.turn).find(is_cause)
    }

    /// The latest earlier read that `item` repeats.
    fn read_that_is_repeated(&self, item: &Item) -> Option<&'a Item> {
        if item.reads.is_empty() {
            return None;
        }
        let spans = self.items.costs.spans.iter().rev();
        let mut earlier =
            spans.filter(|span| span.item.serial < item.serial && span.last_turn >= item.turn);
        Some(earlier.find(|span| reads_again(item, span.item))?.item)
    }
}

/// The items that `turn` carried. Those that are pending can make an item of the last turn stale.
fn context_of<'a>(items: &'a SessionItems<'a>, turn: u64, in_whole_log: bool) -> Vec<&'a Item> {
    let spans = items.costs.spans.iter().filter(|span| in_whole_log || span.is_carried_by(turn));
    let mut context: Vec<&Item> = spans.map(|span| span.item).collect();
    context.dedup_by_key(|item| item.serial);
    if turn == items.session.turns() {
        context.extend(items.session.context.pending.iter().map(|pending| &pending.item));
    }
    context
}

/// In the order of `explain --sort cost`.
fn ranks_by_cost(items: &SessionItems<'_>) -> Map<Serial, usize> {
    let mut all: Vec<_> = items.carried.values().filter(|item| !item.tokens.is_zero()).collect();
    all.order_by_key(|carried| (Reverse((carried.cost, carried.tokens)), carried.item.serial));
    all.into_iter().map(|carried| carried.item.serial).zip(1..).collect()
}

fn reads_again(later: &Item, earlier: &Item) -> bool {
    for read in &earlier.reads {
        if later.reads.iter().any(|again| again.file == read.file && noise::repeats(*again, *read))
        {
            return true;
        }
    }
    false
}

/// Whether one of `pieces` is among the repeats of `found`.
pub fn is_in_loop(found: &Loop, pieces: &[&Piece], log: &LineLog) -> bool {
    let is_in_span = |piece: &Piece| (found.line..=found.last_line).contains(&piece.item.line);
    if found.kind == LoopKind::SameText {
        return pieces
            .iter()
            .any(|piece| piece.item.source == ItemSource::Reply && is_in_span(piece));
    }
    let is_of_tool = |piece: &&Piece| Some(&piece.item.name) == found.tool.as_ref();
    let opening_line = |piece: &Piece| log.pieces[piece.exchange].item.line;
    let first_results = log.pieces.iter().filter(|piece| opening_line(piece) == found.line);
    let outcomes: Vec<_> =
        first_results.filter(is_of_tool).filter_map(|piece| piece.outcome).collect();
    pieces.iter().copied().filter(is_of_tool).any(|piece| {
        let is_same = piece.outcome.is_some_and(|outcome| outcomes.contains(&outcome));
        is_same && is_in_span(&log.pieces[piece.exchange])
    })
}
