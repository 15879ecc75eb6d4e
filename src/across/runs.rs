//! What a session is as a benchmark's run, and the runs of a job that left no session.

use std::collections::BTreeMap;
use std::path::Path;

use crate::format::trial::{self, JobReports, Trial};
use crate::format::writes_trajectories;
use crate::model::event::TerminalState;
use crate::model::figures::counted;
use crate::model::order::Order;
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;

#[derive(Clone, Default)]
pub struct Run {
    pub trial: Option<Trial>,
    /// The agent was stopped, or its trajectory breaks off before its work does.
    pub is_unfinished: bool,
}

impl Run {
    pub fn of<H>(read: &ReadSession<'_, H>, reports: &JobReports) -> Self {
        let terminal_state = read.profile.session.facts.terminal_state;
        Self::of_log(read.log.path, read.log.format, terminal_state, reports)
    }

    pub fn of_log(
        log: &Path,
        format: &str,
        terminal_state: Option<TerminalState>,
        reports: &JobReports,
    ) -> Self {
        let trial = trial::of_log(log, reports);
        let has_completed = terminal_state == Some(TerminalState::Completed);
        let breaks_off = writes_trajectories(format) && !has_completed;
        let was_stopped = trial.as_ref().is_some_and(|trial| trial.was_stopped);
        Self { trial, is_unfinished: breaks_off || was_stopped }
    }

    pub fn outcome_name(&self) -> Option<&'static str> {
        Some(self.trial.as_ref()?.outcome?.name())
    }

    /// Adds the trial's problems to `warnings`. One that many trials share is added once.
    pub fn add_problems_to(&self, warnings: &mut Vec<String>) {
        for problem in self.trial.iter().flat_map(|trial| &trial.problems) {
            if !warnings.contains(problem) {
                warnings.push(problem.clone());
            }
        }
    }
}

/// Every trial of the jobs that a search took in.
#[derive(Default)]
pub struct JobTrials {
    /// One for each log, whether or not that can be read.
    pub with_log: Vec<Trial>,
    pub without_log: Vec<Trial>,
}

impl JobTrials {
    pub fn of(catalog: &Catalog, reports: &JobReports) -> Self {
        let with_log: Vec<Trial> =
            catalog.logs.iter().filter_map(|log| trial::of_log(log.path(), reports)).collect();
        let mut by_job = BTreeMap::<&Path, Vec<&Trial>>::new();
        for trial in &with_log {
            by_job.entry(&trial.job).or_default().push(trial);
        }
        let mut without_log = Vec::new();
        for (job, known) in by_job {
            if catalog.covers(job) {
                without_log.extend(trial::others_of_job(job, &known, reports));
            }
        }
        without_log.order_by(|a, b| a.place.cmp(&b.place));
        Self { with_log, without_log }
    }

    /// Whether an agent may have run, and so cost money, without leaving a log.
    pub fn may_lack_spending(&self) -> bool {
        self.without_log.iter().any(|trial| !trial.never_started)
    }

    /// Names the first of the trials without a log, and each of their files that could not be read.
    pub fn warnings(&self) -> Vec<String> {
        let Some(first) = self.without_log.first() else { return Vec::new() };
        let others = match self.without_log.len() as u64 - 1 {
            0 => String::new(),
            count => format!(", nor did {}", counted(count, "other")),
        };
        let mut warnings =
            vec![format!("{}: the trial left no log{others}", first.place.display())];
        for problem in self.without_log.iter().flat_map(|trial| &trial.problems) {
            if !warnings.contains(problem) {
                warnings.push(problem.clone());
            }
        }
        warnings
    }
}
