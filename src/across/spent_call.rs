//! One billed call among those of many sessions.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::dedup::Copied;
use crate::model::collections::Name;
use crate::model::time::Time;
use crate::model::units::Tokens;
use crate::model::usage::{Cost, Usage};

/// A billed call that no longer depends on its session.
#[derive(Clone, Serialize, Deserialize)]
pub struct SpentCall {
    /// How many calls this stands for. Only `summed_spending.rs` gives more than one.
    pub count: u32,
    pub time: Option<Time>,
    pub model: Name,
    pub usage: Usage,
    pub cost: Option<Cost>,
    pub is_turn: bool,
    /// All that the call's turn was sent.
    pub context: Tokens,
    pub has_unfinished_output: bool,
    /// The call's own count is unfinished, or its session made calls that are in no log.
    pub is_lower_bound: bool,
    /// How many subagent turns the call's session has. A copy of a session lacks its subagents'
    /// files, and so is the worse judge of `is_lower_bound`.
    pub(super) subagent_turns: u32,
}

impl SpentCall {
    /// Makes this stand for `other` too, which has a price only if this has.
    pub(super) fn absorb(&mut self, other: &Self) {
        self.count += other.count;
        self.time = self.time.max(other.time);
        self.usage += other.usage;
        self.context += other.context;
        if let Some(cost) = &mut self.cost {
            *cost += other.cost.unwrap_or_default();
        }
    }
}

impl Copied for SpentCall {
    fn is_fuller_than(&self, other: &Self) -> bool {
        let fullness = |call: &Self| {
            let dollars = call.cost.unwrap_or_default().total();
            (
                call.usage.total(),
                dollars,
                call.time.is_some(),
                Reverse(call.time),
                call.subagent_turns,
                call.is_lower_bound,
            )
        };
        fullness(self) > fullness(other)
    }
}
