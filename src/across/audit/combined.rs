//! Replays the proposals together, since their savings overlap.

use super::baseline::AuditedSession;
use super::change::Change;
use super::plan::Savings;
use super::proposals::proposal::Proposal;
use super::trial::in_parallel;
use crate::metric::simulation::replay::replay_trimmed;
use crate::model::collections::Map;
use crate::model::units::Usd;

#[derive(Default)]
pub struct Combined {
    pub savings: Savings,
    /// What each proposal saves once those before it have been applied.
    pub added: Vec<Usd>,
}

/// A session, and the changes that reach it, each with the index of its proposal.
struct Reached<'a> {
    session: &'a AuditedSession,
    changes: Vec<(usize, &'a Change)>,
}

/// Leaves out each proposal that would lose money on top of those before it.
pub fn combined(proposals: &[Proposal<'_>], threads: usize) -> Combined {
    let mut left_out = Vec::new();
    loop {
        let total = without(&left_out, proposals, threads);
        match total.added.iter().position(|added| *added < Usd::ZERO) {
            Some(losing) => left_out.push(losing),
            None => return total,
        }
    }
}

fn without(left_out: &[usize], proposals: &[Proposal<'_>], threads: usize) -> Combined {
    let mut reached = Map::<(&str, &str), Reached<'_>>::default();
    for (index, proposal) in proposals.iter().enumerate() {
        if left_out.contains(&index) {
            continue;
        }
        for session in proposal.sessions() {
            let info = &session.recorded.info;
            let known = reached.entry((&info.path, &info.id));
            known
                .or_insert(Reached { session, changes: Vec::new() })
                .changes
                .push((index, &proposal.change));
        }
    }
    let mut total = Combined { added: vec![Usd::ZERO; proposals.len()], ..Combined::default() };
    for own in in_parallel(reached.values(), threads, |reached| in_turn(reached, proposals.len())) {
        total.savings += own.savings;
        for (sum, added) in total.added.iter_mut().zip(own.added) {
            *sum += added;
        }
    }
    total
}

/// Applies one session's changes one after another.
fn in_turn(reached: &Reached<'_>, proposals: usize) -> Combined {
    let Reached { session, changes } = reached;
    let mut plan = session.baseline_plan();
    let mut added = vec![Usd::ZERO; proposals];
    let mut saved_so_far = session.baseline_savings.expected.net;
    for (index, change) in changes {
        change.apply(session, &mut plan);
        let saved = replay_trimmed(session.recording(), &plan.policy, &plan.trims).net;
        added[*index] = saved - saved_so_far;
        saved_so_far = saved;
    }
    Combined { savings: plan.savings(session.recording()) - session.baseline_savings, added }
}
