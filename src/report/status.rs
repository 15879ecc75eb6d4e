//! The few figures that a status line shows.

use schemars::JsonSchema;
use serde::Serialize;

use super::stats::Stats;
use super::{Circumstances, SchemaVersion};
use crate::error::Error;
use crate::metric::advice::Action;
use crate::metric::noise::Grade;
use crate::metric::{forecast, rounded};
use crate::model::units::{Name, Tokens, Usd};
use crate::read::Reader;
use crate::session::method::GrowthRule;

/// The output of `ctxrot statusline --format json`. With no session, every figure is null.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Status {
    pub schema_version: SchemaVersion,
    pub session_id: Option<String>,
    /// The log has not been read to its end yet. Cost is then a lower bound, and the figures that
    /// describe the present are null.
    pub partial: bool,
    pub model: Option<Name>,
    pub turns: Option<u64>,
    pub context_tokens: Option<Tokens>,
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
    /// The host's own figures, by the name of each limit, as percentages used.
    #[serde(skip)]
    pub rate_limits: Vec<(String, f64)>,
}

impl Status {
    pub fn of(reader: &Reader, circumstances: &Circumstances) -> Result<Self, Error> {
        let stats = Stats::of(reader, circumstances)?;
        let so_far = Self {
            session_id: Some(stats.session.id),
            partial: reader.is_partial(),
            cost_usd: stats.cost.total_usd,
            lower_bound: stats.cost.lower_bound || reader.is_partial(),
            cost_alert_reached: stats.cost.alert_usd.is_some(),
            damaged_lines: stats.input.damaged_lines,
            ..Self::default()
        };
        if so_far.partial {
            return Ok(so_far);
        }
        let (context, turns) = (stats.context, reader.profile()?.session.turns());
        let turns_left = match (reader.options.rules.method.policy().growth, context.tokens) {
            // The classic status line has a growth rule of its own.
            (GrowthRule::SinceCompaction, Some(tokens)) => {
                forecast::forecast(tokens, context.compact_at, tokens.0 as f64 / turns as f64)
                    .turns_left
            }
            _ => stats.forecast.turns_left,
        };
        Ok(Self {
            model: stats.session.model,
            turns: Some(stats.usage.turns),
            context_tokens: context.tokens,
            context_percent: context.percent,
            provisional: context.provisional,
            window_tokens: context.window,
            turns_left,
            cost_per_hour_usd: stats.cost.per_hour_usd,
            grade: stats.signal.grade,
            entropy: stats.entropy.score,
            drift_ratio: stats.drift.ratio,
            advice: Some(stats.advice.action),
            saving_usd: stats.advice.saving_usd,
            cache_expires_in_seconds: stats.cache.expiring_in(circumstances.now).map(f64::round),
            cache_expiry_cost_usd: stats.cache.expiry_cost_usd,
            ..so_far
        })
    }

    /// For a session whose log is not there to read: what the host itself reports.
    pub fn from_host(context: Option<Tokens>, window: Option<Tokens>, cost: Option<Usd>) -> Self {
        let context_percent =
            context.zip(window).map(|(context, window)| rounded(100.0 * context.share_of(window)));
        Self {
            context_tokens: context,
            context_percent,
            window_tokens: window,
            cost_usd: cost,
            ..Self::default()
        }
    }
}
