//! One window of a subscription's limit.

use serde::Serialize;

use crate::model::collections::Name;
use crate::model::time::Time;
use crate::model::units::Usd;

/// The times and the percentage are the host's own.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LimitWindow {
    /// The program that reported the window.
    pub agent: Name,
    /// The limit's name, if it is not the host's main one.
    pub limit: Option<Name>,
    pub minutes: u32,
    pub starts_at: Time,
    pub resets_at: Time,
    /// When another window took its place early, by a reset or a change of account.
    pub replaced_at: Option<Time>,
    /// The highest reading. It covers all of the account's use, in these logs or not.
    pub used_percent: f64,
    /// The time of the last reading that is known.
    pub read_at: Time,
    /// The status line kept the readings, so sessions are placed in the window by their times.
    pub from_status_line: bool,
    /// Costliest first.
    pub sessions: Vec<WindowSession>,
}

/// What one session spent in a window.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WindowSession {
    pub id: String,
    pub path: String,
    pub project: Option<String>,
    /// Its title, or else its first prompt.
    pub title: Option<String>,
    pub turns: u64,
    pub cost_usd: Option<Usd>,
    pub lower_bound: bool,
}
