//! The health report on one session.

use serde::Serialize;

use super::advice::Advice;
use super::budget::Budget;
use super::cache::CacheReport;
use super::context::{CompactionReport, ContextReport, EpochReport, Forecast};
use super::cost::{CostReport, UsageTotals};
use super::drift::DriftReport;
use super::health::{Cadence, Entropy, Signal};
use super::input::InputReport;
use super::loops::Loop;
use super::schema_version::SchemaVersion;
use crate::model::collections::Name;
use crate::model::event::TerminalState;
use crate::model::method::Method;
use crate::model::time::Time;

/// The output of `ctxrot stats --json`. What is unknown is null.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Stats {
    pub schema_version: SchemaVersion,
    pub method: Method,
    pub session: SessionInfo,
    pub usage: UsageTotals,
    pub cost: CostReport,
    pub context: ContextReport,
    pub compactions: Vec<CompactionReport>,
    pub epochs: Vec<EpochReport>,
    pub forecast: Forecast,
    pub signal: Signal,
    pub entropy: Entropy,
    pub drift: DriftReport,
    pub cadence: Cadence,
    pub cache: CacheReport,
    pub loops: Vec<Loop>,
    pub advice: Advice,
    /// With the `weekly-budget` setting.
    pub budget: Option<Budget>,
    pub input: InputReport,
    /// What could not be read.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SessionInfo {
    pub id: String,
    pub format: &'static str,
    pub path: String,
    /// Where the session began.
    pub cwd: Option<String>,
    /// The log's own title, or else the start of the first prompt.
    pub title: Option<String>,
    /// The costliest model.
    pub model: Option<Name>,
    pub started_at: Option<Time>,
    pub ended_at: Option<Time>,
    pub terminal_state: Option<TerminalState>,
}

impl Stats {
    /// The forecast that screens show. A run that has ended has none.
    pub fn open_forecast(&self) -> Forecast {
        if self.session.terminal_state.is_some() { Forecast::default() } else { self.forecast }
    }
}
