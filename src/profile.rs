//! The one fold behind every command: a session, and the streaming metrics that watch it.

use serde::{Deserialize, Serialize};

use crate::event::{Dialect, Event};
use crate::metric::Step;
use crate::metric::drift::Drift;
use crate::metric::forecast::Steps;
use crate::metric::growth::Growth;
use crate::metric::noise::Departed;
use crate::metric::timeline::Timeline;
use crate::session::{Change, Rules, Session};
use crate::units::Name;

#[derive(Debug, Serialize, Deserialize)]
pub struct Profile {
    pub session: Session,
    pub drift: Drift,
    pub steps: Steps,
    pub growth: Growth,
    pub departed: Departed,
    /// Grows with the log, so it is kept on request and never saved.
    #[serde(skip)]
    pub timeline: Option<Timeline>,
    #[serde(skip)]
    changes: Vec<Change>,
}

impl Profile {
    pub fn new(dialect: Dialect, keeps_history: bool) -> Self {
        Self {
            session: Session::new(dialect),
            drift: Drift::default(),
            steps: Steps::default(),
            growth: Growth::default(),
            departed: Departed::default(),
            timeline: keeps_history.then(Timeline::default),
            changes: Vec::new(),
        }
    }

    /// Folds an event from the session's own file, or from that of the subagent `agent`.
    pub fn apply(&mut self, event: &Event, agent: Option<&Name>, rules: &Rules) {
        match agent {
            None => self.session.apply(event, rules, &mut self.changes),
            Some(agent) => self.session.apply_from(agent, event, rules),
        }
        let piece = match event {
            Event::Piece(piece) => Some(&**piece),
            _ => None,
        };
        for change in self.changes.drain(..) {
            let step = Step { change: &change, piece, session: &self.session, rules };
            self.drift.observe(&step);
            self.steps.observe(&step);
            self.growth.observe(&step);
            self.departed.observe(&step);
            self.timeline.iter_mut().for_each(|timeline| timeline.observe(&step));
        }
    }
}
