//! Keeps the chain of parents whole when progress records are dropped from it.

use super::record::RawObject;
use super::verify::TranscriptInventory;
use crate::model::collections::Map;

/// The members in which one record names another.
const LINK_KEYS: [&str; 3] = ["parentUuid", "logicalParentUuid", "leafUuid"];

/// The records that are dropped from the chain.
#[derive(Default)]
pub struct DroppedRecords {
    /// An ancestor of each, which may be dropped too.
    ancestors: Map<String, Option<String>>,
}

impl DroppedRecords {
    /// The progress records that can go.
    pub fn progress_in(original: &TranscriptInventory) -> Self {
        let mut ancestors = original.progress_parents.clone();
        // A root stays: the records after it would otherwise each seem to begin a conversation.
        ancestors.retain(|id, parent| parent.is_some() && !original.pinned.contains(id));
        Self { ancestors }
    }

    pub fn contains(&self, id: &str) -> bool {
        self.ancestors.contains_key(id)
    }

    /// Points each link from `record` to a dropped record at the nearest ancestor that stays.
    pub fn relink(&mut self, record: &mut RawObject) {
        for key in LINK_KEYS {
            if let Some(id) = record.get::<String>(key)
                && self.contains(&id)
            {
                let ancestor = self.nearest_kept_ancestor(id);
                record.set(key, ancestor);
            }
        }
    }

    /// The answer is remembered for each record on the way, which keeps long chains linear.
    fn nearest_kept_ancestor(&mut self, id: String) -> Option<String> {
        let mut passed = Vec::new();
        let mut current = Some(id);
        while let Some(id) = &current {
            // Taking each record out as it is passed ends the walk even in a cycle.
            let Some((dropped, ancestor)) = self.ancestors.remove_entry(id) else {
                break;
            };
            passed.push(dropped);
            current = ancestor;
        }
        for dropped in passed {
            self.ancestors.insert(dropped, current.clone());
        }
        current
    }
}
