//! Decodes the records of a Codex rollout.

use super::origin::{has_requested_title, ordinal, origin, time_in_id};
use super::{limits, names, tool_call, tool_result, usage};
use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::fields::Fields;
use crate::format::decoder::{Decoder, Launch};
use crate::json::Json;
use crate::model::content::ContentKind;
use crate::model::dialect::{Dialect, UsagePosition};
use crate::model::event::{Fact, LogOnly, Record, RecordRole, RequestShape};
use crate::model::id::Digest;
use crate::model::removal::{CompactionMarker, CompactionRequest, Removal};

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

    fn launch(&self, record: Json<'_>) -> Option<Launch> {
        // A subagent's source is an object that names its parent.
        let source = record.get("payload").get("source");
        let is_scripted = source.text() == "exec" || source.get("subagent").exists();
        is_scripted.then_some(Launch::Scripted)
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [kind, time, number, payload] =
            record.pick(["type", "timestamp", "ordinal", "payload"]);
        let kind = kind.text();
        if kind == "session_meta" {
            builder.set_session(payload.get("id"));
        }
        builder.begin_record(Record {
            time: time.time(),
            ordinal: ordinal(number),
            role: role_of(kind, payload),
            ..Record::default()
        });
        match kind {
            "session_meta" => decode_session_meta(payload, time, builder),
            "turn_context" => {
                builder.set_cwd(payload.get("cwd"));
                builder.add_name_fact(Fact::Model, payload.get("model"));
                if payload.get("service_tier").exists() {
                    usage::set_service_tier(payload, builder);
                }
                builder.add_log_only(LogOnly::Other, record);
            }
            "response_item" => decode_response_item(record, payload, builder),
            "event_msg" => decode_event_message(record, payload, builder),
            "token_usage_record" => usage::decode_usage_record(payload, builder),
            "compacted" => decode_compaction(payload, builder),
            "world_state" | "inter_agent_communication_metadata" => {
                builder.add_log_only(LogOnly::Other, record);
            }
            _ => builder.add_unknown_record(record),
        }
    }

    fn unbilled_marks(&self) -> &'static [&'static str] {
        &[r#""type":"response_item""#, r#""type":"turn_context""#, r#""type":"world_state""#]
    }
}

fn role_of(kind: &str, payload: Json<'_>) -> RecordRole {
    let [item, role] = payload.pick(["type", "role"]);
    match (kind, item.text()) {
        ("event_msg", "task_started" | "task_complete" | "turn_aborted") => {
            RecordRole::TaskBoundary
        }
        ("event_msg", "user_message") => RecordRole::Input,
        ("response_item", "message") if role.text() == "assistant" => RecordRole::Output,
        ("response_item", item) if item == "reasoning" || item.ends_with("_call") => {
            RecordRole::Output
        }
        ("response_item", _) => RecordRole::Input,
        _ => RecordRole::Other,
    }
}

fn decode_session_meta(payload: Json<'_>, time: Json<'_>, builder: &mut EventBuilder) {
    builder.set_cwd(payload.get("cwd"));
    builder.add_fact(Fact::Origin(origin(payload, time)));
    let [git, version] = payload.pick(["git", "cli_version"]);
    builder.set_stamp(git.get("branch"), version, names::subagent_type(payload));
    if has_requested_title(payload) {
        builder.add_fact(Fact::UnloggedRequest);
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
        "agent_message" => {
            builder.add_notice("agent_message", &chat::texts(content));
            builder.name_content(|_| names::of_agent(payload.get("author").nonempty()));
        }
        "reasoning" => {
            builder.add_text(ContentKind::Thinking, &chat::texts(payload.get("summary")));
        }
        "function_call" | "custom_tool_call" | "local_shell_call" | "web_search_call"
        | "tool_search_call" => tool_call::decode(payload, builder),
        "function_call_output" | "custom_tool_call_output" | "tool_search_output" => {
            tool_result::decode(payload, record.get("metadata"), builder);
        }
        "ghost_snapshot" => builder.add_log_only(LogOnly::Snapshots, record),
        "configuration_update" => builder.add_log_only(LogOnly::Other, record),
        // Tool definitions are a part of `startup`.
        "additional_tools" if builder.wants_names() => {
            builder.set_startup_parts(names::of_tool_definitions(payload.get("tools")));
        }
        // A summary here is encrypted.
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
                builder.add_notice(names::kind_of_user_text(text), &[text]);
                builder.name_content(|_| names::of_user_text(text));
            }
            chat::add_images(content, None, builder);
        }
        _ => {
            builder.add_notice("developer_message", &texts);
            builder.name_content(|bytes| names::of_texts(&texts, bytes));
        }
    }
}

/// Event messages repeat the history for display, apart from usage and who typed what.
fn decode_event_message(record: Json<'_>, payload: Json<'_>, builder: &mut EventBuilder) {
    let [kind, info, item] = payload.pick(["type", "info", "item"]);
    match (kind.text(), item.get("type").text()) {
        ("token_count", _) => {
            usage::decode_token_count(info, builder);
            if builder.wants_limits {
                limits::decode(payload.get("rate_limits"), record.get("timestamp"), builder);
            }
        }
        ("task_started" | "thread_settings_applied" | "thread_rolled_back", _) => {
            decode_thread_event(kind.text(), payload, builder);
            builder.add_log_only(LogOnly::Other, record);
        }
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

fn decode_thread_event(kind: &str, payload: Json<'_>, builder: &mut EventBuilder) {
    let [turn, settings, undone] = payload.pick(["turn_id", "thread_settings", "num_turns"]);
    if kind == "task_started"
        && let Some(time) = time_in_id(turn)
    {
        builder.add_fact(Fact::TaskGiven(time));
    }
    if settings.is_object() {
        usage::set_service_tier(settings, builder);
    }
    if let Some(turns) = undone.count().filter(|turns| *turns > 0) {
        builder.add_removal(Removal::LastPrompts(turns as usize));
    }
}

/// The summary is the whole of the history that replaces the old one, if that was logged.
fn decode_compaction(payload: Json<'_>, builder: &mut EventBuilder) {
    let response = payload.get("compaction_response_id").id();
    let request = response.map_or(CompactionRequest::Unlogged, CompactionRequest::Named);
    builder.add_removal(Removal::Compaction(CompactionMarker {
        request,
        ..CompactionMarker::default()
    }));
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
    builder.name_content(|bytes| names::of_texts(&summary, bytes));
}
