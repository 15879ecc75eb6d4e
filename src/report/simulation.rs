//! What other context policies would have cost.

use serde::Serialize;

use super::period::PeriodTotals;
use super::schema_version::SchemaVersion;
use super::stats::SessionInfo;
use crate::model::units::{Tokens, Usd};

/// The output of `ctxrot simulate --json`. The agent's behaviour is held fixed, and subagents are
/// left as they were.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Simulation {
    pub schema_version: SchemaVersion,
    pub session: SessionInfo,
    #[serde(flatten)]
    pub ranking: PolicyRanking,
    pub warnings: Vec<String>,
}

/// The output of `ctxrot simulate --json` with a filter, which replays many sessions.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PeriodSimulation {
    pub schema_version: SchemaVersion,
    pub period: PeriodTotals,
    #[serde(flatten)]
    pub ranking: PolicyRanking,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PolicyRanking {
    pub cache_in_use: bool,
    pub lower_bound: bool,
    /// The name of the policy that saves most, among those that the user can apply.
    pub best: Option<&'static str>,
    /// Best net saving first.
    pub policies: Vec<PolicyRow>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PolicyRow {
    pub name: &'static str,
    pub description: String,
    /// A flag asked for it.
    pub chosen: bool,
    pub availability: Availability,
    /// All input over the whole session, cached or not.
    pub input_tokens: Tokens,
    pub saved_tokens: i64,
    pub cost_usd: Option<Usd>,
    /// The saved tokens at the session's average price, as if the cache were never disturbed.
    pub naive_saving_usd: Option<Usd>,
    /// With the cache priced in. Negative if the policy costs more.
    pub net_saving_usd: Option<Usd>,
}

/// Whether the user of a session could apply a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Availability {
    /// A setting of the host does it, or the user writes the agent, or has chosen the policy.
    Available,
    /// Only the maker of the agent could do it.
    NeedsOwnAgent,
    /// It would mean clearing before every prompt, so it only shows the most that clearing can save.
    Bound,
}
