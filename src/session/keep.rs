//! How much of a session's past a read keeps. The choice is a type, so code that needs the history
//! cannot be handed a session that was read without it.

use serde::{Deserialize, Serialize};

use super::call_texts::CallTexts;
use super::change::Change;
use super::history::History;
use super::state::Session;
use crate::model::event::Event;

/// Implemented by [`NoHistory`], [`History`] and [`HistoryWithText`].
pub trait Keep: Default + Send {
    /// Whether decoders must give the text of all content.
    const NEEDS_TEXT: bool = false;

    /// Called after each event is folded, with what the event did to `session`.
    fn observe(&mut self, event: &Event, changes: &[Change], session: &Session);
}

/// Keeps only what is in context now, so memory stays small and the state can be saved.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NoHistory;

impl Keep for NoHistory {
    fn observe(&mut self, _: &Event, _: &[Change], _: &Session) {}
}

impl Keep for History {
    fn observe(&mut self, event: &Event, changes: &[Change], session: &Session) {
        for change in changes {
            self.add(change, event, session);
        }
    }
}

/// The history, and the text of every call on every thread.
#[derive(Debug, Default)]
pub struct HistoryWithText {
    pub history: History,
    pub texts: CallTexts,
}

impl Keep for HistoryWithText {
    const NEEDS_TEXT: bool = true;

    fn observe(&mut self, event: &Event, changes: &[Change], session: &Session) {
        self.history.observe(event, changes, session);
        self.texts.add(event, changes, session);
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
