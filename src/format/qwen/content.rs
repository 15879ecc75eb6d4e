//! The parts of Qwen Code's messages.

use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::content::{ContentKind, ToolResult};
use crate::model::event::LogOnly;

/// Adds a record in the user's role: a prompt, the host's words, or the results of tools.
pub fn add_input(record: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let [kind, provenance, message, outcome] =
        record.pick(["type", "provenance", "message", "toolCallResult"]);
    let parts = message.get("parts");
    add_results(parts, outcome, builder);
    builder.add_log_only(LogOnly::ToolMetadata, outcome);
    let texts = chat::texts(parts);
    if texts.is_empty() {
        return;
    }
    if kind.text() == "user" && matches!(provenance.text(), "" | "real_user") {
        builder.add_prompt(&texts.join("\n"));
    } else {
        builder.add_notice("host_message", &texts);
    }
}

pub fn add_output(parts: Json<'_>, builder: &mut EventBuilder) {
    for part in parts.elements() {
        let [text, thought, call] = part.pick(["text", "thought", "functionCall"]);
        if call.is_object() {
            add_call(call, builder);
        } else if let Some(text) = text.nonempty() {
            let kind =
                if thought.is_true() { ContentKind::Thinking } else { ContentKind::Reply(None) };
            builder.add_text(kind, &[text]);
        }
    }
}

/// A tool whose definition is deferred, as an MCP server's is, is called through `tool_call`.
fn add_call(call: Json<'_>, builder: &mut EventBuilder) {
    let [id, tool, input] = call.pick(["id", "name", "args"]);
    match input.get("name").nonempty() {
        Some(deferred) if tool.text() == "tool_call" => {
            builder.add_tool_call(id, deferred, input.get("arguments"));
        }
        _ => builder.add_tool_call(id, tool.text(), input),
    }
}

/// The first message is the summary. The rest is what the client kept or restored beside it.
pub fn add_compacted_history(history: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    for (index, message) in history.elements().enumerate() {
        let parts = message.get("parts");
        let mut texts: Vec<_> = chat::texts(parts).into_iter().map(Into::into).collect();
        for part in parts.elements() {
            let [call, result] = part.pick(["functionCall", "functionResponse"]);
            if call.or(result).is_object() {
                texts.push(call.or(result).to_text());
            }
        }
        let texts: Vec<&str> = texts.iter().map(|text| &**text).collect();
        if index == 0 {
            builder.add_text(ContentKind::Summary, &texts);
        } else {
            builder.add_notice("kept_history", &texts);
        }
        chat::add_images(parts, None, builder);
    }
}

/// Adds the results and images among `parts`. An image after a result belongs to that result.
fn add_results(parts: Json<'_>, outcome: Json<'_>, builder: &mut EventBuilder) {
    let mut call = None;
    for part in parts.elements() {
        let result = part.get("functionResponse");
        if !result.is_object() {
            chat::add_image(part, call, builder);
            continue;
        }
        call = result.get("id").or(outcome.get("callId")).id();
        let body = result.get("response");
        let [output, error] = body.pick(["output", "error"]);
        let text = error.or(output).or(body).to_text();
        let own_output = text.rsplit_once("\nProcess Group PGID").map_or(&*text, |(own, _)| own);
        let is_shell = result.get("name").text() == "run_shell_command";
        let failed = error.is_some() || (is_shell && has_failing_exit_code(own_output));
        let tool_result = ToolResult { call, failed, ..ToolResult::default() };
        builder.add_wrapped_tool_result(tool_result, &[&text], &[own_output]);
        chat::add_images(result.get("parts"), call, builder);
    }
}

fn has_failing_exit_code(text: &str) -> bool {
    let code = text.rsplit_once("\nExit Code: ").map_or("", |(_, code)| code);
    code.starts_with(|first: char| matches!(first, '1'..='9'))
}
