//! The result. Every name here is part of the JSON interface.

use schemars::JsonSchema;
use serde::Serialize;

use crate::metric::cost::UsageTotals;
use crate::model::units::Usd;
use crate::report::SchemaVersion;

/// The output of `ctxrot deep-analyze --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct DeepAnalysis {
    pub schema_version: SchemaVersion,
    /// Markdown.
    pub report: String,
    /// The model's replies before its report.
    pub trajectory: Vec<Step>,
    pub session_id: String,
    /// Those of the seven sections that the report has no heading for.
    pub missing_sections: Vec<&'static str>,
    pub written_by: Author,
    pub stop_reason: StopReason,
    /// What the server did, if that is why it stopped.
    pub error: Option<String>,
    /// Of the analysis itself, over both models. A turn is a request that was answered.
    pub usage: UsageTotals,
    /// The server left some reply's usage out, so it was estimated from the text.
    pub usage_estimated: bool,
    pub llm_query_calls: u32,
    /// At list prices. Null if a model that was called has no price.
    pub cost_usd: Option<Usd>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Step {
    /// From 1.
    pub iteration: u32,
    /// All that the model said.
    pub reply: String,
    /// The script in it. Null if the reply was empty.
    pub code: Option<String>,
    /// What the model was told in return. Null for a last script, which came too late to run.
    pub output: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Model,
    /// The model gave no report, so ctxrot wrote one from the computed metrics.
    Metrics,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Finished,
    MaxIters,
    MaxCalls,
    MaxCost,
    ServerError,
}

impl StopReason {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Finished => "the model finished",
            Self::MaxIters => "--max-iters was reached",
            Self::MaxCalls => "--max-calls was reached",
            Self::MaxCost => "--max-cost left no room for more",
            Self::ServerError => "the server failed",
        }
    }
}
