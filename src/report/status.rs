//! The few figures that a status line shows.

use serde::Serialize;

use super::advice::Action;
use super::health::Grade;
use super::schema_version::SchemaVersion;
use crate::model::collections::Name;
use crate::model::units::{Tokens, Usd};

/// The output of `ctxrot statusline --format json`. With no session, every figure is null.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Status {
    pub schema_version: SchemaVersion,
    pub session_id: Option<String>,
    /// The log has not been read to its end yet. Cost is then a lower bound, and the figures that
    /// describe the present are null.
    pub partial: bool,
    /// The model in use: the one that the host names, or else that of the last turn.
    pub model: Option<Name>,
    pub turns: Option<u64>,
    pub context_tokens: Option<Tokens>,
    /// Of `window_tokens`.
    pub context_percent: Option<f64>,
    /// `context_tokens` is an estimate, as no turn has followed the last compaction.
    pub provisional: bool,
    pub window_tokens: Option<Tokens>,
    pub turns_left: Option<u64>,
    pub cost_usd: Option<Usd>,
    pub cost_per_hour_usd: Option<Usd>,
    pub lower_bound: bool,
    pub cost_alert_reached: bool,
    pub grade: Option<Grade>,
    pub entropy: Option<f64>,
    pub drift_ratio: Option<f64>,
    pub advice: Option<Action>,
    pub saving_usd: Option<Usd>,
    /// Set in the last fifth of a warm cache's lifetime.
    pub cache_expires_in_seconds: Option<f64>,
    /// What the next turn costs extra once the cache has expired.
    pub cache_expiry_cost_usd: Option<Usd>,
    pub damaged_lines: u64,
    /// The part of `window_tokens` that the host will use.
    pub usable_window_tokens: Option<Tokens>,
    /// `context_tokens` as a percentage of that, as the segment shows it.
    pub usable_percent: Option<f64>,
    pub compact_at: Option<Tokens>,
    /// What is left until `compact_at`, as a percentage of it.
    pub until_compact_percent: Option<f64>,
    /// The cache has expired, and the session has not ended.
    pub cache_cold: bool,
    /// The `weekly-budget` setting.
    pub weekly_budget_usd: Option<Usd>,
    /// What all sessions have cost this week. It is null without a budget, and until all of the
    /// week's logs have been read.
    pub week_spent_usd: Option<Usd>,
    /// The week may have cost more than `week_spent_usd`.
    pub week_lower_bound: bool,
    /// The host's own figures, by the name of each limit, as percentages used.
    #[serde(skip)]
    pub rate_limits: Vec<(String, f64)>,
    /// What could not be read.
    pub warnings: Vec<String>,
}
