//! One row for each session.

use std::cmp::Ordering;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Serialize;

use super::SchemaVersion;
use super::stats::Stats;
use crate::metric::advice::Action;
use crate::metric::noise::Grade;
use crate::metric::profile::Profile;
use crate::model::event::TerminalState;
use crate::model::units::{Name, Time, Tokens, Usd};

/// A session that has not ended is active for this long after its last record.
const ACTIVE_SECONDS: f64 = 900.0;

/// The output of `ctxrot sessions --json`.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct SessionList {
    pub schema_version: SchemaVersion,
    pub sessions: Vec<SessionRow>,
    pub warnings: Vec<String>,
}

/// The figures are those of `stats`, so a fork's row includes what it copied.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SessionRow {
    pub id: String,
    /// The log's format.
    pub agent: &'static str,
    pub path: String,
    pub project: Option<String>,
    pub title: Option<String>,
    pub model: Option<Name>,
    pub started_at: Option<Time>,
    pub last_activity: Option<Time>,
    pub terminal_state: Option<TerminalState>,
    pub active: bool,
    pub looping: bool,
    pub turns: u64,
    pub context_tokens: Option<Tokens>,
    pub grade: Option<Grade>,
    pub advice: Action,
    pub cost_usd: Option<Usd>,
    pub lower_bound: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Column {
    #[value(alias = "last", alias = "last-activity", alias = "date")]
    Activity,
    Cost,
    Context,
    Grade,
    Advice,
    Turns,
    Project,
    Agent,
    Title,
    Id,
}

impl SessionRow {
    pub fn of(profile: &Profile, stats: Stats, now: Option<Time>) -> Self {
        let info = stats.session;
        let row = Self {
            id: info.id,
            agent: info.format,
            path: info.path,
            project: profile.session.facts.project().map(Into::into),
            title: info.title,
            model: info.model,
            started_at: info.started_at,
            last_activity: info.ended_at,
            terminal_state: info.terminal_state,
            active: false,
            looping: stats.loops.iter().any(|found| found.in_progress),
            turns: stats.usage.turns,
            context_tokens: stats.context.tokens,
            grade: stats.signal.grade,
            advice: stats.advice.action,
            cost_usd: stats.cost.total_usd,
            lower_bound: stats.cost.lower_bound,
        };
        Self { active: row.is_active(now), ..row }
    }

    pub fn is_active(&self, now: Option<Time>) -> bool {
        let idle = now.zip(self.last_activity).map(|(now, last)| now.seconds_since(last));
        self.terminal_state.is_none() && idle.is_some_and(|idle| idle < ACTIVE_SECONDS)
    }

    /// Names from A to Z, and everything else newest, largest or worst first.
    pub fn compare(&self, other: &Self, column: Column) -> Ordering {
        let lower = |text: &Option<String>| text.as_ref().map(|text| text.to_lowercase());
        let by_column = match column {
            Column::Activity => Ordering::Equal,
            Column::Cost => other.cost_usd.cmp(&self.cost_usd),
            Column::Context => other.context_tokens.cmp(&self.context_tokens),
            Column::Grade => other.grade.cmp(&self.grade),
            Column::Advice => other.advice.cmp(&self.advice),
            Column::Turns => other.turns.cmp(&self.turns),
            Column::Project => self.project_name().cmp(other.project_name()),
            Column::Agent => self.agent.cmp(other.agent),
            Column::Title => lower(&self.title).cmp(&lower(&other.title)),
            Column::Id => self.id.cmp(&other.id),
        };
        by_column.then_with(|| {
            (other.last_activity, &self.path, &self.id).cmp(&(
                self.last_activity,
                &other.path,
                &other.id,
            ))
        })
    }

    pub fn project_name(&self) -> &str {
        crate::model::paths::last_name(self.project.as_deref().unwrap_or_default())
    }
}
