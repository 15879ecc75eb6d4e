//! One message of a Gemini CLI chat. A message is written again each time that it changes, so all
//! of its content has keys, by which the fold ignores the later copies.

use std::borrow::Cow;

use super::names;
use super::tools::SHELL_TOOL;
use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::content::{ContentKind, ToolResult};
use crate::model::event::{LogOnly, Record};
use crate::model::id::{Digest, ToolCallId};
use crate::model::removal::{CompactionMarker, Removal};
use crate::model::response::{Charge, Response};
use crate::model::units::Tokens;
use crate::model::usage::Usage;

const SUMMARY_TAG: &str = "<state_snapshot>";
/// What the client has the model say after a compaction's summary, whatever the summary's form.
const REPLY_TO_SUMMARY: &str = "Got it. Thanks for the additional context!";

/// What the entry in `toolCalls` that holds a result says of it. A result in a user's message has
/// no such entry.
#[derive(Clone, Copy, Default)]
struct EnclosingCall {
    id: Option<ToolCallId>,
    failed: bool,
}

pub fn decode(message: Json<'_>, builder: &mut EventBuilder) {
    let [id, time, kind, content] = message.pick(["id", "timestamp", "type", "content"]);
    builder.begin_record(Record { id: id.id(), time: time.time(), ..Record::default() });
    let key: Digest = id.id().unwrap_or_else(|| message.digest());
    match kind.text() {
        "user" => {
            if is_summary(content) {
                mark_compaction(builder);
            }
            add_tool_results(content, EnclosingCall::default(), builder);
            builder.with_content_key(key, |builder| add_user_content(content, builder));
        }
        "gemini" => {
            add_response(message, builder);
            add_reply(message, content, key, builder);
        }
        "info" | "error" | "warning" => builder.add_log_only(LogOnly::Other, message),
        _ => builder.add_unknown_record(message),
    }
}

/// Decodes a patch's new version of a message. Only its tool results can have changed in size.
pub fn decode_update(update: Json<'_>, builder: &mut EventBuilder) {
    let [content, calls] = update.pick(["content", "toolCalls"]);
    let results = calls.elements().flat_map(|call| call.get("result").elements());
    for part in content.elements().chain(results) {
        let function_response = part.get("functionResponse");
        if let Some(call) = function_response.get("id").id() {
            let size = builder.size_of_texts(&[&*text_of_result(function_response)]);
            builder.add_removal(Removal::Shortened(call, size));
        }
    }
}

fn is_summary(content: Json<'_>) -> bool {
    let text =
        content.elements().next().map_or(content, |part| part.get("text")).text().trim_start();
    text.starts_with(SUMMARY_TAG)
        || (text.starts_with("<scratchpad>") && text.contains(SUMMARY_TAG))
}

fn mark_compaction(builder: &mut EventBuilder) {
    let marker = CompactionMarker { removals_follow: true, ..CompactionMarker::default() };
    builder.add_removal(Removal::Compaction(marker));
}

fn add_user_content(content: Json<'_>, builder: &mut EventBuilder) {
    let texts = chat::texts(content);
    if let Some(first_text) = texts.first() {
        if first_text.starts_with("<session_context>") {
            builder.add_notice("session_context", &texts);
            builder.name_content(|bytes| names::of_context_files(&texts, bytes));
        } else if is_summary(content) {
            builder.add_text(ContentKind::Summary, &texts);
        } else {
            builder.add_prompt(&texts.join("\n"));
            // A subagent is given the context files in its first prompt.
            builder.name_content(|bytes| names::of_context_files(&texts, bytes));
        }
    }
    // An image after a tool result belongs to that result.
    for part in content.elements() {
        if part.get("functionResponse").get("id").exists() {
            break;
        }
        chat::add_image(part, None, builder);
    }
}

/// A message with neither a model nor counts is the client's own, and was not billed.
fn add_response(message: Json<'_>, builder: &mut EventBuilder) {
    let [id, tokens, model, content] = message.pick(["id", "tokens", "model", "content"]);
    if !tokens.is_some() && !model.is_some() && content.is_array() {
        if chat::texts(content) == [REPLY_TO_SUMMARY] {
            mark_compaction(builder);
        }
        return;
    }
    let counts = tokens.pick(["input", "output", "cached", "thoughts", "tool"]);
    let [input, output, cached, thinking, tool_input] = builder.token_counts(counts);
    let usage = Usage::from_inclusive(input + tool_input, output + thinking, cached, Tokens::ZERO);
    builder.add_response(Response {
        id: id.id(),
        charge: Charge { model: model.text().into(), usage, ..Charge::default() },
        // Older clients log a response's tool calls as a further message, with no text or counts.
        needs_counts: content.nonempty().is_some(),
        supersedes: true,
        ..Response::default()
    });
}

