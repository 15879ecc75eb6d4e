//! What to do now, with the price of each option.

use serde::{Deserialize, Serialize};

use crate::model::units::{Tokens, Usd};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Advice {
    pub action: Action,
    pub reason: String,
    pub basis: Basis,
    /// Set once the log has been still for an hour. The advice then holds if the session is resumed.
    pub idle_seconds: Option<f64>,
    /// Of the advised option, if that is to compact or restart.
    pub saving_usd: Option<Usd>,
    pub break_even_turns: Option<u64>,
    pub horizon_turns: u64,
    /// Continue, compact and restart. Empty if the model has no price.
    pub options: Vec<Choice>,
    pub assumptions: Vec<String>,
}

impl Advice {
    /// The advice as a sentence, such as `COMPACT NOW: pays back at once.`
    pub fn sentence(&self) -> String {
        let is_idle = self.idle_seconds.is_some() && self.basis != Basis::NoTurns;
        let lead = match (self.action, is_idle) {
            _ if self.basis == Basis::Ended => "FINISHED:",
            (Action::Continue, false) => "CONTINUE:",
            (Action::Compact, false) => "COMPACT NOW:",
            (Action::Restart, false) => "RESTART:",
            (Action::Intervene, false) => "INTERVENE:",
            (Action::Continue, true) => "If you resume: just continue;",
            (Action::Compact, true) => "If you resume: compact first;",
            (Action::Restart, true) => "If you resume: restart instead;",
            (Action::Intervene, true) => "If you resume: steer the agent first;",
        };
        format!("{lead} {}.", self.reason)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Continue,
    Compact,
    Restart,
    Intervene,
}

/// The rule that decided the action.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    NoTurns,
    Ended,
    Looping,
    JustCompacted,
    NearTrigger,
    PaysBack,
    /// No longer given: a grade alone is no reason to restart.
    #[expect(dead_code, reason = "the released schema lists it")]
    Noisy,
    Worn,
    Unpriced,
    NotWorthIt,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
