//! Rewrites a transcript a line at a time, dropping some records and editing the others.

use std::fs::File;
use std::io::{self, Write};

use super::chain::DroppedRecords;
use super::content;
use super::record::RawObject;
use super::verify::TranscriptInventory;
use crate::format::cleaner::{CleanEdits, CleanRemovals, TranscriptRewriter};
use crate::report::clean::CleanKind;

const SESSION_ID_KEYS: [&str; 2] = ["sessionId", "session_id"];

pub struct ClaudeRewriter<'a> {
    edits: &'a CleanEdits,
    original: TranscriptInventory,
    dropped: DroppedRecords,
    removals: CleanRemovals,
}

impl<'a> ClaudeRewriter<'a> {
    pub fn new(edits: &'a CleanEdits, original: TranscriptInventory) -> Self {
        let dropped = if edits.removes(CleanKind::Progress) {
            DroppedRecords::progress_in(&original)
        } else {
            DroppedRecords::default()
        };
        Self { edits, original, dropped, removals: CleanRemovals::default() }
    }

    /// The kind that `record` is dropped as, or `None` if it stays.
    fn dropped_as(&self, record: &RawObject) -> Option<CleanKind> {
        let record_type = record.text("type");
        let id = record.text("uuid");
        // A record with an id is a link in the chain of parents.
        let is_in_chain = !id.is_empty();

        if record_type == "progress" {
            let can_go = !is_in_chain || self.dropped.contains(&id);
            if can_go && self.edits.removes(CleanKind::Progress) {
                return Some(CleanKind::Progress);
            }
        }
        if is_in_chain {
            return None;
        }
        if record_type.starts_with("api-request") || record_type == "cost-state" {
            return Some(CleanKind::Requests);
        }
        if record_type.starts_with("file-history-") && self.edits.removes(CleanKind::Snapshots) {
            return Some(CleanKind::Snapshots);
        }
        None
    }

    fn edit(&mut self, record: &mut RawObject) {
        for key in SESSION_ID_KEYS {
            if record.has(key) {
                record.set(key, &self.edits.session_id);
            }
        }
        self.dropped.relink(record);
        if record.text("type") == "user" {
            self.edit_user_record(record);
        }
    }

    fn edit_user_record(&mut self, record: &mut RawObject) {
        let has_replaced = content::replace_in(record, self.edits, &mut self.removals);
        // The client's own copy of a result holds the text that was removed.
        if has_replaced || self.edits.removes(CleanKind::ToolMetadata) {
            let removed_bytes = record.remove("toolUseResult");
            if let Some(bytes) = removed_bytes {
                self.removals.add(CleanKind::ToolMetadata, bytes);
            }
        }
    }
}

impl TranscriptRewriter for ClaudeRewriter<'_> {
    fn rewrite_line(&mut self, line: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let Some(records) = RawObject::parse_line(line) else {
            // Without a line break, a cut last line would swallow what is appended on resuming.
            out.write_all(line.strip_suffix(b"\n").unwrap_or(line))?;
            return out.write_all(b"\n");
        };
        for mut record in records {
            if let Some(kind) = self.dropped_as(&record) {
                self.removals.add(kind, record.to_json().len() + "\n".len());
            } else {
                self.edit(&mut record);
                writeln!(out, "{}", record.to_json())?;
            }
        }
        Ok(())
    }

    fn verify(&self, copy: File) -> anyhow::Result<Option<&'static str>> {
        let copy = TranscriptInventory::read(copy)?;
        Ok(self.original.fault_in(&copy))
    }

    fn finish(self: Box<Self>) -> CleanRemovals {
        self.removals
    }
}
