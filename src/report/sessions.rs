//! One row for each session.

use serde::Serialize;

use super::advice::Action;
use super::evaluation::Outcome;
use super::health::Grade;
use super::schema_version::SchemaVersion;
use crate::model::collections::Name;
use crate::model::event::TerminalState;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};

/// The output of `ctxrot sessions --json`.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SessionList {
    pub schema_version: SchemaVersion,
    pub sessions: Vec<SessionRow>,
    /// How many logs could not be read, and may hold a session that belongs in the list.
    pub unread_logs: usize,
    /// The matching sessions may have cost more than their rows add up to.
    pub lower_bound: bool,
    pub warnings: Vec<String>,
}

/// The figures are those of `stats`, so a fork's row includes what it copied.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SessionRow {
    pub id: String,
    /// The log's format.
    pub agent: &'static str,
    pub path: String,
    pub project: Option<String>,
    pub title: Option<String>,
    pub model: Option<Name>,
    pub started_at: Option<Time>,
    pub last_activity: Option<Time>,
    pub terminal_state: Option<TerminalState>,
    /// The benchmark task that the session is a run of.
    pub task: Option<String>,
    /// How the benchmark graded the run.
    pub outcome: Option<Outcome>,
    /// The verifier's reward, of which 1 is a pass.
    pub reward: Option<f64>,
    /// The run ended in mid-work: the agent was stopped, or its trajectory breaks off.
    pub unfinished: bool,
    pub active: bool,
    pub looping: bool,
    pub turns: u64,
    pub context_tokens: Option<Tokens>,
    pub grade: Option<Grade>,
    pub advice: Action,
    pub cost_usd: Option<Usd>,
    /// The part of the cost that other settings would have saved, as in `stats`.
    pub avoidable_usd: Option<Usd>,
    pub lower_bound: bool,
    /// Why a file that grades the run could not be read. The list has these among its warnings.
    #[serde(skip)]
    pub problems: Vec<String>,
}
