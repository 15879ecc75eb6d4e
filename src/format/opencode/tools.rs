//! What OpenCode calls its tools, and the part of a reply that holds a call with its result.

use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::format::common::tool_names::ToolNames;
use crate::json::Json;
use crate::model::content::{ResultLines, ToolResult};
use crate::model::event::{Fact, LogOnly};
use crate::model::id::ToolCallId;

pub const NAMES: ToolNames = ToolNames {
    read: &["read"],
    write: &["write"],
    edit: &["edit", "multiedit", "patch", "apply_patch"],
    spawn: &["task", "subagent"],
    shell: &["bash", "shell"],
    glob: &["glob"],
    ..ToolNames::NONE
};

/// How the lines of a patch start that name a file.
const PATCH_HEADS: [&str; 3] = ["*** Update File: ", "*** Add File: ", "*** Delete File: "];

fn call_id(part: Json<'_>) -> Json<'_> {
    part.get("callID").or(part.get("id"))
}

fn tool_of(part: Json<'_>) -> &str {
    part.get("tool").or(part.get("name")).text()
}

pub fn add_call(part: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let input = part.get("state").get("input");
    let mut call = builder.describe_tool_call(tool_of(part), input);
    for line in input.get("patchText").text().lines() {
        if let Some(path) = PATCH_HEADS.iter().find_map(|head| line.strip_prefix(head)) {
            call.paths.push(path.trim().into());
        }
    }
    builder.add_described_tool_call(call_id(part), call, input);
}

/// A call that is still running has no result.
pub fn add_result(part: Json<'_>, builder: &mut EventBuilder) {
    let state = part.get("state");
    let [status, output, content, error, metadata] =
        state.pick(["status", "output", "content", "error", "metadata"]);
    let mut agent = None;
    if NAMES.spawn.contains(&tool_of(part)) {
        agent = metadata.get("sessionId").or(metadata.get("sessionID")).nonempty();
    }
    if let Some(agent) = agent {
        builder.add_fact(Fact::Spawned(agent.into()));
    }
    if !builder.wants_content() || !matches!(status.text(), "completed" | "error") {
        return;
    }
    let mut texts = Vec::from_iter(error.get("message").or(error).or(output).str());
    texts.extend(content.elements().filter_map(|block| block.get("text").str()));
    let call = call_id(part).id();
    let has_bad_exit = metadata.get("exit").number().is_some_and(|code| code != 0.0);
    let mut result = ToolResult {
        call,
        failed: status.text() == "error" || has_bad_exit,
        agent: agent.map(Into::into),
        agent_runs_on: metadata.get("background").is_true()
            || metadata.get("status").text() == "running",
        ..ToolResult::default()
    };
    if tool_of(part) == "read" {
        result.lines = texts.first().and_then(|text| listed_lines(text)).unwrap_or_default();
    }
    builder.add_tool_result(result, &texts);
    for file in content.elements().chain(state.get("attachments").elements()) {
        add_if_image(file, call, builder);
    }
    builder.add_log_only(LogOnly::ToolMetadata, metadata);
}

pub fn add_if_image(file: Json<'_>, call: Option<ToolCallId>, builder: &mut EventBuilder) {
    let [mime, url, uri, data] = file.pick(["mime", "url", "uri", "data"]);
    if builder.wants_content() && mime.text().starts_with("image/") {
        builder.add_image(data.or(url).or(uri).text(), call);
    }
}

/// The range of a listing whose lines are like `40: text`, or `00040| text` in older versions.
fn listed_lines(text: &str) -> Option<ResultLines> {
    let number_of = |line: &str| line.split_once([':', '|'])?.0.parse::<u32>().ok();
    let first = text.lines().find_map(number_of)?;
    let last = text.lines().rev().find_map(number_of)?;
    (first <= last).then_some(ResultLines::Numbered(first, last))
}
