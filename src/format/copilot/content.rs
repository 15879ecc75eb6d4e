//! The messages, calls and results in a Copilot CLI session.

use super::names;
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::format::common::names::mcp_server_name;
use crate::json::Json;
use crate::model::content::{ContentKind, SKILL, ToolAction, ToolResult};
use crate::model::event::{Fact, LogOnly, RequestShape};
use crate::model::id::Digest;
use crate::model::origin::{ContentNames, OriginKind};

/// How the line opens that the client puts after a command's output.
const SHELL_TRAILERS: [&str; 2] = ["\n<shellId: ", "\n<exited with exit code "];

pub fn add_system_prompt(data: Json<'_>, builder: &mut EventBuilder) {
    if builder.wants_content() {
        let system = builder.size_of_texts(&[data.get("content").text()]);
        let shape = RequestShape { system, ..RequestShape::default() };
        builder.add_fact(Fact::RequestShape(Digest::default(), shape));
    }
    if builder.wants_names() {
        builder.set_startup_parts(names::of_system_prompt(data.get("content").text()));
    }
}

/// The model is sent `transformedContent`, which wraps what the user typed.
pub fn add_user_message(data: Json<'_>, builder: &mut EventBuilder) {
    let [typed, sent, source] = data.pick(["content", "transformedContent", "source"]);
    let source = source.text();
    if !matches!(source, "" | "user") && !source.starts_with("agent-") {
        builder.add_notice("host_message", &[sent.or(typed).text()]);
        if let Some(skill) = source.strip_prefix("skill-") {
            builder.name_content(|_| ContentNames::whole(OriginKind::Skill, skill));
        }
        return;
    }
    builder.add_prompt(typed.text());
    // A slash command is not sent as it was typed.
    let (before, after) = sent.text().split_once(typed.text()).unwrap_or((sent.text(), ""));
    if before.len() + after.len() > 0 {
        builder.add_notice("prompt_context", &[before, after]);
        builder.name_content(|bytes| names::of_prompt_context(sent.text(), bytes));
    }
}

/// Adds the text of a skill that the model has loaded. Only its length is logged a second time.
pub fn add_skill(data: Json<'_>, builder: &mut EventBuilder) {
    let [name, text, length] = data.pick(["name", "content", "contentLength"]);
    match length.count() {
        Some(bytes) => {
            builder.add_uncaptured(ContentKind::Notice(SKILL.into()), bytes.min(u32::MAX.into()));
        }
        None => builder.add_notice(SKILL, &[text.text()]),
    }
    builder.name_content(|_| ContentNames::whole(OriginKind::Skill, name.text()));
}

pub fn add_reply(data: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let [thinking, text, calls] = data.pick(["reasoningText", "content", "toolRequests"]);
    if let Some(thinking) = thinking.nonempty() {
        builder.add_text(ContentKind::Thinking, &[thinking]);
    }
    if let Some(text) = text.nonempty() {
        builder.add_text(ContentKind::Reply(None), &[text]);
    }
    for request in calls.elements() {
        add_tool_call(request, builder);
    }
}

fn add_tool_call(request: Json<'_>, builder: &mut EventBuilder) {
    let [id, tool, input, server] =
        request.pick(["toolCallId", "name", "arguments", "mcpServerName"]);
    let mut call = builder.describe_tool_call(tool.text(), input);
    let mut range = input.get("view_range").elements();
    if let ToolAction::Read { first_line, limit } = &mut call.action
        && let Some(first) = range.next().and_then(|line| line.count())
    {
        *first_line = first.max(1) as u32;
        // A last line of -1 stands for the file's end.
        let last = range.next().and_then(|line| line.count());
        *limit = last.map(|last| (last + 1).saturating_sub(first.max(1)) as u32);
    }
    builder.add_described_tool_call(id, call, input);
    if let Some(server) = server.nonempty() {
        builder.name_content(|_| ContentNames::whole(OriginKind::Mcp, &mcp_server_name(server)));
    }
}

/// A command that exits with an error still has `success`.
pub fn add_tool_result(data: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let [call, success, result, error] = data.pick(["toolCallId", "success", "result", "error"]);
    let text = result.get("content").or(error.get("message")).text();
    let split = SHELL_TRAILERS.iter().find_map(|trailer| text.rsplit_once(trailer));
    let output = split.map_or(text, |(output, _)| output);
    let has_failing_exit = match data.get("shellExecution").get("exitCode").number() {
        Some(code) => code != 0.0,
        None => text[output.len()..].contains("exit code ") && !text.ends_with("exit code 0>"),
    };
    let failed = (success.is_some() && !success.is_true()) || has_failing_exit;
    let agent = data.get("toolTelemetry").get("restrictedProperties").get("agent_id");
    let agent = agent.nonempty().map(Into::into);
    let outcome = ToolResult { call: call.id(), failed, agent, ..ToolResult::default() };
    builder.add_wrapped_tool_result(outcome, &[text], &[output]);
    builder.add_log_only(LogOnly::ToolMetadata, result.get("detailedContent"));
}
