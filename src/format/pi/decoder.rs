//! Decodes the records of a pi session.

use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::fields::Fields;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::content::{COMMAND, ContentKind, ToolResult};
use crate::model::dialect::Dialect;
use crate::model::event::{LogOnly, Parent, Record};
use crate::model::id::{Digest, ResponseId};
use crate::model::removal::{CompactionMarker, Removal};
use crate::model::response::{CallDetail, Charge, Response};
use crate::model::usage::Usage;

pub struct PiDecoder;

impl Decoder for PiDecoder {
    fn dialect(&self) -> Dialect {
        Dialect { marks_compactions: true, ..Dialect::PLAIN }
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
            "branch_summary" => {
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
}

fn decode_compaction(record: Json<'_>, builder: &mut EventBuilder) {
    builder.add_removal(Removal::Compaction(CompactionMarker {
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
        "user" => chat::add_message(message, builder),
        "assistant" => {
            add_response(record, message, builder);
            add_assistant_content(message.get("content"), builder);
        }
        "toolResult" => add_tool_result(message, content, builder),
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

fn add_response(record: Json<'_>, message: Json<'_>, builder: &mut EventBuilder) {
    let [model, usage, stop_reason, error] =
        message.pick(["model", "usage", "stopReason", "errorMessage"]);
    let counts = usage.pick(["input", "output", "cacheRead", "cacheWrite"]);
    let [input, output, cache_read, cache_write] = builder.token_counts(counts);
    let charge = Charge {
        model: model.text().into(),
        usage: Usage { input, output, cache_read, cache_write, ..Usage::default() },
        logged_cost: usage.get("cost").get("total").dollars(),
        ..Charge::default()
    };
    let mut response = Response {
        id: response_id(record, usage),
        charge,
        is_last: stop_reason.text() == "stop",
        ..Response::default()
    };
    if let Some(error) = error.nonempty() {
        let detail = CallDetail { error: Some(error.into()), ..CallDetail::default() };
        response.detail = Some(Box::new(detail));
    }
    builder.add_response(response);
}

/// A fork copies a record whole, so its time, id and counts tell one response from another.
fn response_id(record: Json<'_>, usage: Json<'_>) -> Option<ResponseId> {
    let time = record.get("timestamp").nonempty()?;
    Some(ResponseId(Digest::of(time).and(record.get("id").text()).and_digest(usage.digest())))
}

fn add_assistant_content(content: Json<'_>, builder: &mut EventBuilder) {
    for block in content.elements() {
        match block.get("type").text() {
            "text" => builder.add_text(ContentKind::Reply(None), &[block.get("text").text()]),
            "thinking" => builder.add_text(ContentKind::Thinking, &[block.get("thinking").text()]),
            "toolCall" => {
                let tool = block.get("name").text();
                builder.add_tool_call(block.get("id"), tool, block.get("arguments"));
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
