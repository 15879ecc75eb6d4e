//! Attachments: notices that the client adds to the conversation, not all of which are sent.

use super::{content, names};
use crate::format::common::builder::EventBuilder;
use crate::json::{Json, Text};
use crate::model::content::TASK_NOTIFICATION;
use crate::model::event::{Fact, LogOnly};

/// The first version known to log what it sent as `rendered`.
const FIRST_RENDERING_VERSION: [u32; 3] = [2, 1, 358];

pub fn decode(record: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let [attachment, rendered, version] = record.pick(["attachment", "rendered", "version"]);
    let [kind, mode, hook] = attachment.pick(["type", "commandMode", "hookEvent"]);
    let kind = kind.text();
    note_hook_event(hook, builder);
    let sent_texts = if rendered.is_some() {
        read_rendered(rendered, builder)
    } else if logs_rendered(version.text()) {
        Vec::new()
    } else {
        sent_by_older_clients(kind, attachment)
    };
    if sent_texts.iter().any(|text| text.len() > 0) {
        let is_report = mode.text() == "task-notification";
        builder.add_notice(if is_report { TASK_NOTIFICATION } else { kind }, &sent_texts);
        builder.name_content(|bytes| names::of_attachment(kind, attachment, bytes));
    } else {
        if kind == "prompt_snapshot" {
            let [system, tools] = attachment.pick(["systemPrompt", "tools"]);
            names::add_startup_parts(system, tools, builder);
        }
        builder.add_log_only(log_only_kind(kind), record);
    }
}

/// Only a hook that runs then shows that the client was started.
pub fn note_hook_event(event: Json<'_>, builder: &mut EventBuilder) {
    if builder.wants_content() && event.text() == "SessionStart" {
        builder.add_fact(Fact::ClientStarted);
    }
}

/// Adds the media of `rendered`, which is a string or a list of messages, and returns its texts.
fn read_rendered<'a>(rendered: Json<'a>, builder: &mut EventBuilder) -> Vec<Text<'a>> {
    if let Some(text) = rendered.string() {
        return vec![text];
    }
    let mut texts = Vec::new();
    for message in rendered.elements() {
        let message_content = message.get("content").or(message);
        if let Some(text) = message_content.string() {
            texts.push(text);
        }
        for block in message_content.elements() {
            if let Some(text) = block.get("text").string() {
                texts.push(text);
            }
            content::add_media(block, None, builder);
        }
    }
    texts
}

/// Whether a client of this version would have logged `rendered`, had it sent the attachment.
fn logs_rendered(version: &str) -> bool {
    let numbers = version.split('.').map(|part| part.parse().unwrap_or(0));
    numbers.ge(FIRST_RENDERING_VERSION)
}

/// The texts that a client sent for an attachment, before clients logged that.
fn sent_by_older_clients<'a>(kind: &str, attachment: Json<'a>) -> Vec<Text<'a>> {
    let sent = match kind {
        "edited_text_file" => attachment.get("snippet"),
        "queued_command" => attachment.get("prompt"),
        "deferred_tools_delta" | "agent_listing_delta" => attachment.get("addedLines"),
        "mcp_instructions_delta" => attachment.get("addedBlocks"),
        "diagnostics" => attachment.get("files"),
        "invoked_skills" => attachment.get("skills"),
        "file" => attachment.get("content").get("file").get("content"),
        "skill_listing" | "hook_additional_context" | "directory" | "selected_lines_in_ide" => {
            attachment.get("content")
        }
        "instructions" => {
            let files = attachment.get("files").elements();
            return files.filter_map(|file| file.get("content").string()).collect();
        }
        "nested_memory" => attachment.get("content").get("content"),
        "task_reminder" => {
            let tasks = attachment.get("content").elements();
            return tasks.filter_map(|task| task.get("subject").string()).collect();
        }
        _ => return Vec::new(),
    };
    if !sent.is_array() {
        return sent.strings().collect();
    }
    let text_parts = sent.elements().filter(|part| part.get("type").text() != "image");
    text_parts.flat_map(Json::strings).collect()
}

/// What an attachment of this kind counts as, if it was not sent.
fn log_only_kind(kind: &str) -> LogOnly {
    if kind == "prompt_snapshot" {
        LogOnly::Requests
    } else if kind.contains("hook") {
        LogOnly::Hooks
    } else {
        LogOnly::Other
    }
}
