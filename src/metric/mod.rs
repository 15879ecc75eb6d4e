//! One file per metric: a streaming pass over a session's changes, or a pure function of the
//! session. Nothing here knows files or terminals. `docs/methodology.md` has the formulas.

pub mod advice;
pub mod budget;
pub mod cache;
pub mod cadence;
pub mod calls;
pub mod composition;
pub mod cost;
pub mod drift;
pub mod entropy;
pub mod forecast;
pub mod growth;
pub mod ledger;
pub mod loops;
pub mod noise;
pub mod phases;
pub mod profile;
pub mod repetition;
mod scope;
pub mod simulation;
pub mod strata;
pub mod timeline;
pub mod waste;
pub mod window;

use crate::model::event::Content;
use crate::session::{Change, Rules, Session};

/// What a streaming pass is shown: a change, and the session just after it.
pub struct Step<'a> {
    pub change: &'a Change,
    /// The piece that a [`Change::Added`] is about.
    pub piece: Option<&'a Content>,
    pub session: &'a Session,
    pub rules: &'a Rules,
}

/// Rounds a score or ratio for a report, so that it prints the same everywhere.
pub fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}
