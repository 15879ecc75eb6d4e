//! Codex CLI's rollouts.

mod calls;

use std::path::PathBuf;

use super::{Format, Sink, chat};
use crate::env::Env;
use crate::event::{
    Body, Charge, Cut, Dialect, Fact, LogOnly, Marker, Record, Response, Shape, TriggerRule,
    USER_ROLE_TEXT,
};
use crate::json::Json;
use crate::units::{Id, Tokens};
use crate::usage::Usage;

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

    fn decode(&self, record: Json<'_>, sink: &mut Sink) {
        let [kind, time, payload] = record.pick(["type", "timestamp", "payload"]);
        sink.record(Record { time: time.time(), ..Record::default() });
        match kind.text() {
            "session_meta" => session_meta(payload, sink),
            "turn_context" => {
                sink.cwd(payload.get("cwd"));
                sink.named(Fact::Model, payload.get("model"));
                sink.log_only(LogOnly::Other, record);
            }
            "response_item" => item(payload, record, sink),
            "event_msg" => event(payload, record, sink),
            "token_usage_record" => usage(
                payload.get("usage"),
                payload.get("thread_token_usage"),
                payload.get("model").text(),
                sink,
            ),
            "compacted" => {
                sink.cut(Cut::Compaction(Marker::default()));
                let history = payload.get("replacement_history");
                let kept = history.elements().flat_map(|item| chat::texts(item.get("content")));
                let summary = payload.get("message").nonempty().filter(|_| !history.is_array());
                sink.text(Body::Summary, &kept.chain(summary).collect::<Vec<_>>());
            }
            "world_state" | "inter_agent_communication_metadata" => {
                sink.log_only(LogOnly::Other, record)
            }
            _ => sink.unknown(record),
        }
    }

    fn homes(&self, env: &Env) -> Vec<PathBuf> {
        let home = env.path("CODEX_HOME").or(env.in_home(".codex"));
        home.into_iter()
            .flat_map(|home| [home.join("sessions"), home.join("archived_sessions")])
            .collect()
    }
}

fn session_meta(payload: Json<'_>, sink: &mut Sink) {
    sink.session(payload.get("id"));
    sink.cwd(payload.get("cwd"));
    if payload.get("forked_from_id").is_some() {
        sink.fact(Fact::Forked);
    }
    if let Some(system) =
        payload.get("base_instructions").get("text").nonempty().filter(|_| sink.wants_content())
    {
        let tools = payload
            .get("dynamic_tools")
            .elements()
            .map(|tool| (tool.get("name").text().into(), sink.size_of_json(tool)));
        let shape =
            Shape { system: sink.size_of(&[system]), tools: tools.collect(), ..Shape::default() };
        sink.fact(Fact::Shape(Id::default(), shape));
    }
}

/// The running total identifies a response: it is the same in every record that repeats it.
fn usage(last: Json<'_>, total: Json<'_>, model: &str, sink: &mut Sink) {
    const BUCKETS: [&str; 4] =
        ["input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"];
    let [prompt, output, read, write] = last.pick(BUCKETS).map(|count| sink.tokens(count));
    if prompt.is_zero() {
        return;
    }
    let id = total
        .pick(BUCKETS)
        .into_iter()
        .fold(Id::default(), |id, count| id.and_number(count.count().unwrap_or(0)));
    let charge = Charge {
        model: model.into(),
        usage: Usage::from_inclusive(prompt, output, read, write),
        ..Charge::default()
    };
    sink.response(Response { id: total.is_object().then_some(id), charge, ..Response::default() });
}

/// These repeat the history for display, apart from usage and who typed what.
fn event(payload: Json<'_>, record: Json<'_>, sink: &mut Sink) {
    let [kind, info, item] = payload.pick(["type", "info", "item"]);
    match (kind.text(), item.get("type").text()) {
        ("token_count", _) => {
            let [last, total, window] =
                info.pick(["last_token_usage", "total_token_usage", "model_context_window"]);
            window.count().into_iter().for_each(|window| sink.fact(Fact::Window(Tokens(window))));
            return usage(last, total, "", sink);
        }
        ("user_message", _) => return sink.prompt(payload.get("message").text()),
        ("item_completed", "UserMessage") => {
            return sink.prompt(&chat::texts(item.get("content")).concat());
        }
        ("item_completed", "CommandExecution")
            if item.get("exit_code").number().is_some_and(|code| code != 0.0) =>
        {
            sink.fact(Fact::NextResultFails);
        }
        ("thread_name_updated", _) => sink.title(payload.get("thread_name")),
        _ => {}
    }
    let is_copy_of_result = kind.text().ends_with("_end");
    sink.log_only(if is_copy_of_result { LogOnly::ToolMetadata } else { LogOnly::Other }, record);
}

fn item(payload: Json<'_>, record: Json<'_>, sink: &mut Sink) {
    let [kind, role, content] = payload.pick(["type", "role", "content"]);
    match (kind.text(), role.text()) {
        ("message", "assistant") => sink.text(Body::Reply(None), &chat::texts(content)),
        ("message", "user") => {
            chat::texts(content).into_iter().for_each(|text| sink.notice(USER_ROLE_TEXT, &[text]));
            chat::images(content, None, sink);
        }
        ("message", _) => sink.notice("instructions", &chat::texts(content)),
        ("agent_message", _) => sink.notice("agent_message", &chat::texts(content)),
        ("reasoning", _) => sink.text(Body::Thinking, &chat::texts(payload.get("summary"))),
        (
            "function_call" | "custom_tool_call" | "local_shell_call" | "web_search_call"
            | "tool_search_call",
            _,
        ) => calls::call(payload, sink),
        ("function_call_output" | "custom_tool_call_output" | "tool_search_output", _) => {
            calls::output(payload, sink)
        }
        ("ghost_snapshot", _) => sink.log_only(LogOnly::Snapshots, record),
        // Tool definitions, which are a part of `startup`, and encrypted summaries.
        ("additional_tools" | "compaction", _) => {}
        _ => sink.unknown(record),
    }
}
