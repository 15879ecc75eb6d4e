//! The parent chain of the current epoch: repeated records, missing parents, and rewinds.

use serde::{Deserialize, Serialize};

use crate::model::event::{Parent, Record};
use crate::model::id::Digest;
use crate::model::units::{Map, Set};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Chain {
    seen: Set<Digest>,
    /// Parents that have been named and not seen. Some are written after their children.
    awaited: Set<Digest>,
    /// For each parent of a prompt, the serial number of that prompt's first item.
    prompts: Map<Digest, u64>,
    last: Option<Digest>,
    /// Some writers give every record a null parent, which is no new beginning.
    last_had_parent: bool,
}

/// How a record stands in the chain.
#[derive(Clone, Copy, Debug, Default)]
pub struct Link {
    pub is_repeat: bool,
    /// It starts a new conversation in a file that already had one.
    pub is_new_root: bool,
    pub was_awaited: bool,
    pub missing_parent: Option<Digest>,
}

impl Chain {
    pub fn link(&mut self, record: &Record) -> Link {
        let mut link = Link::default();
        let Some(id) = record.id.filter(|_| record.parent != Parent::Unchained) else {
            return link;
        };
        link.is_repeat = !self.seen.insert(id);
        link.was_awaited = !self.awaited.is_empty() && self.awaited.remove(&id);
        match record.parent {
            Parent::Is(parent) if self.last != Some(parent) && !self.seen.contains(&parent) => {
                self.awaited.insert(parent);
                link.missing_parent = Some(parent);
            }
            Parent::Root => link.is_new_root = self.last_had_parent && !link.is_repeat,
            _ => {}
        }
        (self.last, self.last_had_parent) = (Some(id), record.parent != Parent::Root);
        link
    }

    /// Notes a prompt. If an earlier one had the same parent, returns where that branch began.
    pub fn prompt(&mut self, parent: Digest, serial: u64) -> Option<u64> {
        self.prompts.insert(parent, serial)
    }

    /// Whether this is the first copy of a piece.
    pub fn is_first(&mut self, key: Digest) -> bool {
        self.seen.insert(key)
    }

    /// Forgets the records that have left the context, so that memory stays bounded.
    pub fn restart(&mut self, kept: impl Iterator<Item = Digest>) {
        *self = Self { seen: kept.chain(self.last).collect(), last: self.last, ..Self::default() };
    }
}
