//! What cache misses, noise and loops have cost over a whole session.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::item_cost::ItemCosts;
use super::noise;
use super::profile::Profile;
use crate::model::figures;
use crate::model::id::Digest;
use crate::model::time::Time;
use crate::model::units::Usd;
use crate::report::cache::LikelyCause;
use crate::report::usage::WasteCategory;
use crate::session::history::{History, ItemSpan};
use crate::session::item::{Item, LeaveReason};

/// One miss, loop or noisy item that cost something.
#[derive(Serialize, Deserialize)]
pub struct Waste {
    /// The same in a fork's copy.
    pub id: Digest,
    pub time: Option<Time>,
    pub category: WasteCategory,
    pub cause: String,
    pub likely_cause: Option<LikelyCause>,
    pub cost: Usd,
}

/// Waste that is not yet tied to its turn.
struct WasteAtTurn {
    turn: u64,
    /// Tells this from other waste of the same turn and cause.
    subject: Digest,
    category: WasteCategory,
    cause: String,
    likely_cause: Option<LikelyCause>,
    cost: Option<Usd>,
}

pub fn waste(profile: &Profile, history: &History) -> Vec<Waste> {
    let session = &profile.session;
    let mut found = noise_waste(profile, history);
    for miss in profile.cache.misses() {
        found.push(WasteAtTurn {
            turn: miss.turn,
            subject: Digest::default(),
            category: WasteCategory::CacheMiss,
            cause: miss.cause.to_string(),
            likely_cause: miss.likely_cause,
            cost: miss.cost_usd,
        });
    }
    for repeated in profile.loops.report(session) {
        found.push(WasteAtTurn {
            turn: repeated.turn.max(1),
            subject: Digest::default(),
            category: WasteCategory::Loop,
            cause: figures::json_name(repeated.kind),
            likely_cause: None,
            cost: repeated.cost_usd,
        });
    }

    let mut all = Vec::new();
    for WasteAtTurn { turn, subject, category, cause, likely_cause, cost } in found {
        if let Some(turn) = history.turn(turn)
            && let Some(cost) = cost
            && cost > Usd::ZERO
        {
            let id = session.global_id(turn).and(&cause).and_digest(subject);
            all.push(Waste { id, time: turn.time, category, cause, likely_cause, cost });
        }
    }
    all
}

/// What each noisy item cost to carry after it became noise. Each context is judged as it last
/// stood: before a compaction, or now.
fn noise_waste(profile: &Profile, history: &History) -> Vec<WasteAtTurn> {
    let session = &profile.session;
    let costs = ItemCosts::new(history, &session.context);
    let mut by_last_turn = BTreeMap::<u64, Vec<&ItemSpan<'_>>>::new();
    for span in &costs.spans {
        if span.item.leaving == Some(LeaveReason::Compacted) || span.last_turn == session.turns() {
            by_last_turn.entry(span.last_turn).or_default().push(span);
        }
    }
    let mut found = Vec::new();
    for (last_turn, spans) in by_last_turn {
        let items: Vec<&Item> = spans.iter().map(|span| span.item).collect();
        let kinds = noise::classify_since(&items, last_turn, &profile.drift);
        for (span, noise) in spans.into_iter().zip(kinds) {
            let Some(noise) = noise else { continue };
            let item = span.item;
            let subject = item.tool_call().map_or(Digest(item.bytes.into()), |call| call.0);
            found.push(WasteAtTurn {
                turn: noise.turn + 1,
                subject: subject.and(item.source.name()),
                category: WasteCategory::Noise,
                cause: figures::json_name(noise.kind),
                likely_cause: None,
                cost: Some(costs.cost(span, last_turn) - costs.cost(span, noise.turn)),
            });
        }
    }
    found
}
