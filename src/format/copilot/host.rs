//! When Copilot CLI compacts its context.

use crate::format::host_settings::HostQuery;
use crate::model::host::{CompactionPoint, HostRules};

/// The share of the largest prompt at which a compaction starts, in the background.
const COMPACTED_SHARE: f64 = 0.8;

pub fn rules(_: &HostQuery<'_>) -> HostRules {
    let point = CompactionPoint::FractionOfWindow { fraction: COMPACTED_SHARE, limit: None };
    HostRules::compacting_at(point)
}
