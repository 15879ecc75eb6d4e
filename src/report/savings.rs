//! The JSON of `savings`.

use serde::{Deserialize, Serialize};

use super::clean::SavingsProjection;
use super::schema_version::SchemaVersion;
use crate::model::time::Time;
use crate::model::units::Usd;

/// The output of `ctxrot savings --json`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Savings"))]
pub struct SavingsReport {
    pub schema_version: SchemaVersion,
    /// Always true: these are what each clean was expected to save, not what it did.
    pub projected: bool,
    pub cleans: usize,
    /// The cleans that are in no total, since each session counts once.
    pub repeated_cleans: usize,
    #[serde(flatten)]
    pub totals: SavingsProjection,
    /// The avoided cost, less the cost of rewriting caches.
    pub net_saving_usd: Usd,
    pub entries: Vec<SavingsEntry>,
    pub warnings: Vec<String>,
}

// One clean that was written. This is also a line of the savings log.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Entry"))]
pub struct SavingsEntry {
    pub version: u32,
    pub time: Option<Time>,
    pub session_id: String,
    pub copy_id: String,
    #[serde(flatten)]
    pub projection: SavingsProjection,
}
