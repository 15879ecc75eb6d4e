//! Subagents' turns, from the session's own file and from files beside it.
//!
//! Those files grow in any order, so nothing here may depend on which copy of a turn came first.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use serde::{Deserialize, Serialize};

use super::turn::Turn;
use crate::model::collections::{Map, Name, Set};
use crate::model::event::{Parent, Record};
use crate::model::id::{RecordId, ResponseId};
use crate::model::order::Order;
use crate::model::thread::Thread;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Subagents {
    turns: Map<ResponseId, Turn>,
    /// What each subagent was asked to do, by its parent's account.
    pub spawned: Map<Name, Box<str>>,
    /// What each subagent was asked to do, by its own account.
    pub labels: Map<Name, Box<str>>,
    /// Subagents that have handed their answer back, and were not just launched.
    pub reported: Set<Name>,
    /// Subagents that reported without giving an id.
    pub unnamed_spawns: u64,
    /// For each record of a subagent without an id, that subagent's number.
    chains: Map<RecordId, u32>,
    chain_count: u32,
}

impl Subagents {
    /// Names a subagent that has no id. Records of one parent chain get one name.
    pub fn name_by_chain(&mut self, record: &Record) -> Name {
        let known = match record.parent {
            Parent::Is(parent) => self.chains.get(&parent).copied(),
            Parent::Root => None,
            Parent::Unchained => Some(self.chain_count.max(1)),
        };
        let number = known.unwrap_or(self.chain_count + 1);
        self.chain_count = self.chain_count.max(number);
        if let Some(id) = record.id {
            self.chains.insert(id, number);
        }
        compact_str::format_compact!("sidechain-{number}")
    }

    /// Adds one line of a turn. Of several lines, the turn takes its place from the first in the
    /// subagent's own file, and its usage from the fullest.
    pub fn add(&mut self, mut update: Turn, supersedes: bool) {
        match self.turns.entry(update.id) {
            Entry::Vacant(entry) => {
                entry.insert(update);
            }
            Entry::Occupied(entry) => {
                let known = entry.into_mut();
                if precedence(&update) < precedence(known) {
                    std::mem::swap(known, &mut update);
                }
                known.merge(update, supersedes);
            }
        }
    }

    pub fn has_turn(&self, id: ResponseId) -> bool {
        self.turns.contains_key(&id)
    }

    /// Each subagent's turns in order, without those in `on_main_thread`.
    pub fn turns(&self, on_main_thread: &Set<ResponseId>) -> Vec<&Turn> {
        let mut turns: Vec<&Turn> =
            self.turns.values().filter(|turn| !on_main_thread.contains(&turn.id)).collect();
        turns.order_by_key(|turn| {
            (&turn.thread, Reverse(turn.is_copy), turn.line, turn.time, turn.id)
        });
        turns
    }
}

fn precedence(turn: &Turn) -> (bool, &Thread, u64) {
    (turn.is_copy, &turn.thread, turn.line)
}

/// Splits the result of [`Subagents::turns`] into one run for each subagent.
pub fn by_subagent<'a, 't>(turns: &'a [&'t Turn]) -> impl Iterator<Item = &'a [&'t Turn]> {
    turns.chunk_by(|a, b| a.thread == b.thread)
}
