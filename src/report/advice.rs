//! What to do now, with the price of each option.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::units::{Tokens, Usd};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Advice {
    pub action: Action,
    pub reason: String,
    pub basis: Basis,
    /// Of the advised option, if that is to compact or restart.
    pub saving_usd: Option<Usd>,
    pub break_even_turns: Option<u64>,
    pub horizon_turns: u64,
    /// Continue, compact and restart. Empty if the model has no price.
    pub options: Vec<Choice>,
    pub assumptions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Continue,
    Compact,
    Restart,
    Intervene,
}

/// The rule that decided the action.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    NoTurns,
    Ended,
    Looping,
    JustCompacted,
    NearTrigger,
    PaysBack,
    Noisy,
    Worn,
    Unpriced,
    NotWorthIt,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Choice {
    pub action: Action,
    /// The context that later turns would carry.
    pub context_tokens: Tokens,
    pub once_usd: Usd,
    pub per_turn_usd: Usd,
    /// Over the horizon.
    pub total_usd: Usd,
    /// Against continuing. Negative if it costs more.
    pub saving_usd: Usd,
    /// Null if it never breaks even.
    pub break_even_turns: Option<u64>,
}
