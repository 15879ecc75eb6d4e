//! Every billed call of many sessions, each counted once.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use super::dedup::{Copied, Deduplicator, Seniority};
use super::gap::{Gap, GapAgent};
use super::remainders::{ReportedRun, add_remainders};
use super::runs::{JobTrials, Run};
use super::scan::scan;
use super::spent_call::SpentCall;
use crate::format::Detail;
use crate::format::trial::JobReports;
use crate::input::store::location::ListedLog;
use crate::metric::waste::{Waste, waste};
use crate::metric::{cost, shortfalls};
use crate::model::collections::Set;
use crate::model::id::Digest;
use crate::model::time::{SECONDS_PER_DAY, Time};
use crate::model::usage::Tally;
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::report::cost::ShortfallReason;
use crate::session::history::History;
use crate::session::state::Session;
use crate::session::turn::Turn;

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
    reports: Arc<JobReports>,
    /// The runs whose remainders wait until all other calls are in.
    runs: Vec<ReportedRun>,
}

/// What sessions are grouped and filtered by.
pub struct SpendingSession {
    pub format: &'static str,
    pub project: Option<String>,
    pub run: Run,
    id: Digest,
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

/// One session's part, before de-duplication.
struct SessionSpending {
    seniority: Seniority,
    session: SpendingSession,
    calls: Vec<(Digest, SpentCall)>,
    /// What the host's own totals hold beyond `calls`.
    remainders: Vec<(Digest, SpentCall)>,
    waste: Vec<(Digest, Waste)>,
    gap: Option<Gap>,
}

impl Spending {
    pub fn read(catalog: &Catalog, mut settings: ReadSettings, query: SpendingQuery) -> Self {
        settings.detail = if query.with_waste { Detail::Sizes } else { Detail::Totals };
        Self::read_with(catalog, &settings, query, |_| ()).0
    }

    /// Reads at the detail of `settings`, and also returns what `summarise` makes of each of
    /// [`Self::sessions`], in their order.
    pub fn read_with<T: Send>(
        catalog: &Catalog,
        settings: &ReadSettings,
        query: SpendingQuery,
        summarise: impl Fn(&ReadSession<'_, History>) -> T + Sync,
    ) -> (Self, Vec<T>) {
        let mut spending =
            Self { waste: query.with_waste.then(Deduplicator::default), ..Self::default() };
        spending.trials = JobTrials::of(catalog, &spending.reports);
        spending.warnings = spending.trials.warnings();
        if catalog.is_incomplete || spending.trials.may_lack_spending() {
            spending.gaps.push(Gap::default());
        }

        let logs = written_since(&catalog.logs, query.since);
        let mut summaries = Vec::new();
        let subagents_read = spending.add_logs(&logs, settings, &summarise, &mut summaries);

        // A subagent's file whose session is gone, or was too old to read, still cost money.
        let mut strays = written_since(&catalog.side_logs, query.since);
        strays.retain(|log| !subagents_read.contains(log.path()));
        spending.add_logs(&strays, settings, &summarise, &mut summaries);

        spending.settle_runs();
        (spending, summaries)
    }

    /// The spending of sessions that have been read already, without waste.
    pub fn of_sessions(sessions: &[ReadSession<'_, History>]) -> Self {
        let mut spending = Self::default();
        for session in sessions {
            let spent = SessionSpending::of(session, false, &spending.reports);
            spending.add_session(spent);
        }
        spending.settle_runs();
        spending
    }

    fn settle_runs(&mut self) {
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
            (SessionSpending::of(session, with_waste, &reports), summarise(session))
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

    fn add_session(&mut self, spent: SessionSpending) {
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

impl SessionSpending {
    fn of(read: &ReadSession<'_, History>, with_waste: bool, reports: &JobReports) -> Self {
        let project = read.profile.session.facts.project().map(str::to_owned);
        let waste = if with_waste { waste(read.profile, read.history) } else { Vec::new() };
        let id = Digest::of(read.profile.session.facts.id_or_empty());
        let subagent_turns = read.profile.session.subagent_turns();
        let lacks = Lacks::of(read, &subagent_turns);
        let mut calls = spent_calls(read, &subagent_turns, lacks);
        // What could not be read may lie in a period in which the session has no other call.
        let has_gap = lacks.calls && (calls.is_empty() || read.log.unreadable > 0);
        let gap = has_gap.then(|| Gap {
            agent: GapAgent::Known(read.log.format),
            project: project.clone(),
            earliest: read.profile.session.facts.started,
            latest: read.profile.session.facts.ended,
        });
        let run = Run::of(read, reports);
        let remainders = take_remainders(&mut calls, &read.profile.session);
        Self {
            seniority: Seniority::of(read),
            session: SpendingSession { format: read.log.format, project, run, id },
            calls,
            remainders,
            waste: waste.into_iter().map(|waste| (waste.id, waste)).collect(),
            gap,
        }
    }
}

/// What a session's own total lacks, by the reasons that `stats` gives.
#[derive(Clone, Copy, Default)]
struct Lacks {
    /// Whole calls, of any time and model.
    calls: bool,
    /// The output of the turns whose counts are placeholders.
    output: bool,
}

impl Lacks {
    fn of(read: &ReadSession<'_, History>, subagent_turns: &[&Turn]) -> Self {
        let session = &read.profile.session;
        let bill = cost::whole_bill(session, subagent_turns);
        let mut lacks = Self::default();
        for shortfall in shortfalls::all(session, subagent_turns, &bill, read.log.unreadable) {
            match shortfall.reason {
                // A call without a price, or without its fast price, shows that by itself.
                ShortfallReason::UnpricedModels | ShortfallReason::UnpricedFastMode => {}
                ShortfallReason::PlaceholderOutput => lacks.output = true,
                _ => lacks.calls = true,
            }
        }
        lacks
    }
}

fn take_remainders(
    calls: &mut Vec<(Digest, SpentCall)>,
    session: &Session,
) -> Vec<(Digest, SpentCall)> {
    let ids: Vec<Digest> = session.remainder.iter().map(|turn| call_id(session, turn, 0)).collect();
    calls.extract_if(.., |(id, _)| ids.contains(id)).collect()
}

/// The id, among all sessions, of a turn's call with this `number`.
pub(super) fn call_id(session: &Session, turn: &Turn, number: usize) -> Digest {
    session.global_id(turn).and_number(number as u64)
}

fn spent_calls(
    read: &ReadSession<'_, History>,
    subagent_turns: &[&Turn],
    lacks: Lacks,
) -> Vec<(Digest, SpentCall)> {
    let session = &read.profile.session;
    let mut calls = Vec::with_capacity(read.history.turns.len() + subagent_turns.len());
    let mut add = |turn: &Turn, is_turn: bool| {
        let has_unfinished_output = lacks.output && turn.placeholder_output;
        for (number, call) in turn.calls().enumerate() {
            let spent = SpentCall {
                time: turn.time.or(session.facts.started),
                model: session.models[call.model].name.clone(),
                usage: call.usage,
                cost: call.cost,
                is_turn: is_turn && number == 0,
                context: turn.context,
                has_unfinished_output,
                is_lower_bound: lacks.calls || call.lacks_fast_price || has_unfinished_output,
                subagent_turns: subagent_turns.len() as u32,
            };
            calls.push((call_id(session, turn, number), spent));
        }
    };
    for turn in read.history.main_turns().chain(subagent_turns.iter().copied()) {
        add(turn, true);
    }
    for call in session.non_turn_calls() {
        add(call, false);
    }
    calls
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
        if call.is_turn {
            tally.turns = 1;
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
