//! What each compaction dropped, and what the agent then had to read again.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::metric::item_cost::ItemCosts;
use crate::model::collections::{Map, Set};
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::model::units::Tokens;
use crate::report::context::CompactionReport;
use crate::report::explain::{CompactionEffect, Dropped, Reread};
use crate::session::history::{History, ItemSpan, Label};
use crate::session::item::{Item, LeaveReason};
use crate::session::state::Session;

/// A read within this many turns of a compaction is put down to it.
const SOON_TURNS: u64 = 20;

pub fn compaction_effects(
    session: &Session,
    history: &History,
    costs: &ItemCosts<'_>,
    compactions: &[CompactionReport],
) -> Vec<CompactionEffect> {
    let mut dropped_by_last_turn = Map::<u64, Vec<&Item>>::default();
    let mut reads = Vec::new();
    for &ItemSpan { item, last_turn } in &costs.spans {
        if item.leaving == Some(LeaveReason::Compacted) && item.source != ItemSource::Startup {
            dropped_by_last_turn.entry(last_turn).or_default().push(item);
        }
        if !item.reads.is_empty() {
            reads.push(item);
        }
    }
    let mut effects = Vec::new();
    for (compaction, epoch) in compactions.iter().zip(&session.epochs[1..]) {
        let dropped = dropped_by_last_turn.remove(&epoch.turns_before).unwrap_or_default();
        let later = &reads[reads.partition_point(|read| read.turn <= epoch.turns_before)..];
        let soon = later.iter().take_while(|read| read.turn <= epoch.turns_before + SOON_TURNS);
        effects.push(CompactionEffect {
            compaction: compaction.clone(),
            dropped: by_source(&dropped),
            reread: read_again(&dropped, soon.copied(), session, history),
        });
    }
    effects
}

fn by_source(items: &[&Item]) -> Vec<Dropped> {
    let mut sums = BTreeMap::<ItemSource, Tokens>::new();
    for item in items.iter().filter(|item| !item.tokens.is_zero()) {
        *sums.entry(item.source).or_default() += item.tokens;
    }
    let mut dropped: Vec<Dropped> =
        sums.into_iter().map(|(source, tokens)| Dropped { source, tokens }).collect();
    dropped.order_by_key(|part| Reverse(part.tokens));
    dropped
}

/// The first of `reads` of each file that a dropped item was about.
fn read_again<'a>(
    dropped: &[&Item],
    reads: impl Iterator<Item = &'a Item>,
    session: &Session,
    history: &History,
) -> Vec<Reread> {
    let files_of = |item: &Item| history.label(item).into_iter().flat_map(Label::files);
    let mut lost_files: Set<&str> = dropped.iter().flat_map(|item| files_of(item)).collect();
    let mut rereads = Vec::new();
    for read in reads {
        // The log does not say how a result divides among several files.
        let tokens = read.tokens.times(1.0 / files_of(read).count().max(1) as f64);
        for file in files_of(read) {
            let was_lost = lost_files.remove(file);
            if was_lost {
                let file = session.facts.relative_path(file).to_owned();
                rereads.push(Reread { file, line: read.line, tokens });
            }
        }
    }
    rereads
}
