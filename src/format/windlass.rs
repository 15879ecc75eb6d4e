//! Windlass's event rows. Content is plain JSON in older logs, and JSON in a string in newer ones.

use super::{Format, Sink, chat};
use crate::event::{
    Body, Charge, Dialect, Fact, LogOnly, Outcome, Record, Response, TerminalState,
};
use crate::json::Json;
use crate::units::Tokens;
use crate::usage::Usage;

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

    fn decode(&self, row: Json<'_>, sink: &mut Sink) {
        let [session, time, kind, phase] =
            row.pick(["session_id", "timestamp", "node_type", "phase_name"]);
        sink.session(session);
        sink.record(Record { time: time.time(), ..Record::default() });
        sink.named(Fact::Phase, phase);
        match kind.text() {
            "agent" | "follow_up" => reply(row, sink),
            "tool_result" => result(row, sink),
            "user" | "turn_input" => read(row, "content", sink, |sink, content| {
                sink.prompt(&text_of(content));
                chat::images(content, None, sink);
            }),
            kind @ ("system" | "injection") => read(row, "content", sink, |sink, content| {
                sink.notice(kind, &[&text_of(content)]);
                chat::images(content, None, sink);
            }),
            "cascade_complete" => sink.fact(Fact::Ended(TerminalState::Completed)),
            "cascade_error" | "cascade_failed" => sink.fact(Fact::Ended(TerminalState::Errored)),
            kind if ["cascade", "phase", "turn", "tool_call"]
                .iter()
                .any(|start| kind.starts_with(start)) =>
            {
                sink.log_only(LogOnly::Other, row)
            }
            _ => sink.unknown(row),
        }
    }
}

fn read<T>(
    row: Json<'_>,
    member: &str,
    sink: &mut Sink,
    mut read: impl FnMut(&mut Sink, Json<'_>) -> T,
) -> T {
    match row.get(&format!("{member}_json")) {
        wrapped if wrapped.is_some() => sink.unwrapped(wrapped, read),
        _ => read(sink, row.get(member)),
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

fn reply(row: Json<'_>, sink: &mut Sink) {
    let [id, model, input, output, cost] =
        row.pick(["request_id", "model", "tokens_in", "tokens_out", "cost"]);
    let usage =
        Usage::from_inclusive(sink.tokens(input), sink.tokens(output), Tokens::ZERO, Tokens::ZERO);
    let charge = Charge {
        model: model.text().into(),
        usage,
        logged_cost: cost.dollars(),
        ..Charge::default()
    };
    sink.response(Response { id: id.id(), charge, ..Response::default() });
    read(row, "content", sink, |sink, content| sink.text(Body::Reply(None), &[&text_of(content)]));
    read(row, "tool_calls", sink, |sink, calls| {
        for call in calls.elements() {
            let function = call.get("function").or(call);
            let name = function.get("name").or(function.get("tool")).text();
            sink.unwrapped(function.get("arguments"), |sink, input| {
                sink.call(call.get("id"), name, input)
            });
        }
    });
}

fn result(row: Json<'_>, sink: &mut Sink) {
    let outcome = read(row, "metadata", sink, |_, metadata| Outcome {
        call: metadata.get("tool_call_id").or(row.get("tool_call_id")).id(),
        tool: Some(metadata.get("tool_name").nonempty().unwrap_or("tool").into()),
        failed: metadata.get("error").is_true() || metadata.get("error").nonempty().is_some(),
        ..Outcome::default()
    });
    read(row, "content", sink, |sink, content| {
        let text = text_of(content);
        sink.result(
            Outcome { failed: outcome.failed || text.starts_with("Error: "), ..outcome.clone() },
            &[&text],
        );
        chat::images(content, outcome.call, sink);
    });
}
