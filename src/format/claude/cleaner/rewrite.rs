//! Rewrites a transcript a line at a time, dropping some records and editing the others.

use std::fs::File;

use super::chain::DroppedRecords;
use super::content;
use super::record::{RawObject, visit_records};
use super::verify::TranscriptInventory;
use crate::format::cleaner::{CleanEdits, CleanRemovals, Rewritten, TranscriptRewriter};
use crate::json::Parser;
use crate::report::clean::CleanKind;

const SESSION_ID_KEYS: [&str; 2] = ["sessionId", "session_id"];

pub struct ClaudeRewriter<'a> {
    pub edits: &'a CleanEdits,
    pub dropped: DroppedRecords,
}

impl ClaudeRewriter<'_> {
    /// The kind that `record` is dropped as, or `None` if it stays.
    fn dropped_as(&self, record: &RawObject<'_>) -> Option<CleanKind> {
        let record_type = record.text("type");
        let id = record.text("uuid");
        // A record with an id is a link in the chain of parents.
        let is_in_chain = !id.is_empty();

        if record_type == "progress" {
            let can_go = !is_in_chain || self.dropped.contains(id);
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

    fn edit(&self, record: &mut RawObject<'_>, removals: &mut CleanRemovals) {
        for key in SESSION_ID_KEYS {
            if record.has(key) {
                record.set_text(key, Some(&self.edits.session_id));
            }
        }
        self.dropped.relink(record);
        if record.text("type") == "user" {
            self.edit_user_record(record, removals);
        }
    }

    fn edit_user_record(&self, record: &mut RawObject<'_>, removals: &mut CleanRemovals) {
        let has_replaced = content::replace_in(record, self.edits, removals);
        // The client's own copy of a result holds the text that was removed.
        if has_replaced || self.edits.removes(CleanKind::ToolMetadata) {
            let removed_bytes = record.remove("toolUseResult");
            if let Some(bytes) = removed_bytes {
                removals.add(CleanKind::ToolMetadata, bytes);
            }
        }
    }
}

impl TranscriptRewriter for ClaudeRewriter<'_> {
    fn rewrite_line(&self, parser: &mut Parser, line: &[u8], out: &mut Rewritten) {
        let is_readable = visit_records(parser, line, &mut |record| {
            let mut record = RawObject::of(record);
            if let Some(kind) = self.dropped_as(&record) {
                out.removals.add(kind, record.length() + "\n".len());
            } else {
                self.edit(&mut record, &mut out.removals);
                out.add_line(record.to_json().as_bytes());
            }
        });
        if !is_readable {
            // Without a line break, a cut last line would swallow what is appended on resuming.
            out.add_line(line.strip_suffix(b"\n").unwrap_or(line));
        }
    }

    fn verify(&self, original: File, copy: File) -> anyhow::Result<Option<&'static str>> {
        let original = TranscriptInventory::read(original)?;
        Ok(original.fault_in(&TranscriptInventory::read(copy)?))
    }
}
