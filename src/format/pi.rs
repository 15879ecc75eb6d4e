//! The sessions of the pi coding agent.

use std::path::PathBuf;

use super::{Format, Sink, chat};
use crate::env::Env;
use crate::event::{
    Body, CallDetail, Charge, Cut, Dialect, LogOnly, Marker, Outcome, Parent, Record, Response,
    TriggerRule,
};
use crate::json::Json;
use crate::units::Tokens;
use crate::usage::Usage;

pub struct Pi;

impl Format for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn dialect(&self) -> Dialect {
        Dialect { marks_compactions: true, trigger: TriggerRule::Fraction(0.92), ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        match record.get("type").text() {
            "session" => record.get("id").exists() && record.get("cwd").exists(),
            "message" => record.get("message").get("role").exists(),
            kind => matches!(kind, "model_change" | "thinking_level_change"),
        }
    }

    fn decode(&self, record: Json<'_>, sink: &mut Sink) {
        let [kind, id, parent, time] = record.pick(["type", "id", "parentId", "timestamp"]);
        sink.record(Record {
            time: time.time(),
            id: id.id(),
            parent: Parent::of(parent.id(), parent.exists()),
            ..Record::default()
        });
        match kind.text() {
            "session" => {
                sink.session(id);
                sink.cwd(record.get("cwd"));
            }
            "message" => message(record, sink),
            "compaction" => {
                let before = record.get("tokensBefore").count().map(Tokens);
                sink.cut(Cut::Compaction(Marker {
                    before,
                    preserved_from: record.get("firstKeptEntryId").id(),
                    ..Marker::default()
                }));
                sink.text(Body::Summary, &[record.get("summary").text()]);
            }
            "branch_summary" => sink.notice("branch_summary", &[record.get("summary").text()]),
            "custom_message" => sink.notice("extension", &chat::texts(record.get("content"))),
            "session_info" => sink.title(record.get("name")),
            "model_change" | "thinking_level_change" | "label" | "custom" => {
                sink.log_only(LogOnly::Other, record)
            }
            _ => sink.unknown(record),
        }
    }

    fn homes(&self, env: &Env) -> Vec<PathBuf> {
        env.in_home(".pi/agent/sessions").into_iter().collect()
    }
}

fn message(record: Json<'_>, sink: &mut Sink) {
    let message = record.get("message");
    let [role, content] = message.pick(["role", "content"]);
    match role.text() {
        "user" => chat::add(message, sink),
        "assistant" => reply(message, record, sink),
        "toolResult" => {
            let call = message.get("toolCallId").id();
            sink.result(
                Outcome { call, failed: message.get("isError").is_true(), ..Outcome::default() },
                &chat::texts(content),
            );
            chat::images(content, call, sink);
            sink.log_only(LogOnly::ToolMetadata, message.get("details"));
        }
        "bashExecution" if message.get("excludeFromContext").is_true() => {
            sink.log_only(LogOnly::Other, record)
        }
        "bashExecution" => {
            sink.notice("command", &message.pick(["command", "output"]).map(Json::text))
        }
        "custom" | "hookMessage" => sink.notice("extension", &chat::texts(content)),
        _ => sink.unknown(record),
    }
}

fn reply(message: Json<'_>, record: Json<'_>, sink: &mut Sink) {
    let [model, counts, stop_reason, error] =
        message.pick(["model", "usage", "stopReason", "errorMessage"]);
    let [input, output, cache_read, cache_write] =
        counts.pick(["input", "output", "cacheRead", "cacheWrite"]).map(|count| sink.tokens(count));
    let usage = Usage { input, output, cache_read, cache_write, ..Usage::default() };
    // A fork copies a record whole, so its times and counts tell one response from another.
    let time = record.get("timestamp").id();
    let id = time.map(|time| time.and(record.get("id").text()).and_number(counts.fingerprint().0));
    sink.response(Response {
        id,
        charge: Charge {
            model: model.text().into(),
            usage,
            logged_cost: counts.get("cost").get("total").dollars(),
            ..Charge::default()
        },
        is_last: stop_reason.text() == "stop",
        detail: error.nonempty().map(|error| {
            Box::new(CallDetail { error: Some(error.into()), ..CallDetail::default() })
        }),
        ..Response::default()
    });
    for block in message.get("content").elements() {
        match block.get("type").text() {
            "text" => sink.text(Body::Reply(None), &[block.get("text").text()]),
            "thinking" => sink.text(Body::Thinking, &[block.get("thinking").text()]),
            "toolCall" => {
                sink.call(block.get("id"), block.get("name").text(), block.get("arguments"))
            }
            _ => {}
        }
    }
}
