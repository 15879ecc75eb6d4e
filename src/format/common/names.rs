//! The event builder's methods that name content, and the ways of naming that agents share.

use indexmap::IndexMap;

use super::builder::EventBuilder;
use super::label;
use crate::json::Json;
use crate::model::collections::Name;
use crate::model::content::{Content, ContentKind, ToolAction};
use crate::model::event::{Event, Fact};
use crate::model::origin::{ContentNames, ItemPart, OriginKind};

/// The type of a subagent that Codex starts without being given one.
pub const DEFAULT_SUBAGENT: &str = "default";

/// Stands for the type of a subagent whose log does not give it.
pub const UNKNOWN_TYPE: &str = "unknown";

/// The tools that load a skill, each with the argument that names it. Older versions of Claude Code
/// call that `command`.
const SKILL_ARGUMENTS: [(&str, &str); 7] = [
    ("skill", "name"),
    ("skill", "id"),
    ("skill", "skill"),
    ("Skill", "skill"),
    ("Skill", "command"),
    ("SlashCommand", "command"),
    ("activate_skill", "name"),
];

/// The tools of a host that are given the name of an MCP server.
const MCP_RESOURCE_TOOLS: [&str; 5] = [
    "ListMcpResourcesTool",
    "ReadMcpResourceTool",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
];

/// The bytes that each name has in one piece of content.
#[derive(Default)]
pub struct NamedBytes(IndexMap<(OriginKind, Name, bool), u64>);

impl NamedBytes {
    pub fn add(&mut self, kind: OriginKind, name: &str, bytes: u64) {
        *self.0.entry((kind, name.into(), false)).or_default() += bytes;
    }

    pub fn add_listed(&mut self, kind: OriginKind, name: &str, bytes: u64) {
        *self.0.entry((kind, name.into(), true)).or_default() += bytes;
    }

    /// Adds each of `tools` that is an MCP server's, and whose definition is sent. Returns the bytes
    /// of all the definitions that are sent.
    pub fn add_tool_definitions(&mut self, tools: Json<'_>) -> u64 {
        let mut total = 0;
        for tool in tools.elements() {
            let [name, schema] = tool.pick(["name", "schema"]);
            // A snapshot of a prompt wraps the definition that was sent.
            let sent = if schema.get("name").exists() { schema } else { tool };
            if sent.get("defer_loading").is_true() {
                continue;
            }
            total += sent.compact_len();
            if let Some(server) = mcp_server_of(name.text()) {
                self.add_listed(OriginKind::Mcp, server, sent.compact_len());
            }
        }
        total
    }

    /// The parts of content that has `total` bytes. What is left over has no name.
    pub fn parts_of(self, total: u64) -> Vec<ItemPart> {
        let total = total.max(self.0.values().sum()).max(1);
        let mut parts = Vec::with_capacity(self.0.len());
        for ((kind, name, is_listing), bytes) in self.0 {
            if !name.is_empty() {
                parts.push(ItemPart { kind, name, share: bytes as f64 / total as f64, is_listing });
            }
        }
        parts
    }

    /// The parts of content that is sent only for the sake of these names, its wrapping included.
    pub fn parts_of_whole(self) -> Vec<ItemPart> {
        self.parts_of(0)
    }
}

impl EventBuilder {
    /// Names the content that has just been added. `names` is given that content's bytes, and is
    /// called only if names are wanted.
    pub fn name_content(&mut self, names: impl FnOnce(u64) -> ContentNames) {
        if !self.wants_names() {
            return;
        }
        let Some(content) = self.latest_content() else { return };
        let mut names = names(content.size.bytes);
        if names == ContentNames::default() {
            return;
        }
        self.make_labels(&mut names.parts);
        names.command = names.command.map(|command| self.label_of_name(&command));
        if let Some(content) = self.latest_content() {
            content.names = Some(Box::new(names));
        }
    }

    /// The content that has just been added. Facts about it may have followed.
    fn latest_content(&mut self) -> Option<&mut Content> {
        match self.events.iter_mut().rfind(|event| !matches!(event, Event::Fact(_)))? {
            Event::Content(content) => Some(content),
            _ => None,
        }
    }

