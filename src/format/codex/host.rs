//! When Codex compacts its context.

use crate::model::host::{CompactionPoint, HostRules};
use crate::sys::env::Env;

/// Codex has been seen to compact at 79% to 91% of its window.
pub const COMPACTION_FRACTION: f64 = 0.85;

pub fn rules(_env: &Env) -> HostRules {
    HostRules::compacting_at(CompactionPoint::FractionOfWindow(COMPACTION_FRACTION))
}
