//! Replays changes on many sessions, against each session's baseline.

use std::ops::{AddAssign, ControlFlow, Sub};

use super::baseline::AuditedSession;
use super::change::Change;
use crate::input::ordered;
use crate::metric::outlook::Outlook;
use crate::metric::simulation::policy::ContextPolicy;
use crate::metric::simulation::recording::Recording;
use crate::metric::simulation::replay::{PolicySaving, Trims, replay_trimmed};
use crate::model::units::Usd;

/// All that a replay applies.
pub struct Plan {
    pub policy: ContextPolicy,
    pub trims: Trims,
}

/// A saving under each outlook.
#[derive(Clone, Copy, Default)]
pub struct Savings {
    pub cautious: Usd,
    pub expected: PolicySaving,
    pub hopeful: Usd,
}

/// What a change saves in one session.
pub struct SessionTrial<'a> {
    pub session: &'a AuditedSession,
    pub line: u64,
    pub savings: Savings,
}

impl Plan {
    pub fn savings(&self, recording: &Recording) -> Savings {
        let under = |outlook| {
            replay_trimmed(recording, &ContextPolicy { outlook, ..self.policy }, &self.trims)
        };
        Savings {
            cautious: under(Outlook::Cautious).net,
            expected: under(Outlook::Expected),
            hopeful: under(Outlook::Hopeful).net,
        }
    }
}

impl Savings {
    pub fn total(trials: &[SessionTrial<'_>]) -> Self {
        let mut total = Self::default();
        for trial in trials {
            total += trial.savings;
        }
        total
    }

    pub fn low(&self) -> Usd {
        self.cautious.min(self.expected.net).min(self.hopeful)
    }

    pub fn high(&self) -> Usd {
        self.cautious.max(self.expected.net).max(self.hopeful)
    }
}

impl AddAssign for Savings {
    fn add_assign(&mut self, other: Self) {
        self.cautious += other.cautious;
        self.expected += other.expected;
        self.hopeful += other.hopeful;
    }
}

impl Sub for Savings {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            cautious: self.cautious - other.cautious,
            expected: self.expected - other.expected,
            hopeful: self.hopeful - other.hopeful,
        }
    }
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