    /// Notes that a skill's file, if the call that has just been added reads one, is a loaded skill.
    pub fn mark_skill_reads(&mut self) {
        if self.wants_names()
            && let Some(content) = self.latest_content()
            && let ContentKind::ToolCall(call) = &content.kind
            && !matches!(call.action, ToolAction::Write | ToolAction::Edit)
        {
            let printed = call.shell.iter().flat_map(|shell| &shell.reads);
            let mut files = printed.filter_map(|read| read.file.as_deref()).chain(call.file());
            if files.any(|file| file.ends_with("SKILL.md")) {
                content.names.get_or_insert_default().reads_skills = true;
            }
        }
    }

    /// States the named parts of the system prompt and the tool definitions.
    pub fn set_startup_parts(&mut self, mut parts: Vec<ItemPart>) {
        self.make_labels(&mut parts);
        self.add_fact(Fact::StartupParts(parts));
    }

    /// A path stays whole, since the fold resolves it.
    fn make_labels(&self, parts: &mut [ItemPart]) {
        for part in parts {
            part.name = if part.kind.is_path() {
                self.text_for_label(&part.name).into()
            } else {
                self.label_of_name(&part.name)
            };
        }
    }

    fn label_of_name(&self, name: &str) -> Name {
        label::shorten(&self.text_for_label(name)).into()
    }
}

/// The skill, MCP server or type of subagent that a call of `tool` uses.
pub fn names_of_call(tool: &str, action: ToolAction, input: Json<'_>) -> ContentNames {
    if action == ToolAction::Spawn {
        return ContentNames::whole(OriginKind::Subagent, subagent_type(tool, input));
    }
    if let Some(server) = mcp_server_of(tool) {
        return ContentNames::whole(OriginKind::Mcp, server);
    }
    if MCP_RESOURCE_TOOLS.contains(&tool)
        && let Some(server) = input.get("server").nonempty()
    {
        return ContentNames::whole(OriginKind::Mcp, &mcp_server_name(server));
    }
    for (skill_tool, argument) in SKILL_ARGUMENTS {
        if tool == skill_tool
            && let Some(skill) = input.get(argument).text().split_whitespace().next()
        {
            return ContentNames::whole(OriginKind::Skill, skill.trim_start_matches('/'));
        }
    }
    ContentNames::default()
}

/// Without a type in its arguments, a call starts the host's default, or the tool is the subagent.
fn subagent_type<'a>(tool: &'a str, input: Json<'a>) -> &'a str {
    let named = input.pick(["subagent_type", "agent_type", "agent_name", "agent"]);
    named.into_iter().find_map(Json::nonempty).unwrap_or(match tool {
        "Task" | "Agent" => "general-purpose",
        "spawn_agent" => DEFAULT_SUBAGENT,
        other => other,
    })
}

/// The server in a name such as `mcp__github__search`, or in a namespace such as `mcp__github`.
pub fn mcp_server_of(tool: &str) -> Option<&str> {
    let rest = tool.strip_prefix("mcp__")?;
    let server = rest.split_once("__").map_or(rest, |(server, _)| server);
    (!server.is_empty()).then_some(server)
}

/// A server's name as its tools' names spell it: `claude.ai Linear` is `claude_ai_Linear`.
pub fn mcp_server_name(configured: &str) -> String {
    let is_kept = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    let words = configured.split(|letter| !is_kept(letter));
    // Claude Code leaves out the empty words of a connector's name, and of no other.
    let is_connector = configured.starts_with("claude.ai ");
    let words: Vec<&str> = words.filter(|word| !is_connector || !word.is_empty()).collect();
    words.join("_")
}

/// The entries of a list of `- name: description`, each with its bytes. A description may go on for
/// several lines. `is_name` tells an entry from a line of a description that looks like one.
pub fn listed_entries(list: &str, is_name: impl Fn(&str) -> bool) -> Vec<(&str, u64)> {
    let mut entries: Vec<(&str, u64)> = Vec::new();
    for line in list.split_inclusive('\n') {
        let entry = line.strip_prefix("- ").unwrap_or_default();
        let name = entry.split_once(": ").map_or(entry.trim_end(), |(name, _)| name);
        let name = name.trim_end_matches(':');
        if !name.is_empty() && is_name(name) {
            entries.push((name, line.len() as u64));
        } else if let Some((_, bytes)) = entries.last_mut() {
            *bytes += line.len() as u64;
        }
    }
    entries
}

/// The text between the first `start` in `text` and the next `end`.
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(start)?;
    Some(rest.split_once(end)?.0)
}

/// Each stretch of `text` that lies between a `start` and the next `end`.
pub fn each_between<'a>(text: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    let stretches = text.split(start).skip(1);
    stretches.filter_map(|rest| Some(rest.split_once(end)?.0)).collect()
}
