//! The content blocks of a message in the shape of Anthropic's API.

use super::{names, saved_output};
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::json::{Json, Text};
use crate::model::content::{
    COMMAND, ContentKind, HOST_MESSAGE, SKILL, SKILL_COMMAND, Size, TASK_NOTIFICATION, ToolResult,
    is_command,
};
use crate::model::event::Fact;
use crate::model::id::ToolCallId;
use crate::model::origin::{ContentNames, OriginKind};
use crate::model::units::Tokens;

/// How text opens that the host injects in the user's role, and what kind of notice it is.
const INJECTED_OPENINGS: [(&str, &str); 10] = [
    ("<task-notification>", TASK_NOTIFICATION),
    ("<teammate-message", TASK_NOTIFICATION),
    ("<command-message>", SKILL_COMMAND),
    ("<command-", COMMAND),
    ("<local-command-", COMMAND),
    ("<bash-", COMMAND),
    ("<ide_", "editor"),
    ("<user-prompt-submit-hook>", "hook"),
    ("[Request interrupted", "interruption"),
    ("Caveat: The messages below were generated", COMMAND),
];

/// A PDF costs about a token for this many base64 characters. Measured growth corrects it.
const BASE64_PER_DOCUMENT_TOKEN: u64 = 50;

/// Who wrote a message in the user's role, as far as its record says.
#[derive(Clone, Copy, PartialEq)]
pub enum UserRoleAuthor {
    Person,
    Host,
    /// The host, with the skill that this call has loaded.
    HostForCall(ToolCallId),
    /// The message is a compaction's summary.
    Compaction,
}

/// Adds what the model wrote, and the results of tools that ran on the server.
pub fn add_assistant_content(message: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    let content = message.get("content");
    if let Some(text) = content.string() {
        builder.add_text(ContentKind::Reply(None), &[text]);
    }
    for block in content.elements() {
        match block.get("type").text() {
            "text" => builder.add_text(ContentKind::Reply(None), &[block.get("text")]),
            "thinking" | "redacted_thinking" => {
                builder.add_text(ContentKind::Thinking, &[block.get("thinking")]);
            }
            "tool_use" | "server_tool_use" | "mcp_tool_use" => {
                let [id, name, input] = block.pick(["id", "name", "input"]);
                builder.add_tool_call(id, name.text(), input);
                if builder.wants_names()
                    && let Some(server) = block.get("server_name").nonempty()
                {
                    builder.name_content(|_| ContentNames::whole(OriginKind::Mcp, server));
                }
            }
            kind if kind.ends_with("_tool_result") => {
                let call = block.get("tool_use_id").id();
                let result = ToolResult { call, ..ToolResult::default() };
                builder.add_json_tool_result(result, block.get("content"));
            }
            _ => {}
        }
    }
}

/// Adds the prompts, notices, tool results and media of a message in the user's role.
/// `tool_metadata` is the client's own copy of a tool result, which may name a subagent.
pub fn add_user_content(
    message: Json<'_>,
    mut author: UserRoleAuthor,
    tool_metadata: Json<'_>,
    builder: &mut EventBuilder,
) {
    if !builder.wants_content() {
        builder.add_name_fact(Fact::Spawned, tool_metadata.get("agentId"));
        return;
    }
    let content = message.get("content");
    if let Some(text) = content.str() {
        add_user_text(text, author, builder);
    }
    for block in content.elements() {
        match block.get("type").text() {
            "text" => add_user_text(block.get("text").text(), author, builder),
            "tool_result" => {
                add_tool_result(block, tool_metadata, builder);
                // Text that follows a result in the same message is the host's.
                author = UserRoleAuthor::Host;
            }
            _ => add_media(block, None, builder),
        }
    }
}

fn add_user_text(text: &str, author: UserRoleAuthor, builder: &mut EventBuilder) {
    if author == UserRoleAuthor::Compaction {
        builder.add_text(ContentKind::Summary, &[text]);
    } else if let Some(kind) = injected_kind(text) {
        builder.add_notice(kind, &[text]);
        builder.name_content(|_| names::of_injected_text(text));
        if is_command(kind)
            && let Some((_, arguments)) = text.split_once("<command-args>")
        {
            builder.add_named_paths(arguments.split("</command-args>").next().unwrap_or_default());
        }
    } else if author == UserRoleAuthor::Host {
        let kind = if text.starts_with(names::SKILL_OPENING) { SKILL } else { HOST_MESSAGE };
        builder.add_notice(kind, &[text]);
        builder.name_content(|_| names::of_injected_text(text));
    } else if let UserRoleAuthor::HostForCall(call) = author {
        builder.add_notice(SKILL, &[text]);
        builder
            .name_content(|_| ContentNames { call: Some(call), ..names::of_injected_text(text) });
    } else {
        builder.add_prompt(text);
    }
}

/// The kind of notice that `text` is, if its wording shows that the host injected it.
pub fn injected_kind(text: &str) -> Option<&'static str> {
    let text = text.trim_start();
    for (opening, kind) in INJECTED_OPENINGS {
        if text.starts_with(opening) {
            return Some(kind);
        }
    }
    if text.starts_with("<system-reminder>") && text.trim_end().ends_with("</system-reminder>") {
        return Some("reminder");
    }
    None
}

fn add_tool_result(block: Json<'_>, tool_metadata: Json<'_>, builder: &mut EventBuilder) {
    let [call, content, is_error] = block.pick(["tool_use_id", "content", "is_error"]);
    let call = call.id();
    let [mut agent, task] = tool_metadata.pick(["agentId", "task"]);
    // `TaskOutput` fetches the report of a subagent that ran in the background.
    if task.get("task_type").text() == "local_agent" {
        agent = task.get("task_id");
    }
    let first_text = content.string().or_else(|| content.elements().next()?.get("text").string());
    let result = ToolResult {
        call,
        uncut_bytes: saved_output::whole_bytes(first_text, tool_metadata),
        failed: is_error.is_true(),
        agent: agent.nonempty().map(Into::into),
        agent_runs_on: tool_metadata.get("isAsync").is_true(),
        ..ToolResult::default()
    };
    if !content.is_array() {
        builder.add_json_tool_result(result, content);
        return;
    }
    let texts: Vec<Text<'_>> = content
        .elements()
        .filter_map(|part| part.get("text").or(part.get("tool_name")).string())
        .collect();
    builder.add_tool_result(result, &texts);
    builder.name_content(|bytes| names::of_tool_references(content, bytes));
    for part in content.elements() {
        add_media(part, call, builder);
    }
}

/// Adds `block` if it is an image or a document. `call` is the tool call that returned it.
pub fn add_media(block: Json<'_>, call: Option<ToolCallId>, builder: &mut EventBuilder) {
    let source = block.get("source");
    let data = source.get("data").text();
    match (block.get("type").text(), source.get("type").text()) {
        ("image", _) => builder.add_image(data, call),
        ("document", "text") => builder.add_notice("document", &[data]),
        ("document", _) => {
            let bytes = data.len() as u64;
            let size = Size { bytes, tokens: Some(Tokens(bytes / BASE64_PER_DOCUMENT_TOKEN)) };
            builder.add_content(ContentKind::Notice("document".into()), size, String::new);
        }
        _ => {}
    }
}
