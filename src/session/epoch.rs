//! Compactions, and the stretches of the main thread between them.

use serde::{Deserialize, Serialize};

use super::turn::Turn;
use crate::model::removal::CompactionTrigger;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};

/// The main thread from one compaction to the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Epoch {
    pub started: Option<Time>,
    pub turns_before: u64,
    pub turns: u64,
    pub first_context: Tokens,
    pub peak: Tokens,
    pub cost: Usd,
}

impl Epoch {
    pub fn add(&mut self, turn: &Turn) {
        if self.turns == 0 {
            self.first_context = turn.context;
        }
        self.turns += 1;
        self.cost += turn.dollars();
        self.peak = self.peak.max(turn.context);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compaction {
    pub line: u64,
    pub trigger: Option<CompactionTrigger>,
    pub before: Option<Tokens>,
    /// The context of the next turn.
    pub after: Option<Tokens>,
    /// The marker's own figure, which leaves out `startup`.
    pub logged_after: Option<Tokens>,
    /// The time since the turn before.
    pub idle_seconds: f64,
    /// The host compacted because the context had reached its point of compaction.
    pub is_for_size: bool,
    /// The turn before is the request that wrote the summary.
    pub is_request_a_turn: bool,
}

/// A large fall in context that a log with compaction markers does not mark.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fall {
    pub line: u64,
    pub before: Tokens,
    pub after: Tokens,
}
