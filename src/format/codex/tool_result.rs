//! Codex's tool results. Only their text says whether they failed, and a command's output follows a
//! header of timings and ids.

use super::{names, truncation};
use crate::format::common::builder::EventBuilder;
use crate::format::common::chat;
use crate::format::common::exit_codes::{header_shows_failure, json_shows_failure};
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::content::{ResultLines, ToolResult};

const HEADER_END: &str = "Output:\n";
/// How far into a result the end of a header is looked for.
const MAX_HEADER_BYTES: usize = 8192;

/// `metadata` is the record's, and has the limit at which the history cuts the result.
pub fn decode(payload: Json<'_>, metadata: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let [id, output, found_tools] = payload.pick(["call_id", "output", "tools"]);
    let whole_text = found_tools.or(output.get("content")).to_text();
    let texts = if whole_text.is_empty() { chat::texts(output) } else { vec![&*whole_text] };

    let first_text = texts.first().copied().unwrap_or_default();
    let opening = &first_text[..first_text.floor_char_boundary(MAX_HEADER_BYTES)];
    let (header, after_header) = opening.split_once(HEADER_END).unwrap_or_default();
    let mut own_output = texts.clone();
    if !header.is_empty() {
        own_output[0] = &first_text[header.len() + HEADER_END.len()..];
        // A header may be a part of its own, with the output in the later parts.
        if after_header.is_empty() {
            own_output.retain(|text| !text.is_empty());
        }
    }

    let failed = header_shows_failure(header)
        || texts.iter().any(|text| json_shows_failure(text))
        || first_text.starts_with("apply_patch verification failed");
    let call = id.id();
    let mut result =
        ToolResult { call, failed, lines: wrapped_lines(&own_output), ..ToolResult::default() };
    let limit = metadata.get("fallback_token_limit_override").count();
    let sent = match limit {
        Some(limit) if !found_tools.is_some() => truncation::cut_by_history(&texts, limit),
        _ => None,
    };
    let cut_by_tool = truncation::bytes_cut_by_tools(&own_output);
    if sent.is_some() || cut_by_tool > 0 {
        let logged: usize = texts.iter().map(|text| text.len()).sum();
        result.uncut_bytes = Some(cut_by_tool.saturating_add(logged as u64));
    }
    if failed {
        own_output = own_output.into_iter().map(without_chunk_header).collect();
    }
    match &sent {
        Some(sent) => builder.add_wrapped_tool_result(result, &[sent], &own_output),
        None => builder.add_wrapped_tool_result(result, &texts, &own_output),
    }
    if found_tools.is_array() {
        builder.name_content(|bytes| names::of_found_tools(found_tools, bytes));
    } else if builder.wants_names() && names::may_be_of_agents(first_text) {
        let names = builder.with_embedded_json(output, |result, _| names::of_agent_result(result));
        builder.name_content(|_| names);
    }
    chat::add_images(output, call, builder);
}

/// The lines of an output that is in several parts, or is a string within JSON. Any other is left
/// for the builder to count.
fn wrapped_lines(output: &[&str]) -> ResultLines {
    let is_json = |text: &str| text.starts_with(['{', '[']) && text.contains("\"output\":");
    if output.len() < 2 && !output.iter().any(|text| is_json(text)) {
        return ResultLines::Unknown;
    }
    let mut count = 0;
    for text in output {
        count += if is_json(text) { text.matches("\\n").count() } else { text.lines().count() };
    }
    ResultLines::Count(count as u32)
}

/// A command that a script runs has its header within JSON. The id there is new each time, and would
/// make each error differ from the last.
fn without_chunk_header(text: &str) -> &str {
    if !text.starts_with("{\"chunk_id\":") {
        return text;
    }
    text.split_once("\"output\":").map_or(text, |(_, output)| output)
}
