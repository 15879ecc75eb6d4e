//! One flat row for each turn.

use serde::Serialize;

use super::agent::Agent;
use super::cache::Miss;
use crate::model::collections::Name;
use crate::model::id::{Digest, ResponseId};
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};

/// One model response. It holds figures and tool names, and no content.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TurnRow {
    #[serde(skip)]
    pub id: ResponseId,
    /// The id among all sessions' responses.
    #[serde(skip)]
    pub global_id: Digest,
    /// `main`, or a subagent's id.
    pub agent: Agent,
    /// Its place among that agent's turns, from 1.
    pub turn: u64,
    /// In that agent's file, where it has one.
    pub line: u64,
    pub time: Option<Time>,
    pub model: Name,
    pub input_tokens: Tokens,
    pub output_tokens: Tokens,
    pub cache_read_tokens: Tokens,
    pub cache_write_tokens: Tokens,
    pub context_tokens: Tokens,
    /// Since that agent's turn before.
    pub growth_tokens: Option<i64>,
    /// The fraction of the prompt that was read from the cache.
    pub cache_share: f64,
    pub cost_usd: Option<Usd>,
    pub tools: Vec<Name>,
    pub cache_miss: Option<Miss>,
    /// Only in `tail`: the row replaces one that was printed for this turn before its usage was
    /// complete.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub corrected: bool,
    /// The output count was written before the response had finished.
    #[serde(skip)]
    pub has_placeholder_output: bool,
    /// No more of its lines are expected.
    #[serde(skip)]
    pub is_settled: bool,
}
