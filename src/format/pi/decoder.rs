//! Decodes the records of a pi session.

use super::{names, usage};
use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::fields::Fields;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::content::{COMMAND, ContentKind, ToolResult};
use crate::model::dialect::Dialect;
use crate::model::event::{Fact, LogOnly, Parent, Record, RequestShape};
use crate::model::id::Digest;
use crate::model::removal::{CompactionMarker, CompactionRequest, Removal};

pub struct PiDecoder;

impl Decoder for PiDecoder {
    fn dialect(&self) -> Dialect {
        Dialect { marks_compactions: true, is_tree: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        match record.get("type").text() {
            "session" => record.get("id").exists() && record.get("cwd").exists(),
            "message" => record.get("message").get("role").exists(),
            "model_change" | "thinking_level_change" => true,
            _ => false,
        }
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [kind, id, parent, time] = record.pick(["type", "id", "parentId", "timestamp"]);
        let kind = kind.text();
        if kind == "session" {
            builder.set_session(id);
        }
        builder.begin_record(Record {
            time: time.time(),
            id: id.id(),
            parent: Parent::of(parent.id(), parent.exists()),
            ..Record::default()
        });
        match kind {
            "session" => builder.set_cwd(record.get("cwd")),
            "message" => decode_message(record, builder),
            "compaction" => decode_compaction(record, builder),
            "context_edit" => decode_context_edit(record, builder),
            "usage" => usage::add_side_request(record, record, builder),
            "branch_summary" => {
                usage::add_side_request(record, record, builder);
                builder.add_notice("branch_summary", &[record.get("summary").text()]);
            }
            "custom_message" => {
                builder.add_notice("extension", &chat::texts(record.get("content")));
            }
            "session_info" => builder.set_title(record.get("name")),
            "model_change" | "thinking_level_change" | "label" | "custom" => {
                builder.add_log_only(LogOnly::Other, record);
            }
            _ => builder.add_unknown_record(record),
        }
    }

    fn unbilled_marks(&self) -> &'static [&'static str] {
        &[r#""role":"user""#, r#""role":"system""#, r#""role":"bashExecution""#]
    }
}

/// An edit takes an earlier record out of the context, and may put other content in its place.
fn decode_context_edit(record: Json<'_>, builder: &mut EventBuilder) {
    let [target, replacement] = record.pick(["targetId", "replacement"]);
    builder.add_removal(Removal::Records(target.id().into_iter().collect()));
    let texts = chat::texts(replacement.get("content").or(replacement));
    if !texts.is_empty() {
        builder.add_notice("edited_message", &texts);
    }
}

fn decode_compaction(record: Json<'_>, builder: &mut EventBuilder) {
    usage::add_side_request(record, record, builder);
    let has_usage = record.get("usage").is_object();
    builder.add_removal(Removal::Compaction(CompactionMarker {
        request: if has_usage { CompactionRequest::Logged } else { CompactionRequest::Unlogged },
        before: record.get("tokensBefore").tokens(),
        preserved_from: record.get("firstKeptEntryId").id(),
        ..CompactionMarker::default()
    }));
    builder.add_text(ContentKind::Summary, &[record.get("summary").text()]);
}

fn decode_message(record: Json<'_>, builder: &mut EventBuilder) {
    let message = record.get("message");
    let [role, content] = message.pick(["role", "content"]);
    match role.text() {
        "user" => add_user_message(content, builder),
        "assistant" => {
            usage::add_reply(record, message, builder);
            add_assistant_content(message.get("content"), builder);
        }
        "system" => add_system_message(message, builder),
        "toolResult" => {
            usage::add_side_request(record, message, builder);
            add_tool_result(message, content, builder);
        }
        "bashExecution" if message.get("excludeFromContext").is_true() => {
            builder.add_log_only(LogOnly::Other, record);
        }
        "bashExecution" => {
            let [command, output] = message.pick(["command", "output"]);
            builder.add_notice(COMMAND, &[command.text(), output.text()]);
        }
        "custom" | "hookMessage" => builder.add_notice("extension", &chat::texts(content)),
        _ => builder.add_unknown_record(record),
    }
}

fn add_user_message(content: Json<'_>, builder: &mut EventBuilder) {
    let texts = chat::texts(content);
    if !texts.is_empty() {
        let text = texts.join("\n");
        builder.add_prompt(&text);
        builder.name_content(|_| names::of_prompt(&text));
    }
    chat::add_images(content, None, builder);
}

/// The first of these holds the system prompt and the tools, and later ones what has changed.
fn add_system_message(message: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let [content, sections, added_tools] = message.pick(["content", "sections", "toolsAdded"]);
    let mut texts = chat::texts(content);
    texts.extend(sections.members().filter_map(|(_, section)| section.str()));
    let mut tools = Vec::new();
    for tool in added_tools.elements() {
        tools.push((tool.get("name").text().into(), builder.size_of_json(tool)));
    }
    if builder.wants_names() && !texts.is_empty() && !tools.is_empty() {
        builder.set_startup_parts(names::of_startup(&texts, added_tools));
    }
    let shape =
        RequestShape { system: builder.size_of_texts(&texts), tools, ..RequestShape::default() };
    builder.add_fact(Fact::RequestShape(Digest::default(), shape));
}

fn add_assistant_content(content: Json<'_>, builder: &mut EventBuilder) {
    for block in content.elements() {
        match block.get("type").text() {
            "text" => builder.add_text(ContentKind::Reply(None), &[block.get("text").text()]),
            "thinking" => builder.add_text(ContentKind::Thinking, &[block.get("thinking").text()]),
            "toolCall" => {
                let tool = block.get("name").text();
                builder.add_tool_call(block.get("id"), tool, block.get("arguments"));
                builder.mark_skill_reads();
            }
            _ => {}
        }
    }
}

fn add_tool_result(message: Json<'_>, content: Json<'_>, builder: &mut EventBuilder) {
    let call = message.get("toolCallId").id();
    let failed = message.get("isError").is_true();
    let result = ToolResult { call, failed, ..ToolResult::default() };
    builder.add_tool_result(result, &chat::texts(content));
    chat::add_images(content, call, builder);
    builder.add_log_only(LogOnly::ToolMetadata, message.get("details"));
}
