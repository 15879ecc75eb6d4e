//! A weekly budget, and what would stretch it.

use serde::Serialize;

use crate::model::time::Time;
use crate::model::units::Usd;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Budget {
    pub weekly_usd: Usd,
    pub week_started_at: Time,
    /// Over all sessions that can be found, each response counted once.
    pub spent_usd: Usd,
    pub lower_bound: bool,
    /// Negative once the budget is overspent.
    pub left_usd: Usd,
    pub risk: Risk,
    /// The session that `risk` and `actions` are about.
    pub session_id: Option<String>,
    /// Largest saving first.
    pub actions: Vec<BudgetSaving>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Saving"))]
pub struct BudgetSaving {
    pub action: Remedy,
    pub saving_usd: Option<Usd>,
    pub rule_of_thumb: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    CleanNoise,
    SplitTangents,
    Restart,
    /// Give mechanical work to a cheaper model, or to CI.
    HandOff,
}
