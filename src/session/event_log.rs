//! A session's events without their text, kept so that an export can carry them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::change::Change;
use crate::model::collections::Name;
use crate::model::content::Content;
use crate::model::event::{Event, Fact};
use crate::model::id::ResponseId;
use crate::model::response::Response;
use crate::sys::spill::{Spill, SpilledList};

/// The default keeps nothing.
#[derive(Debug, Default)]
pub struct EventLog {
    /// In the order in which they were folded.
    pub files: Vec<LoggedFile>,
    spill: Option<Arc<Spill>>,
}

/// A run of events from the session's own log, or from the file of `subagent`.
#[derive(Debug)]
pub struct LoggedFile {
    pub subagent: Option<Name>,
    pub events: SpilledList<LoggedEvent>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LoggedEvent {
    pub event: Event,
    /// The response that the event is a line of. Its id need not be the one that the line has.
    pub response: Option<ResponseId>,
}

impl EventLog {
    pub(super) fn new(spill: Option<Arc<Spill>>) -> Self {
        Self { files: Vec::new(), spill }
    }

    /// `changes` are what `event` has just done.
    pub(super) fn add(&mut self, event: &Event, subagent: Option<&Name>, changes: &[Change]) {
        let Some(spill) = &self.spill else { return };
        let mut response = None;
        let event = match event {
            Event::Record(_) => event.clone(),
            Event::Response(line) => {
                response = changes.iter().find_map(response_of).or(line.id);
                Event::Response(Box::new(Response { detail: None, ..*line.clone() }))
            }
            // Of a subagent's file, the fold takes only the bill.
            _ if subagent.is_some() => return,
            // An export has the title already, if it has content.
            Event::Fact(fact) if matches!(**fact, Fact::Title(_)) => return,
            Event::Content(content) => {
                let kind = content.kind.clone();
                let names = content.names.clone();
                Event::Content(Box::new(Content { kind, names, text: None, ..**content }))
            }
            _ => event.clone(),
        };
        if self.files.last().is_none_or(|file| file.subagent.as_ref() != subagent) {
            let events = SpilledList::new(spill);
            self.files.push(LoggedFile { subagent: subagent.cloned(), events });
        }
        if let Some(file) = self.files.last_mut() {
            file.events.push(&LoggedEvent { event, response });
        }
    }
}

fn response_of(change: &Change) -> Option<ResponseId> {
    match change {
        Change::ResponseLine(id) => Some(*id),
        _ => None,
    }
}
