//! Verifies a copy, by comparing an inventory of it with one of the original.

use std::fs::File;

use super::record::{RawObject, visit_records};
use crate::format::cleaner::IMAGE_PLACEHOLDER;
use crate::input::raw_lines::for_each_line;
use crate::json::{Parser, Spelled};
use crate::model::collections::Set;
use crate::model::id::{Digest, RecordId};

/// What a transcript holds that its copy must hold too.
#[derive(Default)]
pub struct TranscriptInventory {
    /// The hash of every message in order, apart from images and tool results.
    messages_hash: Digest,
    /// The hash of the ids of tool calls and results, in order.
    tool_ids_hash: Digest,
    /// The hash of the lines that cannot be parsed, in order.
    unparsed_hash: Digest,
    records: Set<RecordId>,
    /// The records that another names as its parent.
    parents: Set<RecordId>,
}

impl TranscriptInventory {
    pub fn read(file: File) -> anyhow::Result<Self> {
        let mut inventory = Self::default();
        let mut parser = Parser::default();
        for_each_line(file, |line| {
            inventory.add_line(&mut parser, line);
            Ok(())
        })?;
        Ok(inventory)
    }

    /// The first way in which `copy` falls short of this, the original.
    pub fn fault_in(&self, copy: &Self) -> Option<&'static str> {
        if copy.messages_hash != self.messages_hash {
            return Some("a prompt or reply differs");
        }
        if copy.tool_ids_hash != self.tool_ids_hash {
            return Some("a tool call or result is missing");
        }
        if copy.unparsed_hash != self.unparsed_hash {
            return Some("an unreadable line differs");
        }
        for parent in &copy.parents {
            if !copy.records.contains(parent) && self.records.contains(parent) {
                return Some("a record has lost its parent");
            }
        }
        None
    }

    fn add_line(&mut self, parser: &mut Parser, line: &[u8]) {
        let is_readable = visit_records(parser, line, &mut |record| self.add_record(record));
        if !is_readable {
            self.unparsed_hash = self.unparsed_hash.and(line.trim_ascii_end());
        }
    }

    fn add_record(&mut self, record: Spelled<'_>) {
        let record = RawObject::of(record);
        if let Some(id) = record.get("uuid").value.str() {
            self.records.insert(RecordId(Digest::of(id)));
        }
        if let Some(parent) = record.get("parentUuid").value.str() {
            self.parents.insert(RecordId(Digest::of(parent)));
        }
        if matches!(record.text("type"), "user" | "assistant") {
            self.add_message(&RawObject::of(record.get("message")));
        }
    }

    fn add_message(&mut self, message: &RawObject<'_>) {
        let content = message.get("content");
        let Some(blocks) = RawObject::list(content) else {
            self.messages_hash = self.messages_hash.and(content.text);
            return;
        };
        for block in &blocks {
            self.add_block(block);
        }
    }

    fn add_block(&mut self, block: &RawObject<'_>) {
        match block.text("type") {
            "tool_use" => {
                self.messages_hash = self.messages_hash.and(block.to_json());
                self.tool_ids_hash = self.tool_ids_hash.and(block.text("id"));
            }
            "tool_result" => {
                self.tool_ids_hash = self.tool_ids_hash.and(block.text("tool_use_id"));
            }
            "image" => {}
            "text" if block.text("text") == IMAGE_PLACEHOLDER => {}
            _ => self.messages_hash = self.messages_hash.and(block.to_json()),
        }
    }
}
