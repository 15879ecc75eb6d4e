//! When pi compacts its context.

use crate::model::host::{CompactionPoint, HostRules};
use crate::sys::env::Env;

/// The share of its window at which pi compacts.
pub const COMPACTION_FRACTION: f64 = 0.92;

pub fn rules(_env: &Env) -> HostRules {
    HostRules::compacting_at(CompactionPoint::FractionOfWindow(COMPACTION_FRACTION))
}