fn add_reply(message: Json<'_>, content: Json<'_>, key: Digest, builder: &mut EventBuilder) {
    let [tokens, thoughts, calls] = message.pick(["tokens", "thoughts", "toolCalls"]);
    let thinking = tokens.get("thoughts").tokens().unwrap_or_default();
    let thoughts: Vec<&str> =
        thoughts.elements().filter_map(|thought| thought.get("description").str()).collect();
    if !thoughts.is_empty() || !thinking.is_zero() {
        builder.with_content_key(key.and("thinking"), |builder| {
            builder.add_text(ContentKind::Thinking, &thoughts);
        });
    }
    let texts = chat::texts(content);
    if texts.iter().any(|text| !text.is_empty()) {
        builder.with_content_key(key, |builder| builder.add_text(ContentKind::Reply(None), &texts));
    }
    for call in calls.elements() {
        add_tool_call(call, key, builder);
    }
    // A message that the client has written again from its history has its calls among its parts.
    if !calls.is_array() {
        for call in
            content.elements().map(|part| part.get("functionCall")).filter(|call| call.is_object())
        {
            add_tool_call(call, key, builder);
        }
    }
}

/// Adds an entry of `toolCalls`: the call, and its results if it has finished.
fn add_tool_call(call: Json<'_>, message_key: Digest, builder: &mut EventBuilder) {
    let [id, name, input, status, results, display] =
        call.pick(["id", "name", "args", "status", "result", "resultDisplay"]);
    let key = message_key.and(id.text());
    builder.with_content_key(key.and("call"), |builder| {
        builder.add_tool_call(id, name.text(), input);
        builder.name_content(|_| names::of_mcp_call(name.text(), call.get("displayName").text()));
    });
    let failed = matches!(status.text(), "error" | "cancelled");
    add_tool_results(results, EnclosingCall { id: id.id(), failed }, builder);
    builder.add_log_only(LogOnly::ToolMetadata, display);
}

/// Adds each of `parts` that is a tool result, with its images. Those are inside the result for
/// some models, and follow it for others.
fn add_tool_results(parts: Json<'_>, enclosing: EnclosingCall, builder: &mut EventBuilder) {
    let mut latest_call = enclosing.id;
    let mut parts_after_result = 0;
    for part in parts.elements() {
        let function_response = part.get("functionResponse");
        if function_response.is_object() {
            add_tool_result(function_response, enclosing, builder);
            latest_call = enclosing.id.or(function_response.get("id").id());
            parts_after_result = 0;
        } else {
            parts_after_result += 1;
        }
        let call_key = latest_call.map(|call| call.0.and("image").and_number(parts_after_result));
        let Some(key) = call_key else { continue };
        builder.with_content_key(key, |builder| {
            chat::add_images(function_response.get("parts"), latest_call, builder);
            chat::add_image(part, latest_call, builder);
        });
    }
}

fn add_tool_result(
    function_response: Json<'_>,
    enclosing: EnclosingCall,
    builder: &mut EventBuilder,
) {
    let Some(call) = enclosing.id.or(function_response.get("id").id()) else { return };
    let error = function_response.get("response").get("error");
    let text = text_of_result(function_response);

    let tool = function_response.get("name").text();
    let failed = tool_error(tool, &text, enclosing.failed || error.is_some()).is_some();
    let result = ToolResult { call: Some(call), failed, ..ToolResult::default() };
    builder.with_content_key(call.0.and("result"), |builder| {
        builder.add_wrapped_tool_result(result, &[&text], &[own_output(&text)]);
    });
}

/// What `tool` wrote, if its result is a failure. A shell command that fails is not marked as one.
pub fn tool_error<'a>(tool: &str, result: &'a str, is_marked_failed: bool) -> Option<&'a str> {
    let failed = is_marked_failed || (tool == SHELL_TOOL && has_failing_exit_code(result));
    failed.then(|| own_output(result))
}

fn own_output(result: &str) -> &str {
    match result.rsplit_once("\nProcess Group PGID") {
        Some((own_output, _)) => own_output,
        None => result,
    }
}

fn text_of_result(function_response: Json<'_>) -> Cow<'_, str> {
    let body = function_response.get("response");
    let [output, error] = body.pick(["output", "error"]);
    error.or(output).or(body).to_text()
}

fn has_failing_exit_code(text: &str) -> bool {
    let Some((_, code)) = text.rsplit_once("\nExit Code: ") else { return false };
    code.starts_with(|first: char| matches!(first, '1'..='9'))
}
