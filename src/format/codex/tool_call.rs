//! Codex's tool calls. Codex reads files through the shell, edits them with patches, and may wrap
//! either in a script.

use super::names;
use crate::format::common::builder::EventBuilder;
use crate::format::common::names::mcp_server_of;
use crate::format::common::text_call::{describe_for, describe_if_patch, patched_files};
use crate::format::common::tool_call::script_of;
use crate::json::Json;
use crate::model::origin::{ContentNames, OriginKind};

pub fn decode(payload: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let [kind, id, name, arguments, input, action] =
        payload.pick(["type", "call_id", "name", "arguments", "input", "action"]);
    let tool = name.nonempty().unwrap_or(kind.text().trim_end_matches("_call"));
    if let Some(text) = input.str() {
        let call = describe_for(tool, text, builder);
        builder.add_described_tool_call(id, call, input);
        builder.name_content(|_| names::of_text_call(tool, text, &patched_files(text, tool)));
    } else {
        builder.with_embedded_json(arguments.or(action), |arguments, builder| {
            add_function_call(id, tool, arguments, builder);
        });
    }
    if builder.wants_names()
        && let Some(server) = mcp_server_of(payload.get("namespace").text())
    {
        builder.name_content(|_| ContentNames::whole(OriginKind::Mcp, server));
    }
    builder.mark_skill_reads();
}

/// Adds a call whose arguments are JSON.
fn add_function_call(id: Json<'_>, tool: &str, arguments: Json<'_>, builder: &mut EventBuilder) {
    let mut call = builder.describe_tool_call(tool, arguments);
    let command = arguments.get("cmd").or(arguments.get("command")).or(arguments.get("input"));
    if let Some(script) = script_of(command) {
        describe_if_patch(&script, &mut call);
    }
    builder.add_described_tool_call(id, call, arguments);
}
