//! Calls and replies that the agent kept repeating.

use serde::{Deserialize, Serialize};

use crate::model::collections::Name;
use crate::model::units::Usd;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Loop {
    /// The first of the repeated calls, and the last.
    pub line: u64,
    pub last_line: u64,
    /// The turn of the first, and of the last.
    pub turn: u64,
    pub last_turn: u64,
    pub kind: LoopKind,
    /// Null for a loop in the model's own text.
    pub tool: Option<Name>,
    pub target: String,
    /// The turns in which it happened.
    pub repeats: u64,
    /// The cost of those turns.
    pub cost_usd: Option<Usd>,
    pub in_progress: bool,
}

impl Loop {
    /// Whether this is none of the `known` loops, however far those had got. Its place in a list
    /// does not tell, as a loop in the tools takes the place of one in the text.
    pub fn is_new_since(&self, known: &[Self]) -> bool {
        !known.iter().any(|other| {
            other.turn == self.turn
                && other.line == self.line
                && other.kind == self.kind
                && other.target == self.target
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[expect(clippy::enum_variant_names, reason = "these are the names in JSON")]
pub enum LoopKind {
    SameError,
    SameResult,
    SameText,
}
