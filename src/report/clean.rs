//! The JSON of `clean`.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::schema_version::SchemaVersion;
use super::stats::SessionInfo;
use crate::model::units::{Tokens, Usd};

/// The output of `ctxrot clean --json`. Savings are projections.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Plan"))]
pub struct CleanPlan {
    pub schema_version: SchemaVersion,
    pub session: SessionInfo,
    pub kinds: Vec<CleanKindRow>,
    #[serde(flatten)]
    pub projection: SavingsProjection,
    pub turns_left: Option<u64>,
    pub turns_gained: Option<u64>,
    /// Null if nothing leaves the context.
    pub break_even_turns: Option<u64>,
    /// With `--write`.
    pub copy: Option<CleanedCopy>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

// A kind of content that a clean removes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
#[cfg_attr(test, schemars(rename = "Kind"))]
pub enum CleanKind {
    #[value(alias = "stale-reads")]
    StaleReads,
    #[value(alias = "failed-retries")]
    FailedRetries,
    #[value(alias = "large-outputs")]
    LargeOutputs,
    Images,
    Tangents,
    Progress,
    Snapshots,
    #[value(alias = "tool-metadata")]
    ToolMetadata,
    /// These always go: they can hold the removed text, and they carry the old cost.
    #[value(skip)]
    Requests,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "KindRow"))]
pub struct CleanKindRow {
    pub kind: CleanKind,
    pub count: u64,
    /// What leaves the context, and what leaves the disk.
    pub tokens: Tokens,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Projection"))]
pub struct SavingsProjection {
    pub tokens_removed: Tokens,
    pub bytes_removed: u64,
    /// The removed tokens, times the turns left until the host compacts.
    pub avoided_tokens: Option<Tokens>,
    pub avoided_cost_usd: Option<Usd>,
    /// Paid once, for the context after the first change. Nothing if the cache is cold anyway.
    pub rewrite_cost_usd: Option<Usd>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Copy"))]
pub struct CleanedCopy {
    pub id: String,
    pub path: String,
    pub resume_command: String,
}
