//! The messages that a step's agent was sent. Converters keep no mark of who wrote one, so only
//! its wording tells a host's text from a person's.

use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::json::Json;
use crate::model::content::{
    COMMAND, ContentKind, HOST_MESSAGE, INSTRUCTIONS, SKILL, TASK_NOTIFICATION,
};
use crate::model::id::ToolCallId;
use crate::model::removal::{CompactionMarker, Removal};

const SUMMARY_OPENING: &str = "This session is being continued from a previous conversation";
/// How a host's texts open, and the kind of notice that each is.
const HOST_OPENINGS: [(&str, &str); 10] = [
    ("<command-", COMMAND),
    ("<local-command-", COMMAND),
    ("<task-notification>", TASK_NOTIFICATION),
    ("<subagent_notification>", TASK_NOTIFICATION),
    ("# AGENTS.md instructions", INSTRUCTIONS),
    ("Base directory for this skill:", SKILL),
    ("<skill>", SKILL),
    ("<environment_context>", HOST_MESSAGE),
    ("<turn_aborted>", HOST_MESSAGE),
    ("[Request interrupted by user", HOST_MESSAGE),
];
/// How an image of Claude Code's starts, which its converter writes into the text as JSON.
const IMAGE_OPENING: &str = r#"{"type": "image", "source": {"#;

pub fn add_user_message(message: Json<'_>, builder: &mut EventBuilder) {
    let whole = chat::texts(message).join("\n");
    if whole.starts_with(SUMMARY_OPENING) {
        builder.add_removal(Removal::Compaction(CompactionMarker::default()));
        builder.add_text(ContentKind::Summary, &[&whole]);
        return;
    }
    let text = without_images(&whole);
    match HOST_OPENINGS.iter().find(|(opening, _)| text.trim_start().starts_with(opening)) {
        Some((_, kind)) => builder.add_notice(kind, &[&text]),
        None if text.is_empty() => {}
        None => builder.add_prompt(&text),
    }
    add_images_in_text(&whole, None, builder);
    add_image_files(message, None, builder);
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
