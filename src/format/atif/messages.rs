//! The messages that a step's agent was sent. Converters keep no mark of who wrote one, so only
//! its wording tells a host's text from a person's.

use super::claude::Neighbours;
use crate::format::claude::content::injected_kind;
use crate::format::codex::names::kind_of_user_text;
use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::json::Json;
use crate::model::content::{ContentKind, HOST_MESSAGE, SKILL, USER_ROLE_TEXT};
use crate::model::id::ToolCallId;
use crate::model::removal::{CompactionMarker, Removal};

/// How the hosts' texts open that their own logs mark in another way, and the kind of each.
const HOST_OPENINGS: [(&str, &str); 3] = [
    ("Base directory for this skill:", SKILL),
    ("<environment_context>", HOST_MESSAGE),
    ("<turn_aborted>", HOST_MESSAGE),
];
/// How an image of Claude Code's starts, which its converter writes into the text as JSON.
const IMAGE_OPENING: &str = r#"{"type": "image", "source": {"#;

pub fn add_user_message(message: Json<'_>, neighbours: Neighbours<'_>, builder: &mut EventBuilder) {
    let whole = chat::texts(message).join("\n");
    if neighbours.show_summary(&whole) {
        builder.add_removal(Removal::Compaction(CompactionMarker::default()));
        builder.add_text(ContentKind::Summary, &[&whole]);
        return;
    }
    let text = without_images(&whole);
    match kind_of_notice(&text) {
        Some(kind) => builder.add_notice(kind, &[&text]),
        None if text.is_empty() => {}
        None if neighbours.show_skill() => builder.add_notice(SKILL, &[&text]),
        None => builder.add_prompt(&text),
    }
    add_images_in_text(&whole, None, builder);
    add_image_files(message, None, builder);
}

/// `None` for a text that a person may have typed.
fn kind_of_notice(text: &str) -> Option<&'static str> {
    let text = text.trim_start();
    let of_codex = Some(kind_of_user_text(text)).filter(|kind| *kind != USER_ROLE_TEXT);
    let listed = HOST_OPENINGS.iter().find(|(opening, _)| text.starts_with(opening));
    injected_kind(text).or(of_codex).or(listed.map(|(_, kind)| *kind))
}

pub fn add_system_message(message: Json<'_>, builder: &mut EventBuilder) {
    let texts = chat::texts(message);
    if texts.iter().any(|text| !text.is_empty()) {
        builder.add_notice("system_message", &texts);
    }
}

pub fn without_images(text: &str) -> String {
    let paragraphs = text.split("\n\n").filter(|paragraph| image_data(paragraph).is_none());
    paragraphs.collect::<Vec<_>>().join("\n\n")
}

pub fn add_images_in_text(text: &str, call: Option<ToolCallId>, builder: &mut EventBuilder) {
    for data in text.split("\n\n").filter_map(image_data) {
        builder.add_image(data, call);
    }
}

fn image_data(paragraph: &str) -> Option<&str> {
    let (_, rest) = paragraph.strip_prefix(IMAGE_OPENING)?.split_once(r#""data": ""#)?;
    rest.split('"').next()
}

/// Adds the images among `parts`. Each is in a file of its own, so its size is not known.
pub fn add_image_files(parts: Json<'_>, call: Option<ToolCallId>, builder: &mut EventBuilder) {
    for part in parts.elements() {
        if part.get("type").text() == "image" {
            builder.add_uncaptured(ContentKind::Image { pixels: None, call }, 0);
        }
    }
}
