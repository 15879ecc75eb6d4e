//! Reads spending from the logs' summaries, for reports that only add calls up.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::dedup::Seniority;
use super::gap::{Gap, GapAgent};
use super::runs::Run;
use super::session_spending::{SessionSpending, SpendingSession};
use super::spending::{Spending, SpendingQuery, strays, written_since};
use super::spent_call::SpentCall;
use super::stretch::{Boundaries, Stretch, append_stretches, read_stretches};
use super::summaries::bytes::append;
use super::summaries::scan::{Summaries, SummarisedLog, Summariser};
use crate::format::trial::JobReports;
use crate::format::{self, Detail};
use crate::metric::waste::Waste;
use crate::model::collections::Set;
use crate::model::event::TerminalState;
use crate::model::id::Digest;
use crate::model::time::Time;
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::session::history::History;

/// What [`read_within`] got done.
pub struct TimedSpending {
    /// `None` if the time ran out. The next run goes on from what has been saved.
    pub spending: Option<Spending>,
    pub saved: io::Result<()>,
}

/// The spending of a catalog. In the result, one call may stand for several of one session and
/// model, between which there is none of the `boundaries`.
pub fn read(
    catalog: &Catalog,
    settings: ReadSettings,
    query: SpendingQuery,
    boundaries: &Boundaries,
) -> Spending {
    // If the summaries cannot be saved, the next run only has more to read.
    read_for(None, catalog, settings, query, boundaries).spending.unwrap_or_default()
}

/// As [`read`], but logs are read for about `time` at most.
pub fn read_within(
    time: Duration,
    catalog: &Catalog,
    settings: ReadSettings,
    query: SpendingQuery,
    boundaries: &Boundaries,
) -> TimedSpending {
    read_for(Some(time), catalog, settings, query, boundaries)
}

fn read_for(
    time: Option<Duration>,
    catalog: &Catalog,
    mut settings: ReadSettings,
    query: SpendingQuery,
    boundaries: &Boundaries,
) -> TimedSpending {
    settings.detail = if query.with_waste { Detail::Sizes } else { Detail::Totals };
    let summariser = SpendingSummariser { with_waste: query.with_waste };
    let summaries = Summaries::load(catalog, &summariser, settings, time);
    let mut logs = Vec::with_capacity(catalog.logs.len());
    summaries.scan(&written_since(&catalog.logs, query.since), &mut |log| {
        logs.push(log);
        ControlFlow::Continue(())
    });
    if !summaries.is_partial() {
        let subagents_read = logs.iter().flat_map(|log| log.subagent_paths.clone()).collect();
        summaries.scan(&strays(catalog, query.since, &subagents_read), &mut |log| {
            logs.push(log);
            ControlFlow::Continue(())
        });
    }
    let saved = summaries.save();
    if summaries.is_partial() {
        return TimedSpending { spending: None, saved };
    }
    let mut spending = Spending::of_trials(catalog, query);
    add_logs(&mut spending, &logs, boundaries);
    spending.settle_runs();
    TimedSpending { spending: Some(spending), saved }
}

