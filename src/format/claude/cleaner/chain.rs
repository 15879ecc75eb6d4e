//! Keeps the chain of parents whole when progress records are dropped from it.

use std::fs::File;

use super::record::{RawObject, visit_records};
use crate::input::raw_lines::for_each_line_in_parallel;
use crate::json::{Parser, Spelled};
use crate::model::collections::{Map, Set};
use crate::model::id::Digest;

/// The members in which one record names another.
const LINK_KEYS: [&str; 3] = ["parentUuid", "logicalParentUuid", "leafUuid"];

/// A longer string is not taken for a record's id.
const LONGEST_ID_BYTES: usize = 64;

/// What a run of lines says of which progress records can go.
#[derive(Default)]
struct ChainLinks {
    /// Each progress record's parent.
    progress_parents: Vec<(Digest, Option<Box<str>>)>,
    /// Records that must stay, as they are named where the name cannot be changed.
    pinned: Vec<Digest>,
}

impl ChainLinks {
    fn add_line(parser: &mut Parser, line: &[u8], links: &mut Self) {
        let is_readable = visit_records(parser, line, &mut |record| links.add_record(record));
        if !is_readable {
            links.pin_ids_in(&String::from_utf8_lossy(line));
        }
    }

    fn add_record(&mut self, record: Spelled<'_>) {
        let [kind, id, parent] = record.value.pick(["type", "uuid", "parentUuid"]);
        if kind.text() == "progress"
            && let Some(id) = id.str()
        {
            self.progress_parents.push((Digest::of(id), parent.str().map(Into::into)));
        } else if kind.text() == "system" {
            self.pin_ids_in(RawObject::of(record).get("compactMetadata").text);
        }
    }

    /// Pins whatever in `json` may be a quoted id.
    fn pin_ids_in(&mut self, json: &str) {
        for word in json.split('"') {
            if word.len() <= LONGEST_ID_BYTES {
                self.pinned.push(Digest::of(word));
            }
        }
    }
}

/// The records that are dropped from the chain.
#[derive(Default)]
pub struct DroppedRecords {
    /// The nearest ancestor of each that stays.
    ancestors: Map<Digest, Option<Box<str>>>,
}

impl DroppedRecords {
    /// The progress records that can go.
    pub fn progress_in(original: File, threads: usize) -> anyhow::Result<Self> {
        let mut dropped = Self::default();
        let mut in_order = Vec::new();
        let mut pinned = Set::default();
        for_each_line_in_parallel(original, threads, &ChainLinks::add_line, &mut |links| {
            in_order.extend(links.progress_parents.iter().map(|(id, _)| *id));
            dropped.ancestors.extend(links.progress_parents);
            pinned.extend(links.pinned);
            Ok(())
        })?;
        // A root stays: the records after it would otherwise each seem to begin a conversation.
        dropped.ancestors.retain(|id, parent| parent.is_some() && !pinned.contains(id));
        for id in in_order {
            dropped.skip_dropped_ancestors(id);
        }
        Ok(dropped)
    }

    pub fn contains(&self, id: &str) -> bool {
        self.ancestors.contains_key(&Digest::of(id))
    }

    /// Points each link from `record` to a dropped record at the nearest ancestor that stays.
    pub fn relink(&self, record: &mut RawObject<'_>) {
        for key in LINK_KEYS {
            if let Some(id) = record.get(key).value.str()
                && let Some(ancestor) = self.ancestors.get(&Digest::of(id))
            {
                record.set_text(key, ancestor.as_deref());
            }
        }
    }

    /// The answer is kept for each record on the way, which keeps long chains linear. Records that
    /// form a cycle have no ancestor that stays.
    fn skip_dropped_ancestors(&mut self, first: Digest) {
        let mut passed = Vec::new();
        let mut nearest = None;
        let mut next = Some(first);
        // Emptying each entry as it is passed ends the walk even in a cycle.
        while let Some(id) = next
            && let Some(ancestor) = self.ancestors.get_mut(&id)
        {
            passed.push(id);
            nearest = ancestor.take();
            next = nearest.as_deref().map(Digest::of);
        }
        for id in passed {
            self.ancestors.insert(id, nearest.clone());
        }
    }
}
