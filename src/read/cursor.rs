//! How far one log has been read, and what was wrong in it.

use std::io;

use serde::{Deserialize, Serialize};

use super::block_decoder::DecodedBlock;
use crate::format::RecordWarning;
use crate::input::records::Damage;
use crate::input::stamp::Stamp;
use crate::input::store::definition::{EarlierRead, OpenLog, Store};
use crate::model::collections::Name;
use crate::model::event::Event;

const LINES_KEPT: usize = 100;
const UNKNOWN_KINDS_KEPT: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Cursor {
    /// In the bytes that the store gives, so after decompression.
    pub offset: u64,
    pub line_breaks: u64,
    pub records: u64,
    /// The records from which nothing was read, since their type is unknown.
    pub unread_records: u64,
    /// Those, and the messages of an unknown type in other records.
    pub unknown_records: u64,
    /// The first kinds of those, in the order in which they came.
    pub unknown_kinds: Vec<UnknownKind>,
    pub damaged: LineProblems<Damage>,
    /// How many of the damaged lines may have held a response.
    pub lost_responses: u64,
    pub warned: LineProblems<RecordWarning>,
    /// Why the log could not be read to its end.
    pub failure: Option<String>,
    /// The last read stopped at a deadline.
    pub is_partial: bool,
    /// `None` until a read has finished.
    pub last_read: Option<EarlierRead>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct UnknownKind {
    pub kind: Name,
    pub count: u64,
    pub first_line: u64,
}

/// How many lines had a kind of problem, and the first of them.
#[derive(Debug, Serialize, Deserialize)]
pub struct LineProblems<T> {
    pub count: u64,
    pub first: Vec<(u64, T)>,
}

impl<T> Default for LineProblems<T> {
    fn default() -> Self {
        Self { count: 0, first: Vec::new() }
    }
}

impl<T> LineProblems<T> {
    fn add(&mut self, line: u64, problem: T) {
        self.count += 1;
        if self.first.len() < LINES_KEPT {
            self.first.push((line, problem));
        }
    }
}

/// What has become of a log since it was last read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Freshness {
    Unchanged,
    /// There is more to read, and what was read still holds.
    Appended,
    Rewritten,
}

impl Cursor {
    /// Moves past a block, and gives its events their line numbers in the log.
    pub fn advance(&mut self, decoded: &mut DecodedBlock) {
        let lines_before = self.line_breaks;
        for event in &mut decoded.builder.events {
            if let Event::Record(record) = event {
                record.line += lines_before;
            }
        }
        for &(line, damage) in &decoded.damaged {
            self.damaged.add(lines_before + line, damage);
        }
        for found in &decoded.builder.warnings {
            self.warned.add(lines_before + found.line, found.warning);
        }
        self.offset += decoded.bytes;
        self.line_breaks += decoded.line_breaks;
        self.records += decoded.records;
        self.unread_records += decoded.unread_records;
        self.lost_responses += decoded.lost_responses;
        for unknown in &decoded.builder.unknown_records {
            self.add_unknown_record(&unknown.kind, lines_before + unknown.line);
        }
    }

    fn add_unknown_record(&mut self, kind: &Name, line: u64) {
        self.unknown_records += 1;
        if let Some(known) = self.unknown_kinds.iter_mut().find(|known| known.kind == kind) {
            known.count += 1;
        } else if self.unknown_kinds.len() < UNKNOWN_KINDS_KEPT {
            self.unknown_kinds.push(UnknownKind { kind: kind.clone(), count: 1, first_line: line });
        }
    }

    /// Ends a read of `log`. Only a reader that `follows` it needs a bookmark to resume from.
    pub fn finish(&mut self, store: &dyn Store, log: &OpenLog, follows: bool) -> io::Result<()> {
        let stamp = store.stamp(log);
        if self.offset >= stamp.length {
            self.is_partial = false;
        }
        let bookmark = if follows { store.bookmark(log, self.offset)? } else { None };
        self.last_read = Some(EarlierRead { stamp, offset: self.offset, bookmark });
        Ok(())
    }

    /// Whether all of a log with this stamp has been read.
    pub fn is_current(&self, stamp: Stamp) -> bool {
        self.last_read.is_some_and(|read| read.stamp == stamp) && !self.is_partial
    }

    pub fn freshness(&self, store: &dyn Store, log: &OpenLog) -> io::Result<Freshness> {
        let Some(earlier) = &self.last_read else { return Ok(Freshness::Appended) };
        if !store.continues(log, earlier)? {
            return Ok(Freshness::Rewritten);
        }
        if self.is_current(store.stamp(log)) {
            return Ok(Freshness::Unchanged);
        }
        Ok(Freshness::Appended)
    }
}
