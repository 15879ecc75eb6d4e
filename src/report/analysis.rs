//! Repetition and efficiency, call by call. The keys that the Python ctxrot has keep its values.

use serde::Serialize;

use super::schema_version::SchemaVersion;
use crate::model::collections::Name;
use crate::model::event::TerminalState;
use crate::model::units::Tokens;

/// The output of `ctxrot analyze --json`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Analysis {
    pub schema_version: SchemaVersion,
    pub has_content: bool,
    /// A row for each call whose text was captured. Null if none was.
    pub repetition: Option<Vec<Repetition>>,
    /// A row for each call.
    pub efficiency: Vec<Efficiency>,
    pub summary: AnalysisSummary,
    pub session: AnalysedSession,
    pub threshold: f64,
    /// What the onset repeats of the row before.
    pub evidence: Option<RepeatedCall>,
    /// Rows that repeat an earlier one, and not the one before.
    pub cycles: Vec<RepeatedCall>,
    /// False if the search for some `cumulative_max` ran out of budget, making it a lower bound.
    pub cumulative_max_exact: bool,
    #[serde(skip)]
    pub is_coding_agent: bool,
    /// What could not be read.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Repetition {
    pub seq: u64,
    /// Word triples shared with the row before, over all of the two rows' triples.
    pub ngram_jaccard: f64,
    pub sequence_similarity: f64,
    /// The best `ngram_jaccard` against any earlier row.
    pub cumulative_max: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Efficiency {
    pub seq: u64,
    /// Cached tokens included.
    pub prompt_tokens: Tokens,
    pub completion_tokens: Tokens,
    /// Completion over prompt tokens, or 0 for a call that was not measured.
    pub efficiency_ratio: f64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Summary"))]
pub struct AnalysisSummary {
    pub repetition_detected: bool,
    /// The `seq` of the first row whose `ngram_jaccard` is over the threshold.
    pub onset_iteration: Option<u64>,
    pub max_repetition: f64,
    pub terminal_state: Option<TerminalState>,
    /// Absent with fewer than two calls, as in the Python ctxrot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial_efficiency: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_efficiency: Option<f64>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AnalysedSession {
    pub id: String,
    pub started_at: Option<String>,
    pub ended_at: Option<String>,
    pub model: Option<Name>,
    /// The agent's or outermost module's name, in lower case.
    pub mode: Option<Name>,
    pub terminal_state: Option<TerminalState>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Echo"))]
pub struct RepeatedCall {
    pub seq: u64,
    pub line: u64,
    pub repeats_seq: u64,
    /// How many rows back that is.
    pub period: usize,
    pub ngram_jaccard: f64,
    pub passage: String,
}
