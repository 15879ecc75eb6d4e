//! Every billed call of many sessions, each counted once.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use super::dedup::{Copied, Deduplicator};
use super::gap::Gap;
use super::remainders::{ReportedRun, add_remainders};
use super::runs::{JobTrials, Run};
use super::scan::scan;
use super::session_spending::{SessionSpending, SpendingSession};
use super::spent_call::SpentCall;
use crate::format::trial::JobReports;
use crate::input::store::location::ListedLog;
use crate::metric::waste::Waste;
use crate::model::collections::Set;
use crate::model::id::Digest;
use crate::model::time::{SECONDS_PER_DAY, Time};
use crate::model::usage::Tally;
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::session::history::History;

#[derive(Default)]
pub struct Spending {
    /// In the order of the de-duplicators' session indexes.
    pub sessions: Vec<SpendingSession>,
    pub calls: Deduplicator<SpentCall>,
    /// `None` unless it was asked for.
    pub waste: Option<Deduplicator<Waste>>,
    pub warnings: Vec<String>,
    pub gaps: Vec<Gap>,
    pub trials: JobTrials,
    pub(super) reports: Arc<JobReports>,
    /// The runs whose remainders wait until all other calls are in.
    runs: Vec<ReportedRun>,
}

impl Copied for Waste {
    fn is_fuller_than(&self, other: &Self) -> bool {
        self.cost > other.cost
    }
}

/// How much of a catalog's spending is wanted.
#[derive(Clone, Copy)]
pub struct SpendingQuery {
    /// Calls before this time may be left out.
    pub since: Option<Time>,
    /// Waste needs every item, which makes the read slower.
    pub with_waste: bool,
}

impl Spending {
    /// Reads every log, at the detail of `settings`, and also returns what `summarise` makes of each of
    /// [`Self::sessions`], in their order.
    pub fn read_with<T: Send>(
        catalog: &Catalog,
        settings: &ReadSettings,
        query: SpendingQuery,
        summarise: impl Fn(&ReadSession<'_, History>) -> T + Sync,
    ) -> (Self, Vec<T>) {
        let mut spending = Self::of_trials(catalog, query);
        let logs = written_since(&catalog.logs, query.since);
        let mut summaries = Vec::new();
        let subagents_read = spending.add_logs(&logs, settings, &summarise, &mut summaries);
        let strays = strays(catalog, query.since, &subagents_read);
        spending.add_logs(&strays, settings, &summarise, &mut summaries);

        spending.settle_runs();
        (spending, summaries)
    }

    /// Has no session yet, and knows what the search and the catalog's trials lack.
    pub(super) fn of_trials(catalog: &Catalog, query: SpendingQuery) -> Self {
        let mut spending =
            Self { waste: query.with_waste.then(Deduplicator::default), ..Self::default() };
        spending.trials = JobTrials::of(catalog, &spending.reports);
        spending.warnings = spending.trials.warnings();
        if catalog.is_incomplete || spending.trials.may_lack_spending() {
            spending.gaps.push(Gap::default());
        }
        spending
    }

    /// The spending of sessions that have been read already, without waste.
    pub fn of_sessions(sessions: &[ReadSession<'_, History>]) -> Self {
        let mut spending = Self::default();
        for session in sessions {
            let spent = SessionSpending::of(session, false, Run::of(session, &spending.reports));
            spending.add_session(spent);
        }
        spending.settle_runs();
        spending
    }

    pub(super) fn settle_runs(&mut self) {
        let session_ids: Vec<Digest> = self.sessions.iter().map(|session| session.id).collect();
        add_remainders(std::mem::take(&mut self.runs), &session_ids, &mut self.calls);
    }

    /// Whether the turn with this id among all sessions is counted for the session at `index`.
    pub fn is_counted_for(&self, index: usize, turn: Digest) -> bool {
        self.calls.get(turn.and_number(0)).is_some_and(|(owner, _)| owner == index)
    }

    /// Returns the subagents' files that were read with `logs`.
    fn add_logs<T: Send>(
        &mut self,
        logs: &[ListedLog],
        settings: &ReadSettings,
        summarise: &(impl Fn(&ReadSession<'_, History>) -> T + Sync),
        summaries: &mut Vec<T>,
    ) -> Set<PathBuf> {
        let with_waste = self.waste.is_some();
        let reports = Arc::clone(&self.reports);
        let mut subagents_read = Set::default();
        let summarise = |session: &ReadSession<'_, History>| {
            (
                SessionSpending::of(session, with_waste, Run::of(session, &reports)),
                summarise(session),
            )
        };
        scan(logs, settings, summarise, |scanned| {
            for (session, summary) in scanned.sessions {
                self.add_session(session);
                summaries.push(summary);
            }
            self.gaps.extend(scanned.gap);
            self.warnings.extend(scanned.warnings);
            subagents_read.extend(scanned.subagent_paths);
            ControlFlow::Continue(())
        });
        subagents_read
    }

    pub(super) fn add_session(&mut self, spent: SessionSpending) {
        if !spent.remainders.is_empty() {
            let session = self.sessions.len();
            let calls = spent.calls.clone();
            self.runs.push(ReportedRun { session, calls, remainders: spent.remainders });
        }
        self.gaps.extend(spent.gap);
        spent.session.run.add_problems_to(&mut self.warnings);
        self.sessions.push(spent.session);
        if let Some(waste) = &mut self.waste {
            waste.add_session(spent.seniority.clone(), spent.waste);
        }
        self.calls.add_session(spent.seniority, spent.calls);
    }
}

/// The logs that can hold a record from `since` on. A day's margin allows for a clock that was wrong.
pub fn written_since(logs: &[ListedLog], since: Option<Time>) -> Vec<ListedLog> {
    let oldest = since.map(|since| since.plus_seconds(-SECONDS_PER_DAY));
    logs.iter().filter(|log| Time::from_system(log.modified) >= oldest).cloned().collect()
}

/// The subagents' files whose session is gone, or was too old to read. They still cost money.
pub(super) fn strays(
    catalog: &Catalog,
    since: Option<Time>,
    subagents_read: &Set<PathBuf>,
) -> Vec<ListedLog> {
    let mut strays = written_since(&catalog.side_logs, since);
    strays.retain(|log| !subagents_read.contains(log.path()));
    strays
}

/// A sum of spent calls.
#[derive(Clone, Copy, Default)]
pub struct SpentSum {
    pub tally: Tally,
    has_lower_bound: bool,
}

impl SpentSum {
    pub fn add(&mut self, call: &SpentCall) {
        let mut tally = Tally::of_call(call.usage, call.cost);
        let count = u64::from(call.count);
        tally.priced_calls *= count;
        tally.unpriced_calls *= count;
        if call.is_turn {
            tally.turns = count;
        }
        self.add_sum(Self { tally, has_lower_bound: call.is_lower_bound });
    }

    /// Notes that the sum lacks something.
    pub fn add_gap(&mut self) {
        self.has_lower_bound = true;
    }

    pub fn add_sum(&mut self, other: Self) {
        self.tally += other.tally;
        if other.has_lower_bound {
            self.has_lower_bound = true;
        }
    }

    pub fn is_lower_bound(&self) -> bool {
        self.has_lower_bound || self.tally.unpriced_calls > 0
    }
}
