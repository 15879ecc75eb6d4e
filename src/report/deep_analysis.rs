//! The JSON of `deep-analyze`.

use serde::Serialize;

use super::cost::UsageTotals;
use super::schema_version::SchemaVersion;
use crate::model::units::Usd;

/// The output of `ctxrot deep-analyze --json`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DeepAnalysis {
    pub schema_version: SchemaVersion,
    /// Markdown.
    pub report: String,
    /// The model's replies before its report.
    pub trajectory: Vec<AnalysisStep>,
    pub session_id: String,
    /// Those of the seven sections that the report has no heading for.
    pub missing_sections: Vec<&'static str>,
    pub written_by: ReportAuthor,
    pub stop_reason: AnalysisStopReason,
    /// What the server did, if that is why it stopped.
    pub error: Option<String>,
    /// Of the analysis itself, over both models. A turn is a request that was answered.
    pub usage: UsageTotals,
    /// The server left some reply's usage out, so it was estimated from the text.
    pub usage_estimated: bool,
    pub llm_query_calls: u32,
    /// At list prices. Null if a model that was called has no price.
    pub cost_usd: Option<Usd>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Step"))]
pub struct AnalysisStep {
    /// From 1.
    pub iteration: u32,
    /// All that the model said.
    pub reply: String,
    /// The script in it. Null if the reply was empty.
    pub code: Option<String>,
    /// What the model was told in return. Null for a last script, which came too late to run.
    pub output: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, schemars(rename = "Author"))]
pub enum ReportAuthor {
    Model,
    /// The model gave no report, so ctxrot wrote one from the computed metrics.
    Metrics,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, schemars(rename = "StopReason"))]
pub enum AnalysisStopReason {
    Finished,
    MaxIters,
    MaxCalls,
    MaxCost,
    ServerError,
    ReasoningOnly,
}
