//! A session's events without their text, kept so that an export can carry them.

use super::change::Change;
use crate::model::collections::Name;
use crate::model::content::Content;
use crate::model::event::Event;
use crate::model::id::ResponseId;
use crate::model::response::Response;

#[derive(Debug, Default)]
pub struct EventLog {
    /// In the order in which they were folded.
    pub list: Vec<LoggedEvent>,
}

#[derive(Debug)]
pub struct LoggedEvent {
    pub event: Event,
    /// The subagent whose file holds the event.
    pub subagent: Option<Name>,
    /// The response that the event is a line of. Its id need not be the one that the line has.
    pub response: Option<ResponseId>,
}

impl EventLog {
    /// `changes` are what `event` has just done.
    pub(super) fn add(&mut self, event: &Event, subagent: Option<&Name>, changes: &[Change]) {
        let mut response = None;
        let event = match event {
            Event::Record(_) => event.clone(),
            Event::Response(line) => {
                response = changes.iter().find_map(response_of).or(line.id);
                Event::Response(Box::new(Response { detail: None, ..*line.clone() }))
            }
            // Of a subagent's file, the fold takes only the bill.
            _ if subagent.is_some() => return,
            Event::Content(content) => {
                let kind = content.kind.clone();
                let names = content.names.clone();
                Event::Content(Box::new(Content { kind, names, text: None, ..**content }))
            }
            _ => event.clone(),
        };
        self.list.push(LoggedEvent { event, subagent: subagent.cloned(), response });
    }
}

fn response_of(change: &Change) -> Option<ResponseId> {
    match change {
        Change::ResponseLine(id) => Some(*id),
        _ => None,
    }
}
