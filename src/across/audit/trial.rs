//! Replays changes on many sessions, against each session's baseline.

use std::ops::ControlFlow;

use super::baseline::AuditedSession;
use super::change::Change;
use super::plan::Savings;
use crate::input::ordered;

/// What a change saves in one session.
pub struct SessionTrial<'a> {
    pub session: &'a AuditedSession,
    pub line: u64,
    pub savings: Savings,
}

/// Applies `work` to each input on up to `threads` threads, and returns the results in order.
pub fn in_parallel<I: Send, O: Send>(
    inputs: impl Iterator<Item = I> + Send,
    threads: usize,
    work: impl Fn(I) -> O + Sync,
) -> Vec<O> {
    let mut results = Vec::new();
    ordered::map_fold(
        inputs,
        threads,
        |(): &mut (), input| work(input),
        |result| {
            results.push(result);
            ControlFlow::Continue(())
        },
    );
    results
}

/// `None` if the change acts on nothing in the session.
fn try_on<'a>(session: &'a AuditedSession, change: &Change) -> Option<SessionTrial<'a>> {
    let mut plan = session.baseline_plan();
    let line = change.apply(session, &mut plan)?;
    Some(SessionTrial {
        session,
        line,
        savings: plan.savings(session.recording()) - session.baseline_savings,
    })
}

/// A trial for each of `sessions` that `change` acts on.
pub fn try_on_each<'a>(
    sessions: &[&'a AuditedSession],
    change: &Change,
    threads: usize,
) -> Vec<SessionTrial<'a>> {
    let trials = in_parallel(sessions.iter(), threads, |session| try_on(session, change));
    trials.into_iter().flatten().collect()
}

pub fn total_savings(trials: &[SessionTrial<'_>]) -> Savings {
    let mut total = Savings::default();
    for trial in trials {
        total += trial.savings;
    }
    total
}
