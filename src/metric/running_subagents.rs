//! Which subagents are at work now.

use crate::model::time::{Time, seconds_between};
use crate::report::cost::AgentCost;
use crate::report::stats::Stats;

/// A subagent that has been silent for this long has stopped, whatever its log says.
const SILENT_SECONDS: f64 = 600.0;

pub fn running_subagents(stats: &Stats, now: Option<Time>) -> Vec<&AgentCost> {
    let is_running = |subagent: &&AgentCost| {
        let silence = seconds_between(subagent.last_turn_at, now);
        !subagent.finished && silence.is_some_and(|seconds| seconds < SILENT_SECONDS)
    };
    stats.cost.subagents().filter(is_running).collect()
}
