//! Codex's tool calls. It reads files through the shell, edits them with patches, and may wrap
//! either in a script.

use crate::format::fields::Fields;
use crate::format::{EventBuilder, chat, shell, tools};
use crate::json::Json;
use crate::model::event::{ToolAction, ToolCall, ToolResult};
use crate::model::id::Digest;

const PATCH_HEADERS: [&str; 3] = ["*** Update File: ", "*** Add File: ", "*** Delete File: "];

pub fn call(payload: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let [kind, id, name, arguments, input, action] =
        payload.pick(["type", "call_id", "name", "arguments", "input", "action"]);
    let tool = name.nonempty().unwrap_or(kind.text().trim_end_matches("_call"));
    if let Some(text) = input.str() {
        let mut call = ToolCall {
            tool: tool.into(),
            input_hash: Digest::of(text),
            target_hash: Digest::of(text),
            ..ToolCall::default()
        };
        let commands = if tool == "exec" { quoted_values(text, "cmd") } else { Vec::new() };
        commands.iter().for_each(|command| shell::describe(command, &mut call));
        call.target = tools::shorten(commands.first().map_or(text, String::as_str));
        call.workdir =
            quoted_values(text, "workdir").pop().filter(|_| !commands.is_empty()).map(Into::into);
        if let [only] = &commands[..] {
            call.target_hash = Digest::of(only);
            as_read(only, &mut call);
        } else if text.contains("tools.write_stdin(") {
            call.action = ToolAction::Poll;
        }
        as_patch(text, &mut call);
        return builder.described_call(id, call, input);
    }
    builder.unwrapped(arguments.or(action), |builder, input| {
        let mut call = tools::describe(tool, input);
        if let Some(script) =
            tools::script(input.get("cmd").or(input.get("command")).or(input.get("input")))
        {
            as_read(script, &mut call);
            as_patch(script, &mut call);
        }
        builder.described_call(id, call, input);
    });
}

fn as_read(script: &str, call: &mut ToolCall) {
    if let Some((file, action)) = shell::as_read(script) {
        (call.action, call.paths) = (action, vec![file.into()]);
    }
}

fn as_patch(text: &str, call: &mut ToolCall) {
    if !text.contains("*** Begin Patch") {
        return;
    }
    let header = |(at, _): (usize, &str)| {
        let rest = PATCH_HEADERS.iter().find_map(|header| text[at..].strip_prefix(header))?;
        let line = rest[..rest.floor_char_boundary(1024)].lines().next()?;
        // Inside a script, the patch is a string whose line breaks are escapes.
        Some(if call.tool == "exec" { line.split("\\n").next()? } else { line }.trim().into())
    };
    let files: Vec<Box<str>> = text.match_indices("*** ").filter_map(header).collect();
    if let Some(first) = files.first() {
        (call.action, call.target) = (ToolAction::Edit, tools::shorten(first));
        call.paths = files;
    }
}

/// The double-quoted values of `key` in a script's object literals.
fn quoted_values(script: &str, key: &str) -> Vec<String> {
    let value = |(at, _): (usize, &str)| {
        let rest = script[at + key.len()..].trim_start_matches('"').strip_prefix(':')?.trim_start();
        rest.starts_with('"')
            .then(|| serde_json::Deserializer::from_str(rest).into_iter().next()?.ok())?
    };
    script.match_indices(key).take(64).filter_map(value).collect()
}

pub fn output(payload: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let [id, output, found_tools] = payload.pick(["call_id", "output", "tools"]);
    let whole = found_tools.or(output.get("content")).to_text();
    let texts = if whole.is_empty() { chat::texts(output) } else { vec![&*whole] };
    let mut own = texts.clone();
    let first = texts.first().copied().unwrap_or_default();
    let (header, body) =
        first[..first.floor_char_boundary(8192)].split_once("Output:\n").unwrap_or_default();
    if !header.is_empty() {
        own[0] = &first[header.len() + "Output:\n".len()..];
        own.retain(|text| !text.is_empty() || !body.is_empty());
    }
    let exit_code = |text: &str, label: &str| {
        text.rsplit_once(label).is_some_and(|(_, code)| {
            code.trim_start().starts_with(|digit: char| matches!(digit, '1'..='9' | '-'))
        })
    };
    let failed = header.starts_with("Script failed")
        || ["exited with code ", "Exit code: "].iter().any(|label| exit_code(header, label))
        || texts.iter().any(|text| text.starts_with('{') && exit_code(text, "\"exit_code\":"))
        || first.starts_with("apply_patch verification failed");
    builder.framed_result(
        ToolResult { call: id.id(), failed, ..ToolResult::default() },
        &texts,
        &own,
    );
    chat::images(output, id.id(), builder);
}
