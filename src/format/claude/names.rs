//! The names in Claude Code's attachments, and in the text that it injects.

use crate::format::common::builder::EventBuilder;
use crate::format::common::names::{
    NamedBytes, UNKNOWN_TYPE, between, listed_entries, mcp_server_name, mcp_server_of,
};
use crate::json::Json;
use crate::model::collections::Set;
use crate::model::id::Digest;
use crate::model::origin::{ContentNames, ItemPart, OriginKind};
use crate::model::paths;

/// How the text of a skill opens, unless it is built in or a plain command.
pub const SKILL_OPENING: &str = "Base directory for this skill: ";

/// `bytes` is the size of what was sent for the attachment.
pub fn of_attachment(kind: &str, attachment: Json<'_>, bytes: u64) -> ContentNames {
    let parts = match kind {
        "instructions" => each_of(attachment.get("files"), OriginKind::Instructions, "path"),
        "relevant_memories" => {
            each_of(attachment.get("memories"), OriginKind::Instructions, "path")
        }
        "invoked_skills" => each_of(attachment.get("skills"), OriginKind::Skill, "name"),
        "nested_memory" => {
            let path = attachment.get("path").or(attachment.get("content").get("path"));
            all_of(OriginKind::Instructions, path)
        }
        "file"
        | "edited_text_file"
        | "already_read_file"
        | "compact_file_reference"
        | "selected_lines_in_ide"
        | "pdf_reference" => {
            all_of(OriginKind::File, attachment.get("filename").or(attachment.get("displayPath")))
        }
        "skill_listing" => listed_skills(attachment).parts_of(bytes),
        "agent_listing_delta" | "deferred_tools_delta" | "mcp_instructions_delta" => {
            added_entries(kind, attachment).parts_of(bytes)
        }
        "queued_command" => {
            let prompt = attachment.get("prompt");
            let text = prompt.elements().next().map_or(prompt, |block| block.get("text"));
            return of_injected_text(text.text());
        }
        _ => all_of(OriginKind::Hook, attachment.get("hookName").or(attachment.get("hookEvent"))),
    };
    ContentNames::of_parts(parts)
}

fn all_of(kind: OriginKind, name: Json<'_>) -> Vec<ItemPart> {
    name.nonempty().map(|name| ItemPart::whole(kind, name)).into_iter().collect()
}

/// A part for each element of `list`, named by its member `key`, and as large as its content.
fn each_of(list: Json<'_>, kind: OriginKind, key: &str) -> Vec<ItemPart> {
    let mut named = NamedBytes::default();
    for element in list.elements() {
        let [name, content] = element.pick([key, "content"]);
        named.add(kind, name.text(), content.text().len().max(1) as u64);
    }
    named.parts_of_whole()
}

/// Older clients log only the list's text. Where the text has none of the names that are logged,
/// they get equal parts of it.
fn listed_skills(attachment: Json<'_>) -> NamedBytes {
    let [list, names] = attachment.pick(["content", "names"]);
    let known: Set<&str> = names.elements().filter_map(Json::nonempty).collect();
    let is_name =
        |name: &str| if known.is_empty() { !name.contains(' ') } else { known.contains(name) };
    let entries = listed_entries(list.text(), is_name);
    let mut named = NamedBytes::default();
    for (name, bytes) in &entries {
        named.add_listed(OriginKind::Skill, name, *bytes);
    }
    for name in names.elements().filter_map(Json::nonempty) {
        let bytes = if entries.is_empty() { list.text().len() / known.len() } else { 0 };
        named.add_listed(OriginKind::Skill, name, bytes as u64);
    }
    named
}

/// A delta has a list of names, and a list of what was sent for each.
fn added_entries(kind: &str, attachment: Json<'_>) -> NamedBytes {
    let [types, names, lines, blocks] =
        attachment.pick(["addedTypes", "addedNames", "addedLines", "addedBlocks"]);
    let mut texts = lines.or(blocks).elements();
    let mut named = NamedBytes::default();
    for name in types.or(names).elements().map(Json::text) {
        let bytes = texts.next().map_or(name, Json::text).len() as u64;
        if kind == "agent_listing_delta" {
            named.add_listed(OriginKind::Subagent, name, bytes);
        } else if kind == "mcp_instructions_delta" {
            named.add_listed(OriginKind::Mcp, &mcp_server_name(name), bytes);
        } else if let Some(server) = mcp_server_of(name) {
            named.add_listed(OriginKind::Mcp, server, bytes);
        }
    }
    named
}

/// Names text in the user's role that the host wrote.
pub fn of_injected_text(text: &str) -> ContentNames {
    let text = text.trim_start();
    let first_line = text.lines().next().unwrap_or_default();
    if text.starts_with("<task-notification>") {
        of_task_notification(text)
    } else if text.starts_with("<command-") {
        let command = between(text, "<command-name>", "</command-name>");
        let command = command.map(|name| name.trim().trim_start_matches('/').into());
        ContentNames { command, ..ContentNames::default() }
    } else if let Some(folder) = first_line.strip_prefix(SKILL_OPENING) {
        ContentNames::whole(OriginKind::Skill, paths::last_name(folder))
    } else if text.starts_with("<teammate-message") {
        let teammate = between(first_line, "teammate_id=\"", "\"");
        ContentNames::whole(OriginKind::Subagent, teammate.unwrap_or(UNKNOWN_TYPE))
    } else if text.starts_with("<user-prompt-submit-hook>") {
        ContentNames::whole(OriginKind::Hook, "UserPromptSubmit")
    } else if let Some(event) = first_line.strip_suffix(" hook feedback:") {
        ContentNames::whole(OriginKind::Hook, event)
    } else {
        ContentNames::default()
    }
}

/// A task is a subagent, or a command that ran in the background.
fn of_task_notification(text: &str) -> ContentNames {
    let header = text.split_once("<result>").map_or(text, |(header, _)| header);
    let mut names = ContentNames::default();
    if header.contains("<summary>Agent ") {
        names.parts.push(ItemPart::whole(OriginKind::Subagent, UNKNOWN_TYPE));
    }
    if let Some(task) = between(header, "<task-id>", "</task-id>") {
        names.agents.push((task.into(), 1.0));
    }
    names.call = between(header, "<tool-use-id>", "</tool-use-id>").map(|id| Digest::of(id).into());
    names
}

/// A search for tools answers with references, and the model is sent the definition of each.
pub fn of_tool_references(content: Json<'_>, bytes: u64) -> ContentNames {
    let mut named = NamedBytes::default();
    for tool in content.elements().filter_map(|part| part.get("tool_name").nonempty()) {
        if let Some(server) = mcp_server_of(tool) {
            named.add_listed(OriginKind::Mcp, server, tool.len() as u64);
        }
    }
    ContentNames::of_parts(named.parts_of(bytes))
}

/// States each MCP server's share of a request's system prompt and tools, if it has tools.
pub fn add_startup_parts(system: Json<'_>, tools: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_names() || tools.elements().next().is_none() {
        return;
    }
    let mut named = NamedBytes::default();
    let tool_bytes = named.add_tool_definitions(tools);
    let system_bytes: usize = system.strings().map(|text| text.len()).sum();
    builder.set_startup_parts(named.parts_of(tool_bytes + system_bytes as u64));
}
