//! Subagents' turns, from the session's own file and from files beside it.
//!
//! Those files grow in any order, so nothing here may depend on which copy of a turn came first.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::turn::Turn;
use crate::model::event::{COMPACTION_AGENT, Parent, Record};
use crate::model::id::Digest;
use crate::model::units::{Map, Name, Set};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SideTurn {
    pub agent: Name,
    /// It has been seen only as a copy in the parent's log.
    pub is_echo: bool,
    pub turn: Turn,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Subagents {
    turns: Map<Digest, SideTurn>,
    /// What each subagent was asked to do, by its parent's account and by its own.
    pub spawned: Map<Name, Box<str>>,
    pub labels: Map<Name, Box<str>>,
    /// Those that have handed their answer back, and were not just launched.
    pub reported: Set<Name>,
    /// Subagents that reported without giving an id.
    pub unnamed_spawns: u64,
    /// The number of the unnamed subagent that each record belongs to.
    chains: Map<Digest, u32>,
    chain_count: u32,
}

impl Subagents {
    /// Names a subagent that has no id after the root of its parent chain.
    pub fn name_by_chain(&mut self, record: &Record) -> Name {
        let number = match record.parent {
            Parent::Is(parent) => self.chains.get(&parent).copied(),
            Parent::Root => None,
            Parent::Unchained => Some(self.chain_count.max(1)),
        };
        let number = number.unwrap_or(self.chain_count + 1);
        self.chain_count = self.chain_count.max(number);
        self.chains.extend(record.id.map(|id| (id, number)));
        compact_str::format_compact!("sidechain-{number}")
    }

    pub fn add(&mut self, new: SideTurn, supersedes: bool) {
        let Some(known) = self.turns.get_mut(&new.turn.id) else {
            self.turns.insert(new.turn.id, new);
            return;
        };
        let standing = |side: &SideTurn| (side.is_echo, side.agent.clone(), side.turn.line);
        let other =
            if standing(&new) < standing(known) { std::mem::replace(known, new) } else { new };
        known.turn.merge(other.turn, supersedes);
    }

    /// Each subagent's turns in order, without those that the main thread has too.
    pub fn turns(&self, on_main_thread: impl Fn(Digest) -> bool) -> Vec<&SideTurn> {
        let mut turns: Vec<_> =
            self.turns.values().filter(|side| !on_main_thread(side.turn.id)).collect();
        turns.sort_unstable_by_key(|side| {
            (&side.agent, Reverse(side.is_echo), side.turn.line, side.turn.time, side.turn.id)
        });
        turns
    }
}

/// Whether the subagent is the request that wrote a compaction's summary.
pub fn is_compaction(agent: &str) -> bool {
    agent.starts_with(COMPACTION_AGENT)
}
