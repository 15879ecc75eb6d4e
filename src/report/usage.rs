//! Tokens and cost over many sessions.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::cache::LikelyCause;
use super::cost::UsageTotals;
use super::deleted_logs::DeletedLogs;
use super::schema_version::SchemaVersion;
use super::window::LimitWindow;
use crate::model::collections::Name;
use crate::model::units::Usd;

/// The output of `ctxrot usage --json`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UsageReport {
    pub schema_version: SchemaVersion,
    pub by: Breakdown,
    /// Dates in order, and other groups costliest first, with remainders last.
    /// By window, these are the 5-hour windows, in order.
    pub rows: Vec<UsageRow>,
    /// By window: the same spending by weekly window. These rows add up to the total too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weekly_rows: Option<Vec<UsageRow>>,
    pub totals: UsageSum,
    pub unpriced_models: Vec<Name>,
    /// With `--waste`, costliest first. A turn can be in more than one category.
    pub waste: Option<Vec<WasteRow>>,
    /// With the `weekly-budget` setting.
    pub budget: Option<Budget>,
    /// Set if the period reaches back past a host's deletion of its logs.
    pub deleted_logs: Option<DeletedLogs>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Breakdown {
    Day,
    Week,
    Month,
    Project,
    Model,
    /// The program that wrote the log
    Agent,
    Session,
    /// How a benchmark graded the run
    Outcome,
    /// The 5-hour and weekly windows of a subscription's limit
    Window,
    /// The git branch at each turn
    Branch,
    /// The client's version at each turn
    Version,
    /// What carrying each tool's calls and results cost
    Tool,
    /// The same for each shell command
    Command,
    /// The same for each file that was read, changed or attached
    File,
    /// The same for each MCP server, with its listing
    Mcp,
    /// The same for each skill, with its listing
    Skill,
    /// The same for what each hook added
    Hook,
    /// The same for each file such as CLAUDE.md or AGENTS.md
    Instructions,
    /// The same for each type of subagent, with its own turns
    Subagent,
    /// The same for each kind of item, such as tool results
    Source,
}

impl Breakdown {
    /// Whether the rows share out each turn's input among what it was sent.
    pub fn is_carried(self) -> bool {
        let is_of_items = matches!(
            self,
            Self::Tool
                | Self::Command
                | Self::File
                | Self::Hook
                | Self::Instructions
                | Self::Source
        );
        is_of_items || self.has_listings()
    }

    /// Whether the rows are named by what is in the logs, and can be very many.
    pub fn is_named(self) -> bool {
        self.is_carried() || matches!(self, Self::Session | Self::Branch | Self::Version)
    }

    /// Whether the rows are things that are offered to the model, and cost even if never used.
    pub fn has_listings(self) -> bool {
        matches!(self, Self::Mcp | Self::Skill | Self::Subagent)
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Row"))]
pub struct UsageRow {
    /// A day, the first day of a week, a month, or a name; or `unknown`.
    pub key: String,
    #[serde(flatten)]
    pub totals: UsageSum,
    /// The row holds what has no name of the kind asked for. Its key is in brackets.
    pub is_remainder: bool,
    /// By session: its title, or else its first prompt or slash command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// By session: its project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// By window, branch, version or carried cost: how many sessions have a part in the row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sessions: Option<u64>,
    /// By MCP server, skill or subagent: the part of the cost that its listing makes up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listing_usd: Option<Usd>,
    /// By window: what the host said of it, and its sessions. The remainder has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<LimitWindow>,
}

impl UsageRow {
    pub fn new(key: String, totals: UsageSum) -> Self {
        Self {
            key,
            totals,
            is_remainder: false,
            title: None,
            project: None,
            sessions: None,
            listing_usd: None,
            window: None,
        }
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Totals"))]
pub struct UsageSum {
    #[serde(flatten)]
    pub usage: UsageTotals,
    pub cost_usd: Option<Usd>,
    /// Something is left out, for one of the reasons that `stats` gives.
    pub lower_bound: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WasteRow {
    pub category: WasteCategory,
    pub cause: String,
    pub count: u64,
    pub cost_usd: Usd,
    /// For cache misses of `unknown` cause: those that have a likely one, costliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub likely_causes: Vec<LikelyWaste>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LikelyWaste {
    pub likely_cause: LikelyCause,
    pub count: u64,
    pub cost_usd: Usd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, schemars(rename = "Category"))]
pub enum WasteCategory {
    CacheMiss,
    Noise,
    Loop,
}
