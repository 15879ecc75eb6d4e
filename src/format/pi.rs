//! The sessions of the pi coding agent.

use std::path::PathBuf;

use super::{EventBuilder, Format, chat};
use crate::format::fields::Fields;
use crate::json::Json;
use crate::model::event::{
    CallDetail, Charge, CompactionMarker, ContentKind, Dialect, LogOnly, Parent, Record, Removal,
    Response, ToolResult, TriggerRule,
};
use crate::model::id::Digest;
use crate::model::units::Tokens;
use crate::model::usage::Usage;
use crate::sys::env::Env;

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

    fn decode(&self, record: Json<'_>, builder: &mut EventBuilder) {
        let [kind, id, parent, time] = record.pick(["type", "id", "parentId", "timestamp"]);
        builder.record(Record {
            time: time.time(),
            id: id.id(),
            parent: Parent::of(parent.id(), parent.exists()),
            ..Record::default()
        });
        match kind.text() {
            "session" => {
                builder.session(id);
                builder.cwd(record.get("cwd"));
            }
            "message" => message(record, builder),
            "compaction" => {
                let before = record.get("tokensBefore").count().map(Tokens);
                builder.cut(Removal::Compaction(CompactionMarker {
                    before,
                    preserved_from: record.get("firstKeptEntryId").id(),
                    ..CompactionMarker::default()
                }));
                builder.text(ContentKind::Summary, &[record.get("summary").text()]);
            }
            "branch_summary" => builder.notice("branch_summary", &[record.get("summary").text()]),
            "custom_message" => builder.notice("extension", &chat::texts(record.get("content"))),
            "session_info" => builder.title(record.get("name")),
            "model_change" | "thinking_level_change" | "label" | "custom" => {
                builder.log_only(LogOnly::Other, record)
            }
            _ => builder.unknown(record),
        }
    }

    fn homes(&self, env: &Env) -> Vec<PathBuf> {
        env.in_home(".pi/agent/sessions").into_iter().collect()
    }
}

fn message(record: Json<'_>, builder: &mut EventBuilder) {
    let message = record.get("message");
    let [role, content] = message.pick(["role", "content"]);
    match role.text() {
        "user" => chat::add(message, builder),
        "assistant" => reply(message, record, builder),
        "toolResult" => {
            let call = message.get("toolCallId").id();
            builder.result(
                ToolResult {
                    call,
                    failed: message.get("isError").is_true(),
                    ..ToolResult::default()
                },
                &chat::texts(content),
            );
            chat::images(content, call, builder);
            builder.log_only(LogOnly::ToolMetadata, message.get("details"));
        }
        "bashExecution" if message.get("excludeFromContext").is_true() => {
            builder.log_only(LogOnly::Other, record)
        }
        "bashExecution" => {
            builder.notice("command", &message.pick(["command", "output"]).map(Json::text))
        }
        "custom" | "hookMessage" => builder.notice("extension", &chat::texts(content)),
        _ => builder.unknown(record),
    }
}

fn reply(message: Json<'_>, record: Json<'_>, builder: &mut EventBuilder) {
    let [model, counts, stop_reason, error] =
        message.pick(["model", "usage", "stopReason", "errorMessage"]);
    let [input, output, cache_read, cache_write] = counts
        .pick(["input", "output", "cacheRead", "cacheWrite"])
        .map(|count| builder.tokens(count));
    let usage = Usage { input, output, cache_read, cache_write, ..Usage::default() };
    // A fork copies a record whole, so its times and counts tell one response from another.
    let time = record.get("timestamp").id::<Digest>();
    let id = time.map(|time| time.and(record.get("id").text()).and_number(counts.digest().0));
    builder.response(Response {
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
            "text" => builder.text(ContentKind::Reply(None), &[block.get("text").text()]),
            "thinking" => builder.text(ContentKind::Thinking, &[block.get("thinking").text()]),
            "toolCall" => {
                builder.call(block.get("id"), block.get("name").text(), block.get("arguments"))
            }
            _ => {}
        }
    }
}
