//! How much of a session's past a read keeps. The choice is a type, so code that needs the history
//! cannot be handed a session that was read without it.

use serde::{Deserialize, Serialize};

use super::call_texts::CallTexts;
use super::change::Change;
use super::event_log::EventLog;
use super::history::History;
use super::line_log::LineLog;
use super::settings::KeepSettings;
use super::state::Session;
use crate::model::collections::Name;
use crate::model::event::Event;

/// Implemented by [`NoHistory`], [`History`], [`HistoryWithText`], [`HistoryWithLines`] and the
/// `WorkLog`.
pub trait Keep: Default + Send {
    /// Whether decoders must give the text of all content.
    const NEEDS_TEXT: bool = false;

    /// Whether decoders that give content must give its names too.
    const NEEDS_NAMES: bool = false;

    /// What is kept of a session before its first event.
    fn new(_: &KeepSettings) -> Self {
        Self::default()
    }

    /// Called after each event is folded, with what the event did to `session`.
    fn observe(&mut self, event: &Event, changes: &[Change], session: &Session);

    /// Called after [`observe`](Self::observe), with the subagent whose file holds the event.
    fn record(&mut self, _: &Event, _subagent: Option<&Name>, _: &[Change]) {}

    /// Takes the text of the calls from an export's `transcript`, as its events have none.
    fn replace_text(&mut self, _transcript: &[Event]) {}
}

/// Keeps only what is in context now, so memory stays small and the state can be saved.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NoHistory;

impl Keep for NoHistory {
    fn observe(&mut self, _: &Event, _: &[Change], _: &Session) {}
}

impl Keep for History {
    const NEEDS_NAMES: bool = true;

    fn new(settings: &KeepSettings) -> Self {
        Self::with_settings(settings)
    }

    fn observe(&mut self, event: &Event, changes: &[Change], session: &Session) {
        if let Event::Fact(fact) = event {
            self.add_fact(fact, session);
        }
        for change in changes {
            self.add(change, event, session);
        }
        if let Event::Limit(reading) = event {
            self.limit_readings.push(*reading.clone());
        }
    }
}

/// The history, the text of every call on every thread, and for an export the events too.
#[derive(Debug, Default)]
pub struct HistoryWithText {
    pub history: History,
    pub texts: CallTexts,
    pub events: EventLog,
}

impl Keep for HistoryWithText {
    const NEEDS_TEXT: bool = true;

    fn new(settings: &KeepSettings) -> Self {
        Self {
            history: History::new(settings),
            texts: CallTexts::new(settings),
            events: EventLog::new(settings.events.clone()),
        }
    }

    fn observe(&mut self, event: &Event, changes: &[Change], session: &Session) {
        self.history.observe(event, changes, session);
        self.texts.add(event, changes, session);
    }

    fn record(&mut self, event: &Event, subagent: Option<&Name>, changes: &[Change]) {
        self.events.add(event, subagent, changes);
    }

    fn replace_text(&mut self, transcript: &[Event]) {
        self.texts.replace_with(transcript);
    }
}

/// All of [`HistoryWithText`], and what each line holds.
#[derive(Debug, Default)]
pub struct HistoryWithLines {
    pub with_text: HistoryWithText,
    pub lines: LineLog,
}

impl Keep for HistoryWithLines {
    const NEEDS_TEXT: bool = true;

    fn observe(&mut self, event: &Event, changes: &[Change], session: &Session) {
        self.with_text.observe(event, changes, session);
        self.lines.add_folded(event, changes, session);
    }

    fn record(&mut self, event: &Event, subagent: Option<&Name>, changes: &[Change]) {
        self.with_text.record(event, subagent, changes);
        self.lines.add_logged(event, subagent);
    }

    fn replace_text(&mut self, transcript: &[Event]) {
        self.with_text.replace_text(transcript);
        self.lines.take_text_from(transcript);
    }
}

impl AsRef<History> for History {
    fn as_ref(&self) -> &History {
        self
    }
}

impl AsRef<History> for HistoryWithText {
    fn as_ref(&self) -> &History {
        &self.history
    }
}
