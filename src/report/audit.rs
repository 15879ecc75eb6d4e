//! What to change, and what that would have saved.

use serde::Serialize;

use super::deleted_logs::DeletedLogs;
use super::period::PeriodTotals;
use super::schema_version::SchemaVersion;
use crate::model::units::{Tokens, Usd};

/// The output of `ctxrot audit --json`. Each saving is over the period, at list prices, and against
/// what the host does with its settings as they are now.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Audit {
    pub schema_version: SchemaVersion,
    pub period: PeriodTotals,
    pub verdict: AuditVerdict,
    /// Largest saving first. Each is for one host's setting, so an `id` can come more than once.
    pub findings: Vec<Finding>,
    /// From one replay with all the findings applied. Savings overlap, so this is not their sum.
    pub combined_saving_usd: Usd,
    pub combined_low_usd: Usd,
    pub combined_high_usd: Usd,
    /// The host that `compaction_sweep` is for: the one on which compacting earlier saves most.
    pub compaction_sweep_host: Option<&'static str>,
    /// Lowest point first, up to where the host compacts now.
    pub compaction_sweep: Vec<SweepPoint>,
    /// Set if the period reaches back to a time whose logs their host has deleted.
    pub deleted_logs: Option<DeletedLogs>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum AuditVerdict {
    ChangesFound,
    NothingWorthChanging,
    TooLittleData,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    pub id: FindingId,
    pub title: String,
    pub saving_usd: Usd,
    /// The least and the most that the change saves, under cautious and hopeful assumptions.
    pub low_usd: Usd,
    pub high_usd: Usd,
    /// What it saves once the findings before it are applied. These add up to the combined saving,
    /// which leaves out a finding that would add a loss.
    pub added_saving_usd: Usd,
    pub fix: Fix,
    /// What the change costs in return.
    pub tradeoff: String,
    /// For `compact_earlier`: the recommended point.
    pub compact_at: Option<Tokens>,
    /// The commands, files, skills or servers that the finding is about, costliest first.
    pub subjects: Vec<Subject>,
    /// How many sessions the change would have made cheaper.
    pub sessions: usize,
    /// The ten of those sessions that it saves most in.
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FindingId {
    CompactEarlier,
    CacheLifetime,
    ColdReturn,
    LargeOutput,
    Startup,
    RepeatReads,
    PremiumTier,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Fix {
    /// The agent's format, or `any` for a habit that concerns several.
    pub host: &'static str,
    /// The settings file, which may not exist yet. Null for a habit.
    pub file: Option<String>,
    /// The habit, or the text to paste: members of a JSON file's top-level object, or lines of TOML.
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Subject {
    pub kind: SubjectKind,
    pub name: String,
    /// What it cost to carry. For a command or a tool, that is the cost of its results over the cap.
    pub cost_usd: Usd,
    pub sessions: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SubjectKind {
    Command,
    Tool,
    File,
    Skill,
    McpServer,
    Subagent,
    /// An instruction file. Its cost is shown, and is no part of the saving.
    Instructions,
}

/// A place that `ctxrot show` takes.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Evidence {
    pub session_id: String,
    pub path: String,
    pub line: u64,
    pub saving_usd: Usd,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SweepPoint {
    pub compact_at: Tokens,
    pub saving_usd: Usd,
    /// The least saving, as when the agent fetches twice as much again after each compaction.
    pub low_usd: Usd,
    /// How many compactions the point adds.
    pub compactions: i64,
}
