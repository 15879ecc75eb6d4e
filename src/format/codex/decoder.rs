//! Decodes the records of a Codex rollout.

use super::{tool_call, tool_result};
use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::fields::Fields;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::content::{ContentKind, USER_ROLE_TEXT};
use crate::model::dialect::{Dialect, UsagePosition};
use crate::model::event::{Fact, LogOnly, Record, RequestShape};
use crate::model::id::{Digest, ResponseId};
use crate::model::removal::{CompactionMarker, Removal};
use crate::model::response::{Charge, Response};
use crate::model::usage::Usage;

const USAGE_KEYS: [&str; 4] =
    ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];

/// The fold gives a response with no model the one that the last `turn_context` named.
const MODEL_OF_TURN: &str = "";

pub struct CodexDecoder;

impl Decoder for CodexDecoder {
    fn dialect(&self) -> Dialect {
        Dialect {
            marks_compactions: true,
            keeps_first_id: true,
            has_local_ids: true,
            usage_position: UsagePosition::AfterContent,
            ..Dialect::PLAIN
        }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, payload] = record.pick(["type", "payload"]);
        let is_known_kind = matches!(
            kind.text(),
            "session_meta"
                | "response_item"
                | "event_msg"
                | "turn_context"
                | "compacted"
                | "token_usage_record"
        );
        payload.is_object() && is_known_kind
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [kind, time, payload] = record.pick(["type", "timestamp", "payload"]);
        let kind = kind.text();
        if kind == "session_meta" {
            builder.set_session(payload.get("id"));
        }
        builder.begin_record(Record { time: time.time(), ..Record::default() });
        match kind {
            "session_meta" => decode_session_meta(payload, builder),
            "turn_context" => {
                builder.set_cwd(payload.get("cwd"));
                builder.add_name_fact(Fact::Model, payload.get("model"));
                builder.add_log_only(LogOnly::Other, record);
            }
            "response_item" => decode_response_item(record, payload, builder),
            "event_msg" => decode_event_message(record, payload, builder),
            "token_usage_record" => {
                let usage = payload.get("usage");
                let running_total = payload.get("thread_token_usage");
                add_response(usage, running_total, payload.get("model").text(), builder);
            }
            "compacted" => decode_compaction(payload, builder),
            "world_state" | "inter_agent_communication_metadata" => {
                builder.add_log_only(LogOnly::Other, record);
            }
            _ => builder.add_unknown_record(record),
        }
    }
}

fn decode_session_meta(payload: Json<'_>, builder: &mut EventBuilder) {
    builder.set_cwd(payload.get("cwd"));
    if payload.get("forked_from_id").is_some() {
        builder.add_fact(Fact::Forked);
    }
    if !builder.wants_content() {
        return;
    }
    let Some(system_prompt) = payload.get("base_instructions").get("text").nonempty() else {
        return;
    };
    let system = builder.size_of_texts(&[system_prompt]);
    let mut tools = Vec::new();
    for tool in payload.get("dynamic_tools").elements() {
        tools.push((tool.get("name").text().into(), builder.size_of_json(tool)));
    }
    let shape = RequestShape { system, tools, ..RequestShape::default() };
    builder.add_fact(Fact::RequestShape(Digest::default(), shape));
}

/// Decodes one item of the history that the model is sent.
fn decode_response_item(record: Json<'_>, payload: Json<'_>, builder: &mut EventBuilder) {
    let [kind, role, content] = payload.pick(["type", "role", "content"]);
    match kind.text() {
        "message" => decode_message(role.text(), content, builder),
        "agent_message" => builder.add_notice("agent_message", &chat::texts(content)),
        "reasoning" => {
            builder.add_text(ContentKind::Thinking, &chat::texts(payload.get("summary")));
        }
        "function_call" | "custom_tool_call" | "local_shell_call" | "web_search_call"
        | "tool_search_call" => tool_call::decode(payload, builder),
        "function_call_output" | "custom_tool_call_output" | "tool_search_output" => {
            tool_result::decode(payload, builder);
        }
        "ghost_snapshot" => builder.add_log_only(LogOnly::Snapshots, record),
        // Tool definitions, which are a part of `startup`, and encrypted summaries.
        "additional_tools" | "compaction" => {}
        _ => builder.add_unknown_record(record),
    }
}

