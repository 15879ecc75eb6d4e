//! Reads the sessions from which a side is selected.

use super::changes::session::HostedSession;
use crate::across::spending::{Spending, SpendingQuery};
use crate::format::trial::{self, Trial};
use crate::metric::settings::ReportSettings;
use crate::model::collections::Set;
use crate::model::id::Digest;
use crate::model::time::Time;
use crate::model::units::Tokens;
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::session::history::History;

/// Sessions in which what forks and copies share is counted once.
pub struct ComparedLogs {
    pub spending: Spending,
    /// One for each of the spending's sessions, in their order.
    pub(super) outlines: Vec<Outline>,
    /// Every trial of the jobs that were searched, with or without a log.
    pub(super) trials: Vec<Trial>,
}

/// What a session's bill does not show.
pub(super) struct Outline {
    /// The same for all the logs of one session.
    pub id: Digest,
    /// What the host put in the first turn.
    pub opening: Tokens,
    /// The last turn before each compaction.
    pub compacted_turns: Vec<Digest>,
    pub hosted: Option<HostedSession>,
}

impl ComparedLogs {
    /// Logs that were last written before `since` may be left out.
    pub fn read(
        catalog: &Catalog,
        reading: &ReadSettings,
        settings: &ReportSettings,
        since: Option<Time>,
    ) -> Self {
        let query = SpendingQuery { since, with_waste: false };
        let (mut spending, outlines) =
            Spending::read_with(catalog, reading, query, |read| Outline::of(read, settings));
        let trials = trials_of_jobs(&spending, catalog);
        for problem in trials.iter().flat_map(|trial| &trial.problems) {
            if !spending.warnings.contains(problem) {
                spending.warnings.push(problem.clone());
            }
        }
        Self { spending, outlines, trials }
    }

    pub fn of_sessions(sessions: &[ReadSession<'_, History>], settings: &ReportSettings) -> Self {
        let outlines = sessions.iter().map(|read| Outline::of(read, settings)).collect();
        Self { spending: Spending::of_sessions(sessions), outlines, trials: Vec::new() }
    }
}

/// A trial that failed before its agent wrote a log still counts against the pass rate.
fn trials_of_jobs(spending: &Spending, catalog: &Catalog) -> Vec<Trial> {
    let mut trials = Vec::new();
    let mut jobs = Set::default();
    for trial in spending.sessions.iter().filter_map(|session| session.run.trial.as_ref()) {
        trials.push(trial.clone());
        let Some(job) = trial.place.parent() else { continue };
        let is_new = jobs.insert(job);
        if is_new && catalog.covers(job) {
            trials.extend(trial::trials_beside(trial));
        }
    }
    trials
}

impl Outline {
    fn of(read: &ReadSession<'_, History>, settings: &ReportSettings) -> Self {
        let session = &read.profile.session;
        let turn_id = |number| read.history.turn(number).map(|turn| session.global_id(turn));
        let later_epochs = session.epochs.iter().skip(1);
        let id = match &session.facts.id {
            Some(id) => Digest::of(id.as_bytes()),
            None => Digest::of(read.log.path.as_os_str().as_encoded_bytes()),
        };
        Self {
            id,
            hosted: HostedSession::of(read, settings),
            opening: session.context.opening,
            compacted_turns: later_epochs.filter_map(|epoch| turn_id(epoch.turns_before)).collect(),
        }
    }
}
