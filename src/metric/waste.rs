//! What cache misses, noise and loops have cost over a whole session.

use schemars::JsonSchema;
use serde::Serialize;

use super::cache::Cache;
use super::drift::Drift;
use super::ledger::Ledger;
use super::loops::Loops;
use super::noise;
use super::timeline::{Life, Timeline};
use crate::model::figures::json_name;
use crate::model::id::Digest;
use crate::model::units::{Map, Time, Usd};
use crate::session::Session;
use crate::session::item::Exit;
use crate::session::turn::Turn;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    CacheMiss,
    Noise,
    Loop,
}

pub struct Waste {
    /// The same in a fork's copy.
    pub id: Digest,
    pub time: Option<Time>,
    pub category: Category,
    pub cause: String,
    pub cost: Usd,
}

pub fn waste(
    session: &Session,
    timeline: &Timeline,
    cache: &Cache,
    loops: &Loops,
    drift: &Drift,
) -> Vec<Waste> {
    let mut found = Vec::new();
    let mut add =
        |turn: Option<&Turn>, detail: Digest, category, cause: String, cost: Option<Usd>| {
            let Some((turn, cost)) = turn.zip(cost.filter(|cost| *cost > Usd::ZERO)) else {
                return;
            };
            let id = session.global_id(turn.id).and(&cause).and_number(detail.0);
            found.push(Waste { id, time: turn.time, category, cause, cost });
        };
    let turn_after = |turns: u64| timeline.turns.get(turns as usize).map(|entry| &entry.turn);
    for miss in cache.misses() {
        add(
            turn_after(miss.turn - 1),
            Digest::default(),
            Category::CacheMiss,
            miss.cause.to_string(),
            miss.cost_usd,
        );
    }
    for found in loops.report(session) {
        add(
            turn_after(found.turn.saturating_sub(1)),
            Digest::default(),
            Category::Loop,
            json_name(found.kind),
            found.cost_usd,
        );
    }

    // Each context is judged as it last stood: before a compaction, or now.
    let ledger = Ledger::new(timeline, &session.context);
    let mut contexts = Map::<u64, Vec<&Life<'_>>>::default();
    for life in ledger.lives.iter().filter(|life| {
        life.item.leaving == Some(Exit::Compacted) || life.last_turn == session.turns()
    }) {
        contexts.entry(life.last_turn).or_default().push(life);
    }
    for (turns, lives) in contexts {
        let items: Vec<_> = lives.iter().map(|life| life.item).collect();
        for (life, noise) in lives.iter().zip(noise::classify_since(&items, turns, drift)) {
            let Some((kind, since)) = noise else { continue };
            let item = life
                .item
                .tool
                .map_or(Digest(life.item.bytes.into()), |tool| tool.call)
                .and(life.item.source.name());
            add(
                turn_after(since),
                item,
                Category::Noise,
                json_name(kind),
                Some(ledger.cost(life, turns) - ledger.cost(life, since)),
            );
        }
    }
    found
}
