//! What the sessions of a period came to.

use serde::Serialize;

use super::usage::UsageSum;
use crate::model::collections::Name;
use crate::model::time::Time;

/// The totals are those of `usage`, with the same filters.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PeriodTotals {
    /// The period that was asked for. Null is no limit.
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// The times of the first and the last call in it.
    pub first_call_at: Option<Time>,
    pub last_call_at: Option<Time>,
    /// How many sessions have a call of their own in it.
    pub sessions: usize,
    #[serde(flatten)]
    pub totals: UsageSum,
    pub unpriced_models: Vec<Name>,
}
