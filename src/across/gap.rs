//! Spending that a total lacks, and that no counted call may be there to show.

use super::filter::SessionFilter;
use crate::input::store::location::ListedLog;
use crate::model::time::{Period, Time};

/// Calls that may have been made, and could not be read. What is `None` is not known.
#[derive(Clone, Default)]
pub struct Gap {
    pub agent: GapAgent,
    pub project: Option<String>,
    /// The calls were made no sooner than this.
    pub earliest: Option<Time>,
    /// The calls were made no later than this.
    pub latest: Option<Time>,
}

#[derive(Clone, Copy, Default)]
pub enum GapAgent {
    #[default]
    Unknown,
    /// An agent whose logs are refused, and which no filter can name.
    Unsupported,
    /// With the name of its format.
    Known(&'static str),
}

impl Gap {
    /// The gap that a whole log leaves.
    pub fn of_log(log: &ListedLog, agent: GapAgent) -> Self {
        Self { agent, latest: Time::from_system(log.modified), ..Self::default() }
    }

    pub fn may_be_in(&self, period: Period) -> bool {
        let is_before = self.latest.zip(period.start).is_some_and(|(last, start)| last < start);
        let is_after = self.earliest.zip(period.end).is_some_and(|(first, end)| first >= end);
        !is_before && !is_after
    }

    pub fn may_pass(&self, filter: &SessionFilter) -> bool {
        let is_of_other_agent = match self.agent {
            GapAgent::Unknown => false,
            GapAgent::Unsupported => filter.agent.is_some(),
            GapAgent::Known(format) => !filter.admits_agent(format),
        };
        let is_of_other_project = match (&filter.project, &self.project) {
            (Some(wanted), Some(project)) => !wanted.admits(project),
            _ => false,
        };
        !is_of_other_agent && !is_of_other_project
    }
}
