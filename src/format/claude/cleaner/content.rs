//! Replaces the tool results and images in a user record with placeholders.

use super::record::RawObject;
use crate::format::cleaner::{CleanEdits, CleanRemovals, IMAGE_PLACEHOLDER, placeholder};
use crate::model::id::{Digest, RecordId, ToolCallId};
use crate::report::clean::CleanKind;

/// Applies `edits` to the message in `record`. Returns whether anything was replaced.
pub fn replace_in(
    record: &mut RawObject<'_>,
    edits: &CleanEdits,
    removals: &mut CleanRemovals,
) -> bool {
    let record_id = RecordId(Digest::of(record.text("uuid")));
    let mut message = RawObject::of(record.get("message"));
    let mut blocks = RawObject::list(message.get("content")).unwrap_or_default();

    let drops_images = edits.image_records.contains(&record_id);
    let mut editor = BlockEditor { edits, removals, drops_images, has_replaced: false };
    for block in &mut blocks {
        editor.edit(block);
    }
    if !editor.has_replaced {
        return false;
    }

    removals.edited_records.insert(record_id);
    message.set_list("content", &blocks);
    record.set_json("message", message.to_json());
    true
}

/// Edits the content blocks of one record.
struct BlockEditor<'a> {
    edits: &'a CleanEdits,
    removals: &'a mut CleanRemovals,
    drops_images: bool,
    has_replaced: bool,
}

impl BlockEditor<'_> {
    fn edit(&mut self, block: &mut RawObject<'_>) {
        match block.text("type") {
            "tool_result" => self.edit_result(block),
            "image" if self.drops_images => self.replace_image(block),
            _ => {}
        }
    }

    fn edit_result(&mut self, result: &mut RawObject<'_>) {
        let call = ToolCallId(Digest::of(result.text("tool_use_id")));
        if let Some(&kind) = self.edits.results_by_call.get(&call) {
            self.replace_result(result, kind);
            self.removals.replaced_calls.insert(call);
        } else if self.drops_images {
            self.replace_images_in(result);
        }
    }

    /// Images that are to be kept outlive the result around them.
    fn replace_result(&mut self, result: &mut RawObject<'_>, kind: CleanKind) {
        let bytes_before = result.length();
        let mut kept = RawObject::list(result.get("content")).unwrap_or_default();
        kept.retain(|part| is_image(part) && !self.drops_images);
        if kept.is_empty() {
            result.set_text("content", Some(placeholder(kind)));
        } else {
            kept.insert(0, text_block(placeholder(kind)));
            result.set_list("content", &kept);
        }
        self.count_replacement(kind, bytes_before, result);
    }

    fn replace_images_in(&mut self, result: &mut RawObject<'_>) {
        let Some(mut parts) = RawObject::list(result.get("content")) else {
            return;
        };
        for part in &mut parts {
            if is_image(part) {
                self.replace_image(part);
            }
        }
        result.set_list("content", &parts);
    }

    fn replace_image(&mut self, image: &mut RawObject<'_>) {
        let bytes_before = image.length();
        *image = text_block(IMAGE_PLACEHOLDER);
        self.count_replacement(CleanKind::Images, bytes_before, image);
    }

    fn count_replacement(&mut self, kind: CleanKind, bytes_before: usize, after: &RawObject<'_>) {
        self.removals.add(kind, bytes_before.saturating_sub(after.length()));
        self.has_replaced = true;
    }
}

fn is_image(block: &RawObject<'_>) -> bool {
    block.text("type") == "image"
}

fn text_block(text: &str) -> RawObject<'static> {
    let mut block = RawObject::default();
    block.set_text("type", Some("text"));
    block.set_text("text", Some(text));
    block
}
