//! Decodes Windlass's event rows.

use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::fields::Fields;
use crate::format::decoder::Decoder;
use crate::json::Json;
use crate::model::content::{ContentKind, ToolResult};
use crate::model::dialect::Dialect;
use crate::model::event::{Fact, LogOnly, Record, TerminalState};
use crate::model::response::{Charge, Response};
use crate::model::units::Tokens;
use crate::model::usage::Usage;

/// How the kinds of row start that only mark the progress of a run.
const BOOKKEEPING_PREFIXES: [&str; 4] = ["cascade", "phase", "turn", "tool_call"];

/// A member of a row that is plain JSON in older logs, and JSON in a string in newer ones.
#[derive(Clone, Copy)]
struct RowMember {
    plain_key: &'static str,
    embedded_key: &'static str,
}

const CONTENT: RowMember = RowMember { plain_key: "content", embedded_key: "content_json" };
const METADATA: RowMember = RowMember { plain_key: "metadata", embedded_key: "metadata_json" };
const TOOL_CALLS: RowMember =
    RowMember { plain_key: "tool_calls", embedded_key: "tool_calls_json" };

impl RowMember {
    /// Calls `read` with the member's value, in whichever way `row` holds it.
    fn read<T>(
        self,
        row: Json<'_>,
        builder: &mut EventBuilder,
        mut read: impl FnMut(Json<'_>, &mut EventBuilder) -> T,
    ) -> T {
        let embedded = row.get(self.embedded_key);
        if embedded.is_some() {
            builder.with_embedded_json(embedded, read)
        } else {
            read(row.get(self.plain_key), builder)
        }
    }
}

pub struct WindlassDecoder;

impl Decoder for WindlassDecoder {
    fn dialect(&self) -> Dialect {
        Dialect { many_sessions: true, has_local_ids: true, ..Dialect::PLAIN }
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [session, kind] = record.pick(["session_id", "node_type"]);
        session.exists() && kind.exists()
    }

    fn decode(&self, row: Json<'_>, builder: &mut EventBuilder) {
        let [session, time, kind, phase] =
            row.pick(["session_id", "timestamp", "node_type", "phase_name"]);
        builder.set_session(session);
        builder.begin_record(Record { time: time.time(), ..Record::default() });
        builder.add_name_fact(Fact::Phase, phase);
        match kind.text() {
            "agent" | "follow_up" => {
                add_response(row, builder);
                CONTENT.read(row, builder, add_reply);
                TOOL_CALLS.read(row, builder, add_tool_calls);
            }
            "tool_result" => decode_tool_result(row, builder),
            "user" | "turn_input" => CONTENT.read(row, builder, add_prompt),
            kind @ ("system" | "injection") => {
                CONTENT.read(row, builder, |content, builder| add_notice(kind, content, builder));
            }
            "cascade_complete" => builder.add_fact(Fact::Ended(TerminalState::Completed)),
            "cascade_error" | "cascade_failed" => {
                builder.add_fact(Fact::Ended(TerminalState::Errored));
            }
            kind if is_bookkeeping(kind) => builder.add_log_only(LogOnly::Other, row),
            _ => builder.add_unknown_record(row),
        }
    }
}

fn is_bookkeeping(kind: &str) -> bool {
    BOOKKEEPING_PREFIXES.iter().any(|prefix| kind.starts_with(prefix))
}

/// Content is a string, a list of chat parts, or whatever a tool returned.
fn text_of(content: Json<'_>) -> String {
    let is_chat_part = |part: Json<'_>| matches!(part.get("type").text(), "text" | "image_url");
    if content.elements().any(is_chat_part) {
        chat::texts(content).join("\n")
    } else {
        content.to_text().into_owned()
    }
}

fn add_prompt(content: Json<'_>, builder: &mut EventBuilder) {
    builder.add_prompt(&text_of(content));
    chat::add_images(content, None, builder);
}

fn add_notice(kind: &str, content: Json<'_>, builder: &mut EventBuilder) {
    builder.add_notice(kind, &[&text_of(content)]);
    chat::add_images(content, None, builder);
}

fn add_response(row: Json<'_>, builder: &mut EventBuilder) {
    let [id, model, input, output, cost] =
        row.pick(["request_id", "model", "tokens_in", "tokens_out", "cost"]);
    let [input, output] = builder.token_counts([input, output]);
    let charge = Charge {
        model: model.text().into(),
        usage: Usage::from_inclusive(input, output, Tokens::ZERO, Tokens::ZERO),
        logged_cost: cost.dollars(),
        ..Charge::default()
    };
    builder.add_response(Response { id: id.id(), charge, ..Response::default() });
}

fn add_reply(content: Json<'_>, builder: &mut EventBuilder) {
    builder.add_text(ContentKind::Reply(None), &[&text_of(content)]);
}

fn add_tool_calls(calls: Json<'_>, builder: &mut EventBuilder) {
    for call in calls.elements() {
        let function = call.get("function").or(call);
        let tool = function.get("name").or(function.get("tool")).text();
        builder.with_embedded_json(function.get("arguments"), |input, builder| {
            builder.add_tool_call(call.get("id"), tool, input);
        });
    }
}

fn decode_tool_result(row: Json<'_>, builder: &mut EventBuilder) {
    let result = METADATA.read(row, builder, |metadata, _| describe_tool_result(row, metadata));
    CONTENT.read(row, builder, |content, builder| {
        add_tool_result(result.clone(), content, builder);
    });
}

fn describe_tool_result(row: Json<'_>, metadata: Json<'_>) -> ToolResult {
    let error = metadata.get("error");
    ToolResult {
        call: metadata.get("tool_call_id").or(row.get("tool_call_id")).id(),
        tool: Some(metadata.get("tool_name").nonempty().unwrap_or("tool").into()),
        failed: error.is_true() || error.nonempty().is_some(),
        ..ToolResult::default()
    }
}

fn add_tool_result(mut result: ToolResult, content: Json<'_>, builder: &mut EventBuilder) {
    let text = text_of(content);
    if text.starts_with("Error: ") {
        result.failed = true;
    }
    let call = result.call;
    builder.add_tool_result(result, &[&text]);
    chat::add_images(content, call, builder);
}
