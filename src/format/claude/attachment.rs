//! Attachments: notices that the client adds to the conversation, not all of which are sent.

use super::message;
use crate::format::EventBuilder;
use crate::json::{Json, Text};
use crate::model::event::LogOnly;

/// The first version known to log what it sent as `rendered`.
const RENDERS_FROM: [u32; 3] = [2, 1, 358];

pub fn decode(record: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let [attachment, rendered, version] = record.pick(["attachment", "rendered", "version"]);
    let kind = attachment.get("type").text();
    let mut texts = Vec::new();
    if rendered.is_some() {
        texts.extend(rendered.string());
        for content in rendered.elements().map(|message| message.get("content").or(message)) {
            texts.extend(content.string());
            texts.extend(content.elements().filter_map(|block| block.get("text").string()));
            content.elements().for_each(|block| message::media(block, None, builder));
        }
    } else if !renders(version.text()) {
        texts = sent_by_older_clients(kind, attachment);
    }
    if texts.iter().any(|text| text.len() > 0) {
        builder.notice(kind, &texts);
    } else if kind == "prompt_snapshot" {
        builder.log_only(LogOnly::Requests, record);
    } else {
        builder
            .log_only(if kind.contains("hook") { LogOnly::Hooks } else { LogOnly::Other }, record);
    }
}

fn renders(version: &str) -> bool {
    version.split('.').map(|part| part.parse().unwrap_or(0)).ge(RENDERS_FROM)
}

fn sent_by_older_clients<'a>(kind: &str, attachment: Json<'a>) -> Vec<Text<'a>> {
    let member = match kind {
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
        "nested_memory" => attachment.get("content").get("content"),
        "task_reminder" => {
            let tasks = attachment.get("content").elements();
            return tasks.filter_map(|task| task.get("subject").string()).collect();
        }
        _ => return Vec::new(),
    };
    let is_image = |part: Json<'_>| part.get("type").text() == "image";
    if member.is_array() {
        return member.elements().filter(|part| !is_image(*part)).flat_map(Json::strings).collect();
    }
    member.strings().collect()
}
