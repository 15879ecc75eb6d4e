//! The lines of the exports that have a schema. The native export has the Python ctxrot's field
//! names.

use serde::Serialize;

use super::agent::Agent;
use super::cache::MissCause;
use crate::model::collections::Name;
use crate::model::event::TerminalState;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};

/// A line of `ctxrot export -f ctxrot`. Content that was left out or not captured is null.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NativeExport<'a> {
    pub ctxrot_version: &'static str,
    pub format_version: u64,
    pub session: NativeSession<'a>,
    pub summary: NativeSummary,
    pub lm_calls: Vec<NativeModelCall<'a>>,
    pub tool_calls: Vec<NativeToolCall<'a>>,
    /// The sizes and order of all that was in the context, from which ctxrot reads the session
    /// back. It has a `version` of its own, and is not meant for other programs.
    pub events: Option<serde_json::Value>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Header"))]
pub struct NativeSession<'a> {
    pub id: &'a str,
    pub started_at: Option<String>,
    pub ended_at: Option<String>,
    pub model: Option<&'a str>,
    /// The agent's or outermost module's name.
    pub mode: &'a str,
    pub terminal_state: Option<TerminalState>,
    pub framework: &'a str,
    pub cwd: Option<&'a str>,
    pub title: Option<&'a str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Summary"))]
pub struct NativeSummary {
    pub total_calls: usize,
    pub total_prompt: Tokens,
    pub total_completion: Tokens,
    pub total_cache_read: Tokens,
    pub cache_hit_pct: f64,
    pub total_cost: Option<Usd>,
    pub total_duration_ms: Option<u64>,
    pub max_prompt_tokens: u64,
    pub lower_bound: bool,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "ModelCall"))]
pub struct NativeModelCall<'a> {
    pub id: String,
    pub seq: u64,
    pub model: &'a str,
    /// Cached tokens included.
    pub prompt_tokens: Tokens,
    pub completion_tokens: Tokens,
    pub cache_read_tokens: Tokens,
    pub cache_write_tokens: Tokens,
    pub cache_write_1h_tokens: Tokens,
    pub cost: Option<Usd>,
    pub started_at: Option<String>,
    pub ended_at: Option<String>,
    pub duration_ms: Option<u64>,
    pub error: Option<&'a str>,
    pub prompt_char_count: Option<usize>,
    pub messages_json: Option<String>,
    /// `messages_json` holds only what was added since the call before.
    pub messages_are_new: bool,
    pub completion: Option<&'a str>,
    pub completion_char_count: Option<usize>,
    pub reasoning: Option<&'a str>,
    /// `action`, `sub_query`, or `unattributed` for what was billed and is no turn.
    pub call_type: Option<&'a str>,
    pub iteration: Option<u64>,
    pub parent_seq: Option<u64>,
    /// The subagent that made it.
    pub agent: Option<&'a str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "ToolCall"))]
pub struct NativeToolCall<'a> {
    pub id: String,
    pub after_seq: u64,
    pub tool_name: &'a str,
    pub started_at: Option<String>,
    pub ended_at: Option<String>,
    pub duration_ms: Option<u64>,
    pub output_tokens_est: Option<u64>,
    pub error: Option<String>,
    pub input_json: Option<String>,
    pub output_text: Option<&'a str>,
    pub output_char_count: Option<u64>,
}

/// A line of `ctxrot export -f turns`. The names are those of `ctxrot tail --json`.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FlatTurn<'a> {
    pub session_id: &'a str,
    pub format: &'static str,
    pub project: Option<&'a str>,
    /// `main`, a subagent's id, or `unattributed` for what was billed and is no turn.
    pub agent: Agent,
    pub turn: u64,
    pub line: u64,
    pub time: Option<Time>,
    pub model: Name,
    pub input_tokens: Tokens,
    pub output_tokens: Tokens,
    pub cache_read_tokens: Tokens,
    pub cache_write_tokens: Tokens,
    pub context_tokens: Tokens,
    pub growth_tokens: Option<i64>,
    pub cost_usd: Option<Usd>,
    pub tools: Vec<Name>,
    pub cache_miss_tokens: Option<Tokens>,
    pub cache_miss_cause: Option<MissCause>,
}
