//! The results that commands print. Every name here is part of the JSON interface.

pub mod account;
pub mod advice;
pub mod analysis;
pub mod check;
pub mod clean;
pub mod continuity;
#[cfg(feature = "deep-analyze")]
pub mod deep_analysis;
pub mod explain;
pub mod export;
pub mod flame;
pub mod input;
pub mod live;
pub mod portrait;
pub mod savings;
pub mod sessions;
pub mod simulation;
pub mod stats;
pub mod status;
pub mod turns;
pub mod usage;

use schemars::JsonSchema;
use serde::Serialize;

use crate::metric::window::Overrides;
use crate::model::units::{Time, Usd};

/// What a report depends on besides the log.
#[derive(Clone, Debug, Default)]
pub struct Circumstances {
    pub now: Option<Time>,
    pub limits: Overrides,
    /// How many turns ahead the advice looks.
    pub horizon: Option<u64>,
    /// The host knows better than the log when the cache expires.
    pub cache_expires_at: Option<Time>,
    /// Zero is off.
    pub cost_alert: Usd,
}

/// The version of a report's JSON. It changes only if a field is removed or changes its meaning.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct SchemaVersion(u32);

impl Default for SchemaVersion {
    fn default() -> Self {
        Self(1)
    }
}
