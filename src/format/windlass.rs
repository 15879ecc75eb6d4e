//! Windlass's event rows. Content is plain JSON in older logs, and JSON in a string in newer ones.

use super::{EventBuilder, Format, chat};
use crate::format::fields::Fields;
use crate::json::Json;
use crate::model::event::{
    Charge, ContentKind, Dialect, Fact, LogOnly, Record, Response, TerminalState, ToolResult,
};
use crate::model::units::Tokens;
use crate::model::usage::Usage;

pub struct Windlass;

impl Format for Windlass {
    fn name(&self) -> &'static str {
        "windlass"
    }

    fn dialect(&self) -> Dialect {
        Dialect { many_sessions: true, has_local_ids: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        record.pick(["session_id", "node_type"]).iter().all(|member| member.exists())
    }

    fn decode(&self, row: Json<'_>, builder: &mut EventBuilder) {
        let [session, time, kind, phase] =
            row.pick(["session_id", "timestamp", "node_type", "phase_name"]);
        builder.session(session);
        builder.record(Record { time: time.time(), ..Record::default() });
        builder.named(Fact::Phase, phase);
        match kind.text() {
            "agent" | "follow_up" => reply(row, builder),
            "tool_result" => result(row, builder),
            "user" | "turn_input" => read(row, "content", builder, |builder, content| {
                builder.prompt(&text_of(content));
                chat::images(content, None, builder);
            }),
            kind @ ("system" | "injection") => read(row, "content", builder, |builder, content| {
                builder.notice(kind, &[&text_of(content)]);
                chat::images(content, None, builder);
            }),
            "cascade_complete" => builder.fact(Fact::Ended(TerminalState::Completed)),
            "cascade_error" | "cascade_failed" => builder.fact(Fact::Ended(TerminalState::Errored)),
            kind if ["cascade", "phase", "turn", "tool_call"]
                .iter()
                .any(|start| kind.starts_with(start)) =>
            {
                builder.log_only(LogOnly::Other, row)
            }
            _ => builder.unknown(row),
        }
    }
}

fn read<T>(
    row: Json<'_>,
    member: &str,
    builder: &mut EventBuilder,
    mut read: impl FnMut(&mut EventBuilder, Json<'_>) -> T,
) -> T {
    match row.get(&format!("{member}_json")) {
        wrapped if wrapped.is_some() => builder.unwrapped(wrapped, read),
        _ => read(builder, row.get(member)),
    }
}

/// Content is a string, a list of chat parts, or whatever a tool returned.
fn text_of(content: Json<'_>) -> String {
    let is_part = |part: Json<'_>| matches!(part.get("type").text(), "text" | "image_url");
    if content.elements().any(is_part) {
        chat::texts(content).join("\n")
    } else {
        content.to_text().into_owned()
    }
}

fn reply(row: Json<'_>, builder: &mut EventBuilder) {
    let [id, model, input, output, cost] =
        row.pick(["request_id", "model", "tokens_in", "tokens_out", "cost"]);
    let usage = Usage::from_inclusive(
        builder.tokens(input),
        builder.tokens(output),
        Tokens::ZERO,
        Tokens::ZERO,
    );
    let charge = Charge {
        model: model.text().into(),
        usage,
        logged_cost: cost.dollars(),
        ..Charge::default()
    };
    builder.response(Response { id: id.id(), charge, ..Response::default() });
    read(row, "content", builder, |builder, content| {
        builder.text(ContentKind::Reply(None), &[&text_of(content)])
    });
    read(row, "tool_calls", builder, |builder, calls| {
        for call in calls.elements() {
            let function = call.get("function").or(call);
            let name = function.get("name").or(function.get("tool")).text();
            builder.unwrapped(function.get("arguments"), |builder, input| {
                builder.call(call.get("id"), name, input)
            });
        }
    });
}

fn result(row: Json<'_>, builder: &mut EventBuilder) {
    let outcome = read(row, "metadata", builder, |_, metadata| ToolResult {
        call: metadata.get("tool_call_id").or(row.get("tool_call_id")).id(),
        tool: Some(metadata.get("tool_name").nonempty().unwrap_or("tool").into()),
        failed: metadata.get("error").is_true() || metadata.get("error").nonempty().is_some(),
        ..ToolResult::default()
    });
    read(row, "content", builder, |builder, content| {
        let text = text_of(content);
        builder.result(
            ToolResult { failed: outcome.failed || text.starts_with("Error: "), ..outcome.clone() },
            &[&text],
        );
        chat::images(content, outcome.call, builder);
    });
}
