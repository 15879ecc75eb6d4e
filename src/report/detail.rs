//! What the dashboard and the HTML page show of one session.

use serde::Serialize;

use super::explain::Explanation;
use super::stats::Stats;
use crate::model::collections::Name;
use crate::model::response::CallType;
use crate::model::thread::Thread;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};

pub struct SessionDetail {
    pub stats: Stats,
    pub context_by_turn: Vec<ContextAtTurn>,
    /// All items in context by size, and all items ever by cost. Both are grouped by tool. The HTML
    /// page asks for only the costliest.
    pub by_size: Explanation,
    pub by_cost: Explanation,
    /// Empty unless the reader kept its text.
    pub calls: Vec<CallRow>,
    /// By id. Those that the log does not name are only counted, in `stats`.
    pub missing_subagents: Vec<MissingSubagent>,
}

/// A subagent that was started, and of which no log has a turn.
pub struct MissingSubagent {
    pub id: Name,
    /// What it was asked to do. Empty if the log does not say.
    pub task: String,
}

impl SessionDetail {
    /// The main thread's first turn at or after `line`.
    pub fn turn_from_line(&self, line: u64) -> Option<&ContextAtTurn> {
        let turns = &self.context_by_turn;
        turns.get(turns.partition_point(|turn| turn.line < line))
    }
}

/// One model call, on any thread.
#[derive(Clone, Debug)]
pub struct CallRow {
    pub seq: u64,
    pub line: u64,
    /// The line that findings about the call name. Without usage, it is `line`.
    pub usage_line: u64,
    /// The call's place among the main thread's turns, from 1, or 0 if it is none of them.
    pub turn: u64,
    pub thread: Thread,
    /// An index into the same list.
    pub parent: Option<usize>,
    pub call_type: Option<CallType>,
    pub iteration: Option<u64>,
    pub model: Name,
    pub failed: bool,
    pub context: Tokens,
    pub growth: Option<i64>,
    pub output: Tokens,
    pub cache_share: f64,
    pub cost: Option<Usd>,
    pub tools: Vec<Name>,
    pub efficiency: f64,
    pub repetition: Option<f64>,
}

/// What the page's curves show of one call on the main thread. The fields are those of a [`CallRow`].
pub struct CallScores {
    pub seq: u64,
    pub turn: u64,
    /// `None` for a call whose usage was not logged.
    pub efficiency: Option<f64>,
    pub repetition: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ContextAtTurn {
    pub turn: u64,
    pub line: u64,
    pub time: Option<Time>,
    pub tokens: Tokens,
    pub layers: [Tokens; LAYERS.len()],
    pub output: Tokens,
    pub cost_usd: Option<Usd>,
    /// The main thread's cost up to and including this turn.
    pub cost_so_far_usd: Usd,
}

#[derive(Debug, Default, Serialize)]
pub struct Flame {
    pub name: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_file: bool,
    /// The chart layer that all of it belongs to, for its colour.
    pub layer: Option<usize>,
    pub cost_usd: Usd,
    pub tokens: Tokens,
    /// Costliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Flame>,
}

/// The text of one call, under headings.
pub type CallSections = Vec<(String, String)>;

/// Sources, merged into as many layers as a chart can tell apart. Bottom first.
pub const LAYERS: [&str; 6] = [
    "startup",
    "prompts, notices",
    "replies, thinking",
    "tool calls",
    "tool results",
    "not in the log",
];
