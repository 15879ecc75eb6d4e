//! The one fold behind every command: a session, and the streaming metrics that watch it.

use serde::{Deserialize, Serialize};

use crate::metric::Step;
use crate::metric::cache::Cache;
use crate::metric::calls::Calls;
use crate::metric::drift::Drift;
use crate::metric::forecast::Steps;
use crate::metric::growth::Growth;
use crate::metric::loops::Loops;
use crate::metric::noise::Departed;
use crate::metric::timeline::Timeline;
use crate::model::event::{Dialect, Event};
use crate::model::units::Name;
use crate::session::journal::Journal;
use crate::session::{Change, Rules, Session};

#[derive(Debug, Serialize, Deserialize)]
pub struct Profile {
    pub session: Session,
    pub cache: Cache,
    pub loops: Loops,
    pub drift: Drift,
    pub steps: Steps,
    pub growth: Growth,
    pub departed: Departed,
    /// Grows with the log, so it is kept on request and never saved.
    #[serde(skip)]
    timeline: Timeline,
    #[serde(skip)]
    keeps_history: bool,
    #[serde(skip)]
    journal: Journal,
    #[serde(skip)]
    keeps_text: bool,
    #[serde(skip)]
    changes: Vec<Change>,
}

impl Profile {
    pub fn new(dialect: Dialect, keeps_history: bool, keeps_text: bool) -> Self {
        Self {
            session: Session::new(dialect),
            cache: Cache::default(),
            loops: Loops::default(),
            drift: Drift::default(),
            steps: Steps::default(),
            growth: Growth::default(),
            departed: Departed::default(),
            timeline: Timeline::default(),
            keeps_history,
            journal: Journal::default(),
            keeps_text,
            changes: Vec::new(),
        }
    }

    pub fn history(&self) -> &Timeline {
        debug_assert!(self.keeps_history);
        &self.timeline
    }

    pub fn journal(&self) -> &Journal {
        debug_assert!(self.keeps_text);
        &self.journal
    }

    pub fn calls(&self) -> Calls<'_> {
        Calls::of(&self.session, self.history(), self.journal())
    }

    /// Folds an event from the session's own file, or from that of the subagent `agent`.
    pub fn apply(&mut self, event: &Event, agent: Option<&Name>, rules: &Rules) {
        match agent {
            None => self.session.apply(event, rules, &mut self.changes),
            Some(agent) => self.session.apply_from(agent, event, rules),
        }
        if self.keeps_text {
            self.journal.observe(event, &self.changes, &self.session);
        }
        let piece = match event {
            Event::Content(piece) => Some(&**piece),
            _ => None,
        };
        for change in self.changes.drain(..) {
            let step = Step { change: &change, piece, session: &self.session, rules };
            self.cache.observe(&step);
            self.loops.observe(&step);
            self.drift.observe(&step);
            self.steps.observe(&step);
            self.growth.observe(&step);
            self.departed.observe(&step);
            if self.keeps_history {
                self.timeline.observe(&step);
            }
        }
    }
}
