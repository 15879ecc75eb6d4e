//! What a session is as a benchmark's run.

use crate::format::trial::{self, Trial};
use crate::format::writes_trajectories;
use crate::model::event::TerminalState;
use crate::read::session::ReadSession;

#[derive(Clone, Default)]
pub struct Run {
    pub trial: Option<Trial>,
    /// The agent was stopped, or its trajectory breaks off before its work does.
    pub is_unfinished: bool,
}

impl Run {
    pub fn of<H>(read: &ReadSession<'_, H>) -> Self {
        let trial = trial::of_log(read.log.path);
        let has_completed =
            read.profile.session.facts.terminal_state == Some(TerminalState::Completed);
        let breaks_off = writes_trajectories(read.log.format) && !has_completed;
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
