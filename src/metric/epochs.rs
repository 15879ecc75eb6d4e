//! The compactions, and the turns and cost between them.

use super::drift::Drift;
use crate::model::units::Tokens;
use crate::report::context::{CompactionReport, EpochReport};
use crate::session::epoch::Compaction;
use crate::session::state::Session;
use crate::session::turn::Turn;

/// `context` stands in for the size after a compaction that no turn has followed.
pub fn compactions(session: &Session, context: Option<Tokens>) -> Vec<CompactionReport> {
    let report = |compaction: &Compaction| CompactionReport {
        line: compaction.line,
        trigger: compaction.trigger.clone(),
        before_tokens: compaction.before,
        after_tokens: compaction.after.or(context),
    };
    session.compactions.iter().map(report).collect()
}

/// Subagents' turns and unattributed calls go to the epoch in which they happened.
pub fn epochs(
    session: &Session,
    drift: &Drift,
    subagent_turns: &[&Turn],
    is_priced: bool,
) -> Vec<EpochReport> {
    let mut epochs = session.epochs.clone();
    let index_of =
        |turn: &Turn| session.epochs[1..].partition_point(|epoch| epoch.started < turn.time);
    for turn in subagent_turns {
        let epoch = &mut epochs[index_of(turn)];
        epoch.turns += 1;
        epoch.cost += turn.dollars();
    }
    for call in session.non_turn_calls() {
        epochs[index_of(call)].cost += call.dollars();
    }
    let mut reports = Vec::new();
    for (index, (whole, main)) in epochs.iter().zip(&session.epochs).enumerate() {
        reports.push(EpochReport {
            turns: whole.turns,
            peak_tokens: (main.turns > 0).then_some(main.peak),
            cost_usd: is_priced.then_some(whole.cost),
            drift_ratio: drift.ratio_in_epoch(index),
        });
    }
    reports
}