fn decode_message(role: &str, content: Json<'_>, builder: &mut EventBuilder) {
    let texts = chat::texts(content);
    match role {
        "assistant" => builder.add_text(ContentKind::Reply(None), &texts),
        "user" => {
            // Only an `event_msg` tells which of these a person typed.
            for text in texts {
                builder.add_notice(USER_ROLE_TEXT, &[text]);
            }
            chat::add_images(content, None, builder);
        }
        _ => builder.add_notice("instructions", &texts),
    }
}

/// Event messages repeat the history for display, apart from usage and who typed what.
fn decode_event_message(record: Json<'_>, payload: Json<'_>, builder: &mut EventBuilder) {
    let [kind, info, item] = payload.pick(["type", "info", "item"]);
    match (kind.text(), item.get("type").text()) {
        ("token_count", _) => decode_token_count(info, builder),
        ("user_message", _) => builder.add_prompt(payload.get("message").text()),
        ("item_completed", "UserMessage") => {
            builder.add_prompt(&chat::texts(item.get("content")).concat());
        }
        ("item_completed", "CommandExecution") => {
            if item.get("exit_code").number().is_some_and(|code| code != 0.0) {
                builder.add_fact(Fact::NextResultFails);
            }
            builder.add_log_only(LogOnly::Other, record);
        }
        ("thread_name_updated", _) => {
            builder.set_title(payload.get("thread_name"));
            builder.add_log_only(LogOnly::Other, record);
        }
        // The event that ends a tool call holds a copy of its result.
        (kind, _) if kind.ends_with("_end") => builder.add_log_only(LogOnly::ToolMetadata, record),
        _ => builder.add_log_only(LogOnly::Other, record),
    }
}

fn decode_token_count(info: Json<'_>, builder: &mut EventBuilder) {
    let [usage, running_total, window] =
        info.pick(["last_token_usage", "total_token_usage", "model_context_window"]);
    if let Some(window) = window.tokens() {
        builder.add_fact(Fact::Window(window));
    }
    add_response(usage, running_total, MODEL_OF_TURN, builder);
}

fn add_response(usage: Json<'_>, running_total: Json<'_>, model: &str, builder: &mut EventBuilder) {
    let [prompt, output, cache_read, cache_write] = builder.token_counts(usage.pick(USAGE_KEYS));
    if prompt.is_zero() {
        return;
    }
    let charge = Charge {
        model: model.into(),
        usage: Usage::from_inclusive(prompt, output, cache_read, cache_write),
        ..Charge::default()
    };
    builder.add_response(Response {
        id: response_id(running_total),
        charge,
        ..Response::default()
    });
}

/// The running total identifies a response: it is the same in every record that repeats it.
fn response_id(running_total: Json<'_>) -> Option<ResponseId> {
    if !running_total.is_object() {
        return None;
    }
    let mut id = Digest::default();
    for count in running_total.pick(USAGE_KEYS) {
        id = id.and_number(count.count().unwrap_or(0));
    }
    Some(ResponseId(id))
}

/// The summary is the whole of the history that replaces the old one, if that was logged.
fn decode_compaction(payload: Json<'_>, builder: &mut EventBuilder) {
    builder.add_removal(Removal::Compaction(CompactionMarker::default()));
    let history = payload.get("replacement_history");
    let mut summary = Vec::new();
    if history.is_array() {
        for item in history.elements() {
            summary.extend(chat::texts(item.get("content")));
        }
    } else if let Some(message) = payload.get("message").nonempty() {
        summary.push(message);
    }
    builder.add_text(ContentKind::Summary, &summary);
}
