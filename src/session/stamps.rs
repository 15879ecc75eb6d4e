//! The git branch, the client's version and the type of subagent at each response, on any thread.

use std::collections::hash_map::Entry;

use super::state::Session;
use crate::model::collections::Map;
use crate::model::event::Stamp;
use crate::model::id::ResponseId;

#[derive(Debug, Default)]
pub struct Stamps {
    /// Each stamp that differs from the one before, in the order of reading.
    list: Vec<Stamp>,
    places: Map<ResponseId, StampPlace>,
    /// The index of the last stamp of the session's own thread.
    last_on_main: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct StampPlace {
    index: usize,
    /// The response has been seen only as a copy in its parent's log, which has the parent's stamp.
    is_copy: bool,
}

impl Stamps {
    pub fn of(&self, response: ResponseId) -> Option<&Stamp> {
        self.list.get(self.places.get(&response)?.index)
    }

    /// The stamp of what is billed without a response of its own, such as a run's remainder.
    pub fn last(&self) -> Option<&Stamp> {
        self.list.get(self.last_on_main?)
    }

    /// A fork's log may repeat its parent's header, which says nothing of the fork.
    pub(super) fn add(&mut self, stamp: &Stamp, session: &Session) {
        if session.headers.is_parents {
            return;
        }
        if self.list.last() != Some(stamp) {
            self.list.push(stamp.clone());
        }
        if session.record().thread.is_main() {
            self.last_on_main = Some(self.list.len() - 1);
        }
    }

    /// A response has the stamp of its first line.
    pub(super) fn add_response(&mut self, response: ResponseId, session: &Session) {
        let Some(index) = self.list.len().checked_sub(1) else { return };
        let place = StampPlace { index, is_copy: session.record().is_copy };
        match self.places.entry(response) {
            Entry::Vacant(vacant) => {
                vacant.insert(place);
            }
            Entry::Occupied(mut known) if known.get().is_copy && !place.is_copy => {
                known.insert(place);
            }
            Entry::Occupied(_) => {}
        }
    }
}
