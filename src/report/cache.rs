//! The prompt cache: its hits, its misses, and when it expires.

use serde::{Deserialize, Serialize};

use crate::model::collections::Name;
use crate::model::named::open_enum;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CacheReport {
    /// Cache reads as a fraction of all input, subagents' included.
    pub hit_rate: Option<f64>,
    /// Whether the main thread has read from or written to a cache at all.
    pub in_use: bool,
    pub miss_cost_usd: Option<Usd>,
    pub misses: Vec<Miss>,
    pub lifetime_seconds: Option<f64>,
    /// When the cache goes cold, unless there is another turn first.
    pub expires_at: Option<Time>,
    /// What the next turn costs extra once it has.
    pub expiry_cost_usd: Option<Usd>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Miss {
    pub line: u64,
    pub turn: u64,
    pub time: Option<Time>,
    /// What could have been read from the cache, and was paid for in full.
    pub tokens: Tokens,
    pub cost_usd: Option<Usd>,
    /// `model_changed`, `expired`, the reason that the log gives, or `unknown`.
    pub cause: MissCause,
    /// For `unknown`: a sign that often goes with a miss. It is a correlation, and no proof.
    pub likely_cause: Option<LikelyCause>,
    /// The time since the turn before.
    pub gap_seconds: Option<f64>,
    /// For `expired`: what took most of the gap.
    pub waiting_for: Option<Wait>,
    /// With `waiting_for` as `tool`: which.
    pub tool: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Wait {
    Tool,
    User,
}

/// What came between a turn that missed the cache and the turn before.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LikelyCause {
    /// The client's version changed.
    ClientUpdated,
    /// The client was started again on the session.
    SessionResumed,
    /// More than 20 blocks of content were added, as by many parallel tool calls.
    ManyBlocks,
    /// The context became smaller, so something earlier in it was changed.
    ContextShrank,
    /// A search loaded the definitions of tools.
    ToolSearch,
    SkillLoaded,
}

open_enum! {
    /// Why a turn missed the cache. Any other cause is the log's own word for it.
    MissCause {
        ModelChanged = "model_changed",
        Expired = "expired",
        SystemChanged = "system_changed",
        ToolsChanged = "tools_changed",
        /// The log says that it does not know. Reports give this as `Unknown`.
        Unavailable = "unavailable",
        Unknown = "unknown",
    }
}
