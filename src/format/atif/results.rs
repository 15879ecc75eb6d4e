//! Tool results, without what a converter added to them. ATIF has no flag for a failure.

use super::messages;
use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::exit_codes::{
    header_shows_failure, json_shows_failure, return_code_shows_failure,
};
use crate::format::common::text_call::unescaped_up_to;
use crate::json::Json;
use crate::model::content::ToolResult;
use crate::model::event::{Event, LogOnly};

/// What the converter for Claude Code puts after a result that failed.
const FAILURE_MARK: &str = "[error] tool reported failure";
/// How the copies start that it appends to a result, and that the model never saw.
const COPY_OPENINGS: [&str; 6] =
    ["[stdout]\n", "[stderr]\n", "[exit_code] ", "[interrupted] ", "[is_image] ", "[metadata] {"];
/// Codex puts timings, ids and the exit code before this.
const HEADER_END: &str = "Output:\n";
const MAX_HEADER_BYTES: usize = 400;

pub fn add_of_claude_code(mut answer: ToolResult, result: Json<'_>, builder: &mut EventBuilder) {
    let whole = result.get("content").text();
    answer.failed = whole.ends_with(FAILURE_MARK);
    let call = answer.call;
    let metadata = result.get("extra").get("tool_result_metadata");
    if let Some(agent) = metadata.get("tool_use_result").get("agentId").nonempty() {
        answer.agent = Some(agent.into());
    }
    let sent = without_copies(whole);
    let original = metadata.get("raw_tool_result").get("content");
    if original.is_some() {
        builder.add_tool_result(answer, &chat::texts(original));
        for part in original.elements() {
            chat::add_image(part.get("source"), call, builder);
        }
    } else {
        builder.add_tool_result(answer, &[&messages::without_images(sent)]);
        messages::add_images_in_text(sent, call, builder);
    }
    let copied_bytes = (whole.len() - sent.len()) as u64;
    builder.events.push(Event::LogOnly(LogOnly::ToolMetadata, copied_bytes));
}

fn without_copies(whole: &str) -> &str {
    let text = whole.strip_suffix(FAILURE_MARK).map_or(whole, str::trim_end);
    let is_copy = |rest: &str| COPY_OPENINGS.iter().any(|opening| rest.starts_with(opening));
    if is_copy(text) {
        return "";
    }
    let mut breaks = text.match_indices("\n\n[").map(|(offset, _)| offset);
    &text[..breaks.find(|&offset| is_copy(&text[offset + 2..])).unwrap_or(text.len())]
}

pub fn add(mut answer: ToolResult, result: Json<'_>, builder: &mut EventBuilder) {
    let content = result.get("content");
    let mut text = chat::texts(content).join("\n");
    let mut images = Vec::new();
    if text.starts_with("[{'type': '") {
        images = python_strings(&text, "'image_url': ");
        text = python_strings(&text, "'text': ").join("\n");
    }
    let opening = &text[..text.floor_char_boundary(MAX_HEADER_BYTES)];
    let header_length = opening.find(HEADER_END).map_or(0, |start| start + HEADER_END.len());
    let (header, output) = text.split_at(header_length);
    answer.failed = result.get("extra").get("is_error").is_true()
        || text.ends_with(FAILURE_MARK)
        || text.starts_with("apply_patch verification failed")
        || header_shows_failure(header)
        || json_shows_failure(output)
        || return_code_shows_failure(&text);
    let call = answer.call;
    builder.add_wrapped_tool_result(answer, &[text.as_str()], &[output]);
    for image in images {
        builder.add_image(&image, call);
    }
    messages::add_image_files(content, call, builder);
}

/// The string after each `key` in the `repr` of a Python list of dictionaries.
fn python_strings(repr: &str, key: &str) -> Vec<String> {
    let mut strings = Vec::new();
    let mut rest = repr;
    while let Some((_, value)) = rest.split_once(key) {
        rest = value;
        if let Some(quote) = value.chars().next().filter(|first| matches!(first, '\'' | '"')) {
            let Some(string) = unescaped_up_to(&value[1..], quote) else { break };
            // The string is no longer than its spelling, so this passes nothing that follows it.
            rest = &value[value.floor_char_boundary(string.len())..];
            strings.push(string);
        }
    }
    strings
}
