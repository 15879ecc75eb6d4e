//! What a transcript holds that a copy must hold too.

use std::fs::File;

use super::record::Object;
use crate::model::id::Digest;
use crate::model::units::{Map, Set};

/// What stands in for an image.
pub const IMAGE_PLACEHOLDER: &str = "[image removed by ctxrot clean]";

#[derive(Default)]
pub struct Census {
    /// Every message in order, apart from images and the content of tool results.
    words: Digest,
    /// The ids of calls and results, in order.
    pairs: Digest,
    unparsed: Digest,
    records: Set<Digest>,
    parents: Set<Digest>,
    /// Each progress record's parent.
    pub progress: Map<String, Option<String>>,
    /// Records that must stay, as they are named where the name cannot be changed.
    pub pinned: Set<String>,
}

impl Census {
    pub fn of(file: File) -> anyhow::Result<Self> {
        let mut census = Self::default();
        super::for_each_line(file, |line| {
            match Object::on_line(line) {
                Some(records) => records.iter().for_each(|record| census.add(record)),
                None => {
                    census.unparsed = census.unparsed.and(line.trim_ascii_end());
                    census.pin(&String::from_utf8_lossy(line));
                }
            }
            Ok(())
        })?;
        Ok(census)
    }

    fn pin(&mut self, text: &str) {
        self.pinned.extend(text.split('"').filter(|word| word.len() <= 64).map(Into::into));
    }

    fn add(&mut self, record: &Object) {
        let (id, parent) = (record.get::<String>("uuid"), record.get::<String>("parentUuid"));
        self.records.extend(id.as_ref().map(Digest::of));
        self.parents.extend(parent.as_ref().map(Digest::of));
        match &*record.text("type") {
            "progress" => self.progress.extend(id.map(|id| (id, parent))),
            "system" => self.pin(record.raw("compactMetadata").unwrap_or_default()),
            "user" | "assistant" => self.add_message(&record.get("message").unwrap_or_default()),
            _ => {}
        }
    }

    fn add_message(&mut self, message: &Object) {
        let Some(blocks) = message.get::<Vec<Object>>("content") else {
            self.words = self.words.and(message.raw("content").unwrap_or_default());
            return;
        };
        for block in blocks {
            match &*block.text("type") {
                "tool_result" => self.pairs = self.pairs.and(&*block.text("tool_use_id")),
                "image" => {}
                "text" if block.text("text") == IMAGE_PLACEHOLDER => {}
                kind => {
                    self.words = self.words.and(block.to_text());
                    self.pairs = if kind == "tool_use" {
                        self.pairs.and(&*block.text("id"))
                    } else {
                        self.pairs
                    };
                }
            }
        }
    }

    pub fn fault_in(&self, copy: &Self) -> Option<&'static str> {
        let breaks_chain = copy
            .parents
            .iter()
            .any(|parent| !copy.records.contains(parent) && self.records.contains(parent));
        let faults = [
            (copy.words != self.words, "a prompt or reply differs"),
            (copy.pairs != self.pairs, "a tool call or result is missing"),
            (copy.unparsed != self.unparsed, "an unreadable line differs"),
            (breaks_chain, "a record has lost its parent"),
        ];
        faults.into_iter().find_map(|(is_faulty, fault)| is_faulty.then_some(fault))
    }
}
