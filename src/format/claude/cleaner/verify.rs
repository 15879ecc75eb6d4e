//! Verifies a copy, by comparing an inventory of it with one of the original.

use std::fs::File;

use super::record::RawObject;
use crate::format::cleaner::IMAGE_PLACEHOLDER;
use crate::input::raw_lines::for_each_line;
use crate::model::collections::{Map, Set};
use crate::model::id::{Digest, RecordId};

/// A longer string is not taken for a record's id.
const LONGEST_ID_BYTES: usize = 64;

/// What a transcript holds that its copy must hold too, and which records the copy can do without.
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
    /// Each progress record's parent.
    pub progress_parents: Map<String, Option<String>>,
    /// Records that must stay, as they are named where the name cannot be changed.
    pub pinned: Set<String>,
}

impl TranscriptInventory {
    pub fn read(file: File) -> anyhow::Result<Self> {
        let mut inventory = Self::default();
        for_each_line(file, |line| {
            inventory.add_line(line);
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

    fn add_line(&mut self, line: &[u8]) {
        let Some(records) = RawObject::parse_line(line) else {
            self.unparsed_hash = self.unparsed_hash.and(line.trim_ascii_end());
            self.pin_ids_in(&String::from_utf8_lossy(line));
            return;
        };
        for record in &records {
            self.add_record(record);
        }
    }

    /// Pins whatever in `json` may be a quoted id.
    fn pin_ids_in(&mut self, json: &str) {
        for word in json.split('"') {
            if word.len() <= LONGEST_ID_BYTES {
                self.pinned.insert(word.to_owned());
            }
        }
    }

    fn add_record(&mut self, record: &RawObject) {
        let id: Option<String> = record.get("uuid");
        let parent: Option<String> = record.get("parentUuid");
        if let Some(id) = &id {
            self.records.insert(RecordId(Digest::of(id)));
        }
        if let Some(parent) = &parent {
            self.parents.insert(RecordId(Digest::of(parent)));
        }
        match &*record.text("type") {
            "progress" => {
                if let Some(id) = id {
                    self.progress_parents.insert(id, parent);
                }
            }
            "system" => self.pin_ids_in(record.raw("compactMetadata").unwrap_or_default()),
            "user" | "assistant" => self.add_message(&record.get("message").unwrap_or_default()),
            _ => {}
        }
    }

    fn add_message(&mut self, message: &RawObject) {
        let Some(blocks) = message.get::<Vec<RawObject>>("content") else {
            self.messages_hash = self.messages_hash.and(message.raw("content").unwrap_or_default());
            return;
        };
        for block in &blocks {
            self.add_block(block);
        }
    }

    fn add_block(&mut self, block: &RawObject) {
        match &*block.text("type") {
            "tool_use" => {
                self.messages_hash = self.messages_hash.and(block.to_json());
                self.tool_ids_hash = self.tool_ids_hash.and(&*block.text("id"));
            }
            "tool_result" => {
                self.tool_ids_hash = self.tool_ids_hash.and(&*block.text("tool_use_id"));
            }
            "image" => {}
            "text" if block.text("text") == IMAGE_PLACEHOLDER => {}
            _ => self.messages_hash = self.messages_hash.and(block.to_json()),
        }
    }
}
