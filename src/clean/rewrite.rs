//! Rewrites a transcript, a line at a time.

use std::collections::BTreeMap;
use std::io::{self, Write};

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::Serialize;

use super::census::{Census, IMAGE_PLACEHOLDER};
use super::record::Object;
use crate::model::id::Digest;
use crate::model::units::{Map, Set};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Kind {
    #[value(alias = "stale-reads")]
    StaleReads,
    #[value(alias = "failed-retries")]
    FailedRetries,
    #[value(alias = "large-outputs")]
    LargeOutputs,
    Images,
    Tangents,
    Progress,
    Snapshots,
    #[value(alias = "tool-metadata")]
    ToolMetadata,
    /// These always go: they can hold the removed text, and they carry the old cost.
    #[value(skip)]
    Requests,
}

#[derive(Default)]
pub struct Edits {
    pub session_id: String,
    pub kinds: Vec<Kind>,
    /// Results to replace, by their call's id.
    pub results: Map<Digest, Kind>,
    /// Records whose images go.
    pub images: Set<Digest>,
}

#[derive(Default)]
pub struct Removed {
    /// For each kind, how many things went and their bytes.
    pub by_kind: BTreeMap<Kind, (u64, u64)>,
    /// The calls and records of [`Edits`] that were found, and could be changed.
    pub replaced: Set<Digest>,
}

pub struct Rewriter<'a> {
    edits: &'a Edits,
    /// Each record that is dropped from the chain, and an ancestor that stands in for it.
    stand_ins: Map<String, Option<String>>,
    pub removed: Removed,
}

impl<'a> Rewriter<'a> {
    pub fn new(edits: &'a Edits, census: &Census) -> Self {
        let mut stand_ins = census.progress.clone();
        // A root stays: the records after it would otherwise each seem to begin a conversation.
        stand_ins.retain(|id, parent| {
            edits.kinds.contains(&Kind::Progress) && parent.is_some() && !census.pinned.contains(id)
        });
        Self { edits, stand_ins, removed: Removed::default() }
    }

    pub fn line(&mut self, line: &[u8], out: &mut impl Write) -> io::Result<()> {
        let Some(records) = Object::on_line(line) else {
            // A cut last line would swallow whatever is appended on resuming.
            return out
                .write_all(line.strip_suffix(b"\n").unwrap_or(line))
                .and_then(|()| out.write_all(b"\n"));
        };
        for mut record in records {
            match self.dropped_as(&record) {
                Some(kind) => self.count(kind, record.to_text().len() + 1),
                None => {
                    self.edit(&mut record);
                    writeln!(out, "{}", record.to_text())?;
                }
            }
        }
        Ok(())
    }

    fn count(&mut self, kind: Kind, bytes: usize) {
        let (count, total) = self.removed.by_kind.entry(kind).or_default();
        (*count, *total) = (*count + 1, *total + bytes as u64);
    }

    fn dropped_as(&self, record: &Object) -> Option<Kind> {
        let (kind, id) = (record.text("type"), record.text("uuid"));
        let kind = match &*kind {
            "progress" if id.is_empty() || self.stand_ins.contains_key(&*id) => Kind::Progress,
            _ if !id.is_empty() => return None,
            kind if kind.starts_with("api-request") || kind == "cost-state" => {
                return Some(Kind::Requests);
            }
            kind if kind.starts_with("file-history-") => Kind::Snapshots,
            _ => return None,
        };
        self.edits.kinds.contains(&kind).then_some(kind)
    }

    /// The nearest ancestor that stays. Each answer is remembered, which keeps long chains linear.
    fn stand_in(&mut self, id: &str) -> Option<String> {
        let (mut passed, mut current) = (Vec::new(), Some(id.to_owned()));
        while let Some((id, parent)) =
            current.as_ref().and_then(|id| self.stand_ins.remove_entry(id))
        {
            passed.push(id);
            current = parent;
        }
        self.stand_ins.extend(passed.into_iter().map(|id| (id, current.clone())));
        current
    }

    fn edit(&mut self, record: &mut Object) {
        for key in ["sessionId", "session_id"] {
            if record.raw(key).is_some() {
                record.set(key, &self.edits.session_id);
            }
        }
        for key in ["parentUuid", "logicalParentUuid", "leafUuid"] {
            if let Some(id) = record.get::<String>(key).filter(|id| self.stand_ins.contains_key(id))
            {
                record.set(key, self.stand_in(&id));
            }
        }
        if record.text("type") != "user" {
            return;
        }
        let (mut message, drops_images) = (
            record.get::<Object>("message").unwrap_or_default(),
            self.edits.images.contains(&Digest::of(&*record.text("uuid"))),
        );
        let mut blocks = message.get::<Vec<Object>>("content").unwrap_or_default();
        let changed =
            blocks.iter_mut().filter_map(|block| self.edit_block(block, drops_images)).last();
        if changed.is_some() {
            self.removed.replaced.insert(Digest::of(&*record.text("uuid")));
            message.set("content", blocks);
            record.set("message", message);
        }
        // The client's own copy of a result holds the text that was removed.
        let is_chosen = self.edits.kinds.contains(&Kind::ToolMetadata);
        if (is_chosen || changed.is_some()) && record.raw("toolUseResult").is_some() {
            self.count(Kind::ToolMetadata, record.remove("toolUseResult"));
        }
    }

    fn edit_block(&mut self, block: &mut Object, drops_images: bool) -> Option<Kind> {
        let before = block.to_text().len();
        let kind = match (
            &*block.text("type"),
            self.edits.results.get(&Digest::of(&*block.text("tool_use_id"))),
        ) {
            ("tool_result", Some(kind)) => *kind,
            ("tool_result", None) => {
                let mut parts = block.get::<Vec<Object>>("content").filter(|_| drops_images)?;
                let changed = parts
                    .iter_mut()
                    .filter(|part| part.text("type") == "image")
                    .filter_map(|part| self.edit_block(part, true))
                    .last();
                block.set("content", parts);
                return changed;
            }
            ("image", _) if drops_images => Kind::Images,
            _ => return None,
        };
        if block.text("type") == "image" {
            *block = text_block(IMAGE_PLACEHOLDER);
        } else {
            let mut images = block.get::<Vec<Object>>("content").unwrap_or_default();
            images.retain(|part| part.text("type") == "image" && !drops_images);
            if images.is_empty() {
                block.set("content", placeholder(kind));
            } else {
                block.set(
                    "content",
                    std::iter::once(text_block(placeholder(kind)))
                        .chain(images)
                        .collect::<Vec<_>>(),
                );
            }
            self.removed.replaced.insert(Digest::of(&*block.text("tool_use_id")));
        }
        self.count(kind, before.saturating_sub(block.to_text().len()));
        Some(kind)
    }
}

fn text_block(text: &str) -> Object {
    let mut block = Object::default();
    block.set("type", "text");
    block.set("text", text);
    block
}

pub fn placeholder(kind: Kind) -> &'static str {
    match kind {
        Kind::StaleReads => "[removed by ctxrot clean: this file was read or written again later]",
        Kind::FailedRetries => "[removed by ctxrot clean: this call failed, and was retried]",
        Kind::Tangents => "[removed by ctxrot clean: output from outside the project]",
        Kind::Images => IMAGE_PLACEHOLDER,
        _ => "[removed by ctxrot clean: old output; run the call again if you need it]",
    }
}
