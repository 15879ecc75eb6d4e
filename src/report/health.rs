//! Noise, and the scores that follow from it.

use serde::{Deserialize, Serialize};

use crate::model::event::LogOnly;
use crate::model::units::Tokens;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Signal {
    pub grade: Option<Grade>,
    /// The part of the context that is not noise.
    pub percent: Option<f64>,
    pub noise_tokens: Option<Tokens>,
    /// Largest first. Each token is in at most one kind.
    pub noise: Vec<Noise>,
    /// Bytes that take up disk, and never context.
    pub log_only: Vec<LogOnlyBytes>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[value(rename_all = "UPPER")]
pub enum Grade {
    A,
    B,
    C,
    D,
    F,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Noise {
    pub kind: NoiseKind,
    pub tokens: Tokens,
    pub count: u64,
    /// The lines of the ten largest items.
    pub lines: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum NoiseKind {
    StaleReads,
    FailedRetries,
    LargeOutputs,
    Images,
    Tangents,
    /// This and the next two are noise only to the classic method.
    Progress,
    Snapshots,
    Sidechains,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LogOnlyBytes {
    pub kind: LogOnly,
    pub bytes: u64,
}

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Entropy {
    /// From 0 to 100.
    pub score: Option<f64>,
    pub level: Option<EntropyLevel>,
    /// The points that each part adds to the score. An unknown part adds none.
    pub parts: EntropyParts,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Parts"))]
pub struct EntropyParts {
    pub noise: Option<f64>,
    pub pressure: Option<f64>,
    pub drift: Option<f64>,
    pub orphans: Option<f64>,
    pub compactions: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, schemars(rename = "Level"))]
pub enum EntropyLevel {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cadence {
    /// From 0 to 100.
    pub score: Option<f64>,
    pub status: Option<CadenceStatus>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, schemars(rename = "Status"))]
pub enum CadenceStatus {
    Clean,
    Due,
    Overdue,
}