fn add_logs(spending: &mut Spending, logs: &[SummarisedLog<'_>], boundaries: &Boundaries) {
    let mut by_log = Vec::with_capacity(logs.len());
    for log in logs {
        by_log.push(Vec::from_iter(
            log.sessions.iter().filter_map(|bytes| SessionSummary::read(bytes)),
        ));
    }
    let overlaps = Overlaps::among(&by_log);
    for (log, sessions) in logs.iter().zip(by_log) {
        for session in sessions {
            let calls = session.calls(&overlaps, boundaries);
            let spent = session.head.with_calls(calls, &log.path, &spending.reports);
            spending.add_session(spent);
        }
        spending.gaps.extend(log.gap.clone());
        spending.warnings.extend_from_slice(&log.warnings);
    }
}

/// Where calls have to be told apart, because of what other sessions hold.
#[derive(Default)]
struct Overlaps {
    /// The ids of the calls that have several copies.
    copied_calls: Set<Digest>,
    /// The ids of the sessions that have a remainder in some log, from which their calls are taken.
    with_remainders: Set<Digest>,
}

impl Overlaps {
    fn among(by_log: &[Vec<SessionSummary<'_>>]) -> Self {
        let mut overlaps = Self::default();
        let stretches = by_log.iter().flatten().flat_map(|session| &session.stretches);
        let mut seen = Set::default();
        seen.reserve(stretches.clone().map(|stretch| stretch.ids().len()).sum());
        for SessionSummary { head, .. } in by_log.iter().flatten() {
            if !head.remainders.is_empty() {
                overlaps.with_remainders.insert(head.id);
                seen.extend(head.remainders.iter().map(|(id, _)| *id));
            }
        }
        for stretch in stretches {
            for id in stretch.ids() {
                let is_first = seen.insert(id);
                if !is_first {
                    overlaps.copied_calls.insert(id);
                }
            }
        }
        overlaps
    }

    fn has_copy_of_any(&self, stretch: &Stretch<'_>) -> bool {
        !self.copied_calls.is_empty() && stretch.ids().any(|id| self.copied_calls.contains(&id))
    }
}

struct SessionSummary<'a> {
    head: SummaryHead<'a>,
    stretches: Vec<Stretch<'a>>,
}

/// A [`SessionSpending`] without its calls, and without what files near the log say.
#[derive(Serialize, Deserialize)]
struct SummaryHead<'a> {
    format: &'a str,
    id: Digest,
    project: Option<String>,
    started: Option<Time>,
    terminal_state: Option<TerminalState>,
    /// The earliest and the latest time of the session's gap, if it has one.
    gap: Option<(Option<Time>, Option<Time>)>,
    remainders: Vec<(Digest, SpentCall)>,
    waste: Vec<(Digest, Waste)>,
}

struct SpendingSummariser {
    with_waste: bool,
}

impl Summariser<History> for SpendingSummariser {
    fn kind(&self) -> String {
        format!("spending, waste: {}", self.with_waste)
    }

    /// Waste needs the items that have left the context.
    fn can_resume(&self) -> bool {
        !self.with_waste
    }

    fn summarise(&self, read: &ReadSession<'_, History>) -> Vec<u8> {
        let spent = SessionSpending::of(read, self.with_waste, Run::default());
        let facts = &read.profile.session.facts;
        let head = SummaryHead {
            format: spent.session.format,
            id: spent.session.id,
            project: spent.session.project,
            started: facts.started,
            terminal_state: facts.terminal_state,
            gap: spent.gap.map(|gap| (gap.earliest, gap.latest)),
            remainders: spent.remainders,
            waste: spent.waste,
        };
        let mut bytes = Vec::new();
        append(&mut bytes, &head);
        append_stretches(&mut bytes, &spent.calls);
        bytes
    }
}

impl<'a> SessionSummary<'a> {
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let (head, rest) = postcard::take_from_bytes(bytes).ok()?;
        Some(Self { head, stretches: read_stretches(rest) })
    }

    /// The sum of each stretch whose calls need not be told apart, and the calls of the others.
    fn calls(&self, overlaps: &Overlaps, boundaries: &Boundaries) -> Vec<(Digest, SpentCall)> {
        let has_remainders = overlaps.with_remainders.contains(&self.head.id);
        let mut calls = Vec::with_capacity(self.stretches.len());
        for stretch in &self.stretches {
            if has_remainders || overlaps.has_copy_of_any(stretch) || stretch.is_cut_by(boundaries)
            {
                calls.extend(stretch.calls());
            } else {
                calls.push(stretch.sum());
            }
        }
        calls
    }
}

impl SummaryHead<'_> {
    fn with_calls(
        self,
        calls: Vec<(Digest, SpentCall)>,
        log: &Path,
        reports: &JobReports,
    ) -> SessionSpending {
        let format = format::named(self.format).map_or("", |format| format.name);
        let gap = self.gap.map(|(earliest, latest)| Gap {
            agent: GapAgent::Known(format),
            project: self.project.clone(),
            earliest,
            latest,
        });
        let run = Run::of_log(log, format, self.terminal_state, reports);
        SessionSpending {
            seniority: Seniority::new(format, self.started, log),
            session: SpendingSession { format, project: self.project, run, id: self.id },
            calls,
            remainders: self.remainders,
            waste: self.waste,
            gap,
        }
    }
}
