//! Tokens and cost by bucket, model and agent.

use serde::Serialize;

use super::agent::Agent;
use crate::model::collections::Name;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};
use crate::model::usage::{Cost, Tally};

/// Four disjoint buckets of tokens.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UsageTotals {
    pub turns: u64,
    pub input_tokens: Tokens,
    pub output_tokens: Tokens,
    pub cache_read_tokens: Tokens,
    pub cache_write_tokens: Tokens,
}

/// Cost at list prices, subagents included.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CostReport {
    /// Null when no call has a price.
    pub total_usd: Option<Usd>,
    pub per_turn_usd: Option<Usd>,
    pub per_hour_usd: Option<Usd>,
    /// An estimate of what the main thread would have saved by compacting at 140,000 tokens, by
    /// starting afresh after long breaks, by the cheaper cache lifetime and on the standard tier.
    pub avoidable_usd: Option<Usd>,
    pub by_bucket: Option<Cost>,
    /// Costliest first.
    pub by_model: Vec<ModelCost>,
    /// The main thread, as `main`; each subagent, costliest first; and `unattributed` for calls
    /// that were billed and are not turns.
    pub by_agent: Vec<AgentCost>,
    pub unpriced_models: Vec<Name>,
    pub lower_bound: bool,
    pub lower_bound_reasons: Vec<Shortfall>,
    /// The host's own total, where the log has one.
    pub host_reported_usd: Option<Usd>,
    /// Turns have followed the host's total.
    pub host_reported_stale: bool,
    /// The `cost-alert` setting, if the total has reached it.
    pub alert_usd: Option<Usd>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ModelCost {
    pub model: Name,
    #[serde(flatten)]
    pub usage: UsageTotals,
    pub cost_usd: Option<Usd>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AgentCost {
    pub agent: Agent,
    /// What it was asked to do.
    pub label: Option<String>,
    pub model: Option<Name>,
    #[serde(flatten)]
    pub usage: UsageTotals,
    pub context_tokens: Option<Tokens>,
    pub cost_usd: Option<Usd>,
    pub last_turn_at: Option<Time>,
    /// It has given its answer.
    pub finished: bool,
    /// Its own transcript is missing, so these figures are of what its parent's log copied from it.
    pub partial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Shortfall {
    pub reason: ShortfallReason,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ShortfallReason {
    UnpricedModels,
    /// Calls in fast mode or the priority tier were given their model's standard rates.
    UnpricedFastMode,
    MissingSubagents,
    PlaceholderOutput,
    UnloggedCompactions,
    /// Responses with no usable counts, and damaged lines that may have held a response.
    UnreadableCounts,
    /// This is an export of a log that left something out.
    IncompleteOriginal,
    /// The host made requests of its own that it did not log, such as for a title.
    UnloggedRequests,
}

impl From<&Tally> for UsageTotals {
    fn from(tally: &Tally) -> Self {
        Self {
            turns: tally.turns,
            input_tokens: tally.usage.input,
            output_tokens: tally.usage.output,
            cache_read_tokens: tally.usage.cache_read,
            cache_write_tokens: tally.usage.cache_write,
        }
    }
}

impl CostReport {
    /// The rows of `by_agent` that are subagents.
    pub fn subagents(&self) -> impl Iterator<Item = &AgentCost> {
        self.by_agent.iter().filter(|row| matches!(row.agent, Agent::Subagent(_)))
    }
}
