//! Codex CLI's rollouts.

mod calls;

use std::path::PathBuf;

use super::{EventBuilder, Format, chat};
use crate::format::fields::Fields;
use crate::json::Json;
use crate::model::event::{
    Charge, CompactionMarker, ContentKind, Dialect, Fact, LogOnly, Record, Removal, RequestShape,
    Response, TriggerRule, USER_ROLE_TEXT,
};
use crate::model::id::Digest;
use crate::model::units::Tokens;
use crate::model::usage::Usage;
use crate::sys::env::Env;

pub struct Codex;

impl Format for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn dialect(&self) -> Dialect {
        Dialect {
            marks_compactions: true,
            keeps_first_id: true,
            has_local_ids: true,
            usage_follows_content: true,
            // It has been seen to compact at 79% to 91% of its window.
            trigger: TriggerRule::Fraction(0.85),
            ..Dialect::PLAIN
        }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, payload] = record.pick(["type", "payload"]);
        payload.is_object()
            && matches!(
                kind.text(),
                "session_meta"
                    | "response_item"
                    | "event_msg"
                    | "turn_context"
                    | "compacted"
                    | "token_usage_record"
            )
    }

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [kind, time, payload] = record.pick(["type", "timestamp", "payload"]);
        builder.record(Record { time: time.time(), ..Record::default() });
        match kind.text() {
            "session_meta" => session_meta(payload, builder),
            "turn_context" => {
                builder.cwd(payload.get("cwd"));
                builder.named(Fact::Model, payload.get("model"));
                builder.log_only(LogOnly::Other, record);
            }
            "response_item" => item(payload, record, builder),
            "event_msg" => event(payload, record, builder),
            "token_usage_record" => usage(
                payload.get("usage"),
                payload.get("thread_token_usage"),
                payload.get("model").text(),
                builder,
            ),
            "compacted" => {
                builder.cut(Removal::Compaction(CompactionMarker::default()));
                let history = payload.get("replacement_history");
                let kept = history.elements().flat_map(|item| chat::texts(item.get("content")));
                let summary = payload.get("message").nonempty().filter(|_| !history.is_array());
                builder.text(ContentKind::Summary, &kept.chain(summary).collect::<Vec<_>>());
            }
            "world_state" | "inter_agent_communication_metadata" => {
                builder.log_only(LogOnly::Other, record)
            }
            _ => builder.unknown(record),
        }
    }

    fn homes(&self, env: &Env) -> Vec<PathBuf> {
        let home = env.path("CODEX_HOME").or(env.in_home(".codex"));
        home.into_iter()
            .flat_map(|home| [home.join("sessions"), home.join("archived_sessions")])
            .collect()
    }
}

fn session_meta(payload: Json<'_>, builder: &mut EventBuilder) {
    builder.session(payload.get("id"));
    builder.cwd(payload.get("cwd"));
    if payload.get("forked_from_id").is_some() {
        builder.fact(Fact::Forked);
    }
    if let Some(system) =
        payload.get("base_instructions").get("text").nonempty().filter(|_| builder.wants_content())
    {
        let tools = payload
            .get("dynamic_tools")
            .elements()
            .map(|tool| (tool.get("name").text().into(), builder.size_of_json(tool)));
        let shape = RequestShape {
            system: builder.size_of(&[system]),
            tools: tools.collect(),
            ..RequestShape::default()
        };
        builder.fact(Fact::RequestShape(Digest::default(), shape));
    }
}

/// The running total identifies a response: it is the same in every record that repeats it.
fn usage(last: Json<'_>, total: Json<'_>, model: &str, builder: &mut EventBuilder) {
    const BUCKETS: [&str; 4] =
        ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];
    let [prompt, output, read, write] = last.pick(BUCKETS).map(|count| builder.tokens(count));
    if prompt.is_zero() {
        return;
    }
    let id = total
        .pick(BUCKETS)
        .into_iter()
        .fold(Digest::default(), |id, count| id.and_number(count.count().unwrap_or(0)));
    let charge = Charge {
        model: model.into(),
        usage: Usage::from_inclusive(prompt, output, read, write),
        ..Charge::default()
    };
    builder.response(Response {
        id: total.is_object().then_some(id),
        charge,
        ..Response::default()
    });
}

/// These repeat the history for display, apart from usage and who typed what.
fn event(payload: Json<'_>, record: Json<'_>, builder: &mut EventBuilder) {
    let [kind, info, item] = payload.pick(["type", "info", "item"]);
    match (kind.text(), item.get("type").text()) {
        ("token_count", _) => {
            let [last, total, window] =
                info.pick(["last_token_usage", "total_token_usage", "model_context_window"]);
            window
                .count()
                .into_iter()
                .for_each(|window| builder.fact(Fact::Window(Tokens(window))));
            return usage(last, total, "", builder);
        }
        ("user_message", _) => return builder.prompt(payload.get("message").text()),
        ("item_completed", "UserMessage") => {
            return builder.prompt(&chat::texts(item.get("content")).concat());
        }
        ("item_completed", "CommandExecution")
            if item.get("exit_code").number().is_some_and(|code| code != 0.0) =>
        {
            builder.fact(Fact::NextResultFails);
        }
        ("thread_name_updated", _) => builder.title(payload.get("thread_name")),
        _ => {}
    }
    let is_copy_of_result = kind.text().ends_with("_end");
    builder
        .log_only(if is_copy_of_result { LogOnly::ToolMetadata } else { LogOnly::Other }, record);
}

fn item(payload: Json<'_>, record: Json<'_>, builder: &mut EventBuilder) {
    let [kind, role, content] = payload.pick(["type", "role", "content"]);
    match (kind.text(), role.text()) {
        ("message", "assistant") => builder.text(ContentKind::Reply(None), &chat::texts(content)),
        ("message", "user") => {
            chat::texts(content)
                .into_iter()
                .for_each(|text| builder.notice(USER_ROLE_TEXT, &[text]));
            chat::images(content, None, builder);
        }
        ("message", _) => builder.notice("instructions", &chat::texts(content)),
        ("agent_message", _) => builder.notice("agent_message", &chat::texts(content)),
        ("reasoning", _) => {
            builder.text(ContentKind::Thinking, &chat::texts(payload.get("summary")))
        }
        (
            "function_call" | "custom_tool_call" | "local_shell_call" | "web_search_call"
            | "tool_search_call",
            _,
        ) => calls::call(payload, builder),
        ("function_call_output" | "custom_tool_call_output" | "tool_search_output", _) => {
            calls::output(payload, builder)
        }
        ("ghost_snapshot", _) => builder.log_only(LogOnly::Snapshots, record),
        // Tool definitions, which are a part of `startup`, and encrypted summaries.
        ("additional_tools" | "compaction", _) => {}
        _ => builder.unknown(record),
    }
}
