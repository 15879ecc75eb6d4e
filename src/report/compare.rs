//! Two sets of sessions, side by side.

use serde::Serialize;

use super::deleted_logs::DeletedLogs;
use super::evaluation::Evaluation;
use super::schema_version::SchemaVersion;
use crate::model::collections::Name;
use crate::model::time::Time;
use crate::model::units::Usd;

/// The output of `ctxrot compare --json`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Comparison {
    pub schema_version: SchemaVersion,
    /// The side that is taken as the earlier.
    pub a: ComparedSide,
    /// The side that is taken as the later.
    pub b: ComparedSide,
    pub measures: Vec<Measure>,
    /// Set if each side has a run that a benchmark graded.
    pub evaluation: Option<Evaluation>,
    /// One for each setting of an agent that the logs show to differ between the sides.
    pub replays: Vec<SettingReplay>,
    /// What those changes saved together, from one replay. Each affects what the others save.
    pub combined_saving_usd: Option<Usd>,
    /// A side with fewer sessions than this gives no interval.
    pub least_sessions: usize,
    /// How many turns are in both sides.
    pub shared_turns: u64,
    /// At least a fifth of the turns would have to change agent for the sides to match.
    pub agents_differ: bool,
    /// At least a fifth of the turns would have to change model for the sides to match.
    pub models_differ: bool,
    /// Set if a side reaches back past a host's deletion of its logs.
    pub deleted_logs: Option<DeletedLogs>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ComparedSide {
    /// The session, folder or period, in words.
    pub label: String,
    /// The sessions that have a turn in this side.
    pub sessions: usize,
    /// Subagents' turns included.
    pub turns: u64,
    pub first_turn_at: Option<Time>,
    pub last_turn_at: Option<Time>,
    pub compactions: u64,
    pub cost_usd: Option<Usd>,
    /// Something is left out of the cost, for one of the reasons that `stats` gives.
    pub lower_bound: bool,
    pub unpriced_models: Vec<Name>,
    /// The programs that wrote the logs, the most used first.
    pub agents: Vec<TurnShare>,
    /// The most used first.
    pub models: Vec<TurnShare>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TurnShare {
    pub name: String,
    /// A fraction of the side's turns.
    pub share: f64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Measure {
    pub name: MeasureName,
    pub a: Option<f64>,
    pub b: Option<f64>,
    pub a_lower_bound: bool,
    pub b_lower_bound: bool,
    /// `b / a`. Unknown if either is, or if `a` is zero.
    pub ratio: Option<f64>,
    /// The low end of the ratio's 95% interval. With too few sessions there is none.
    pub low: Option<f64>,
    /// The high end of that interval.
    pub high: Option<f64>,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum MeasureName {
    /// Over the turns that have a price.
    CostPerTurnUsd,
    /// The mean number of tokens that a turn was sent.
    ContextPerTurn,
    /// Unknown if over a tenth of the turns have unfinished output counts.
    OutputPerTurn,
    /// The estimated mean of what the host put in a session's first turn.
    StartupTokens,
    /// Cache reads as a fraction of all input.
    CacheHitRate,
    TurnsPerSession,
    /// Over the sessions that have a price.
    CostPerSessionUsd,
    /// What all the graded runs cost, over those that passed. Given only with an `evaluation`.
    CostPerSolvedTaskUsd,
}

/// How `b` stands to `a`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Lower,
    Higher,
    /// Chance could explain the difference, or there are too few sessions to tell.
    NoClearChange,
}

/// The later sessions of one agent, replayed under the earlier side's value of one setting.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SettingReplay {
    pub setting: Setting,
    /// The program that wrote the logs.
    pub agent: &'static str,
    /// The value in `a`, in words.
    pub earlier: String,
    /// The value in `b`, in words.
    pub later: String,
    /// How many sessions were replayed.
    pub sessions: usize,
    /// Negative if the change cost money, and unknown without a price.
    pub saving_usd: Option<Usd>,
    /// The least saving, under other assumptions about what the logs cannot show.
    pub low_usd: Option<Usd>,
    /// The greatest saving under those assumptions.
    pub high_usd: Option<Usd>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    CompactAt,
    CacheLifetime,
    OutputCap,
    /// Standard, or fast or priority mode.
    Tier,
}
