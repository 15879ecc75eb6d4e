//! Tokens and cost over many sessions.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Serialize;

use super::budget::Budget;
use super::cost::UsageTotals;
use super::schema_version::SchemaVersion;
use crate::model::collections::Name;
use crate::model::units::Usd;

/// The output of `ctxrot usage --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct UsageReport {
    pub schema_version: SchemaVersion,
    pub by: Breakdown,
    /// Dates in order, and other groups costliest first.
    pub rows: Vec<UsageRow>,
    pub totals: UsageSum,
    pub unpriced_models: Vec<Name>,
    /// With `--waste`, costliest first. A turn can be in more than one category.
    pub waste: Option<Vec<WasteRow>>,
    /// With the `weekly-budget` setting.
    pub budget: Option<Budget>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Breakdown {
    Day,
    Week,
    Month,
    Project,
    Model,
    /// The program that wrote the log
    Agent,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Row")]
pub struct UsageRow {
    /// A day, the first day of a week, a month, or a name; or `unknown`.
    pub key: String,
    #[serde(flatten)]
    pub totals: UsageSum,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Totals")]
pub struct UsageSum {
    #[serde(flatten)]
    pub usage: UsageTotals,
    pub cost_usd: Option<Usd>,
    /// Something is left out, for one of the reasons that `stats` gives.
    pub lower_bound: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WasteRow {
    pub category: WasteCategory,
    pub cause: String,
    pub count: u64,
    pub cost_usd: Usd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Category")]
pub enum WasteCategory {
    CacheMiss,
    Noise,
    Loop,
}
