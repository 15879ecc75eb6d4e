//! The one fold behind every command: a session, and the streaming metrics that watch it.

use serde::{Deserialize, Serialize};

use super::avoidable::Avoidable;
use super::cache::Cache;
use super::context_curve::ContextCurve;
use super::drift::Drift;
use super::forecast::GrowthRate;
use super::loops::Loops;
use super::signal::DepartedItems;
use super::step::FoldStep;
use crate::model::collections::Name;
use crate::model::dialect::Dialect;
use crate::model::event::{Event, Replay};
use crate::session::change::Change;
use crate::session::keep::Keep;
use crate::session::settings::FoldSettings;
use crate::session::state::Session;

#[derive(Debug, Serialize, Deserialize)]
pub struct Profile {
    pub session: Session,
    pub cache: Cache,
    pub avoidable: Avoidable,
    pub loops: Loops,
    pub drift: Drift,
    pub context_curve: ContextCurve,
    pub(super) growth_rate: GrowthRate,
    pub(super) departed: DepartedItems,
    /// Empty between events. It is kept so that no event has to allocate one.
    #[serde(skip)]
    changes: Vec<Change>,
}

impl Profile {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            session: Session::new(dialect),
            cache: Cache::default(),
            avoidable: Avoidable::default(),
            loops: Loops::default(),
            drift: Drift::default(),
            context_curve: ContextCurve::default(),
            growth_rate: GrowthRate::default(),
            departed: DepartedItems::default(),
            changes: Vec::new(),
        }
    }

    /// Folds an event from the session's own file, or from the file of `subagent`, and shows what
    /// it changed to `history` and to each metric.
    pub fn apply(
        &mut self,
        event: &Event,
        subagent: Option<&Name>,
        settings: &FoldSettings,
        history: &mut impl Keep,
    ) {
        if let Event::Replay(replay) = event {
            self.replay(replay, settings, history);
            return;
        }
        match subagent {
            None => self.session.apply(event, settings, &mut self.changes),
            Some(name) => {
                self.session.apply_from_subagent(name, event, settings, &mut self.changes);
            }
        }
        history.observe(event, &self.changes, &self.session);
        history.record(event, subagent, &self.changes);
        if !self.changes.is_empty() {
            self.update_metrics(event, settings);
        }
    }

    /// Starts again, and folds the events of the log that was exported.
    fn replay<H: Keep>(&mut self, replay: &Replay, settings: &FoldSettings, history: &mut H) {
        let header = std::mem::take(&mut self.session.facts);
        // These two describe the list of calls, which is the export's own.
        let Dialect { many_sessions, reply_style, .. } = self.session.dialect;
        *self = Self::new(Dialect { many_sessions, reply_style, ..replay.dialect });
        *history = H::new(&settings.keep);
        for file in &replay.files {
            for event in &file.events {
                self.apply(event, file.subagent.as_ref(), settings, history);
            }
        }
        history.replace_text(&replay.transcript);
        self.session.facts.add_header(header);
        self.session.facts.host_rules = Some(replay.host.clone());
    }

    fn update_metrics(&mut self, event: &Event, settings: &FoldSettings) {
        let content = match event {
            Event::Content(content) => Some(&content.kind),
            _ => None,
        };
        for change in &self.changes {
            let step = FoldStep { change, content, session: &self.session, settings };
            self.cache.observe(&step);
            self.avoidable.observe(&step, &self.cache);
            self.loops.observe(&step);
            self.drift.observe(&step);
            self.context_curve.observe(&step);
            self.growth_rate.observe(&step);
            self.departed.observe(&step);
        }
        self.changes.clear();
    }
}
