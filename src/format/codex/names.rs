//! The names in what Codex injects, and in its calls and results.

use crate::format::common::names::{
    DEFAULT_SUBAGENT, NamedBytes, between, listed_entries, mcp_server_of,
};
use crate::format::common::text_call::SCRIPT_TOOL;
use crate::json::Json;
use crate::model::content::{INSTRUCTIONS, SKILL, TASK_NOTIFICATION, USER_ROLE_TEXT};
use crate::model::origin::{ContentNames, ItemPart, OriginKind};

const INSTRUCTIONS_OPENING: &str = "# AGENTS.md instructions";
const INSTRUCTIONS_FILE: &str = "AGENTS.md";
/// What Codex puts between the user's own instructions and the project's.
const PROJECT_SEPARATOR: &str = "--- project-doc ---";
const USER_INSTRUCTIONS_FILE: &str = "~/.codex/AGENTS.md";
/// How the section on skills opens. Older clients append it to the instructions.
const SKILLS_OPENING: &str = "## Skills\nA skill is";
const SKILL_LIST_HEADING: &str = "### Available skills\n";

/// The kind of notice that one text of a message in the user's role is.
pub fn kind_of_user_text(text: &str) -> &'static str {
    if text.starts_with(INSTRUCTIONS_OPENING) || text.starts_with("<user_instructions>") {
        INSTRUCTIONS
    } else if text.starts_with("<skill>\n<name>") {
        SKILL
    } else if text.starts_with("<subagent_notification>") {
        TASK_NOTIFICATION
    } else {
        USER_ROLE_TEXT
    }
}

pub fn of_user_text(text: &str) -> ContentNames {
    match kind_of_user_text(text) {
        INSTRUCTIONS | SKILL => of_texts(&[text], text.len() as u64),
        TASK_NOTIFICATION => {
            let keys = ["\"agent_path\":\"", "\"agent_id\":\""];
            of_agent(keys.into_iter().find_map(|key| between(text, key, "\"")))
        }
        _ => ContentNames::default(),
    }
}

/// Names texts that are one item of `bytes`: a message, or the history after a compaction.
pub fn of_texts(texts: &[&str], bytes: u64) -> ContentNames {
    let mut named = NamedBytes::default();
    for text in texts {
        let kind = kind_of_user_text(text);
        if kind == INSTRUCTIONS {
            add_instructions(text, &mut named);
        } else if kind == SKILL {
            let skill = between(text, "<name>", "</name>").unwrap_or_default();
            named.add(OriginKind::Skill, skill, text.len() as u64);
        } else if text.starts_with("<tools>") {
            add_deferred_servers(text, &mut named);
        } else {
            add_listed_skills(text, &mut named);
        }
    }
    ContentNames::of_parts(named.parts_of(bytes))
}

/// Codex joins the files from the project's root down to the folder that it names.
fn add_instructions(text: &str, named: &mut NamedBytes) {
    let (instructions, skills) = text.split_once(SKILLS_OPENING).unwrap_or((text, ""));
    let heading = text.lines().next().unwrap_or_default();
    let file = match heading.strip_prefix(INSTRUCTIONS_OPENING).map(|rest| rest.split_once("for "))
    {
        Some(Some((_, folder))) => format!("{folder}/{INSTRUCTIONS_FILE}"),
        Some(None) => USER_INSTRUCTIONS_FILE.to_owned(),
        None => INSTRUCTIONS_FILE.to_owned(),
    };
    if let Some((own, project)) = instructions.split_once(PROJECT_SEPARATOR) {
        named.add(OriginKind::Instructions, USER_INSTRUCTIONS_FILE, own.len() as u64);
        let bytes = PROJECT_SEPARATOR.len() + project.len();
        named.add(OriginKind::Instructions, &file, bytes as u64);
    } else if !instructions.trim_end().ends_with("<INSTRUCTIONS>") {
        named.add(OriginKind::Instructions, &file, instructions.len() as u64);
    }
    add_listed_skills(skills, named);
}

/// A server whose tools are deferred is listed by its namespace, with its instructions.
fn add_deferred_servers(list: &str, named: &mut NamedBytes) {
    for (namespace, bytes) in listed_entries(list, |name| !name.contains(' ')) {
        if let Some(server) = mcp_server_of(namespace) {
            named.add_listed(OriginKind::Mcp, server, bytes);
        }
    }
}

/// The parts of `startup`, for a client that logs its system prompt as a message.
pub fn of_tool_definitions(tools: Json<'_>) -> Vec<ItemPart> {
    let mut named = NamedBytes::default();
    let bytes = named.add_tool_definitions(tools);
    named.parts_of(bytes)
}

fn add_listed_skills(text: &str, named: &mut NamedBytes) {
    let Some((_, rest)) = text.split_once(SKILL_LIST_HEADING) else { return };
    let ends = ["\n###", "\n</"].map(|mark| rest.find(mark).unwrap_or(rest.len()));
    let list = &rest[..ends[0].min(ends[1])];
    for (skill, bytes) in listed_entries(list, |_| true) {
        named.add_listed(OriginKind::Skill, skill, bytes);
    }
}

/// Names content that comes from the subagent with this id, or that started it.
pub fn of_agent(id: Option<&str>) -> ContentNames {
    let agents = id.map(|id| (id.into(), 1.0)).into_iter().collect();
    ContentNames { agents, ..ContentNames::default() }
}

/// Names a call whose input is free text. A script may call the tools of several MCP servers, and
/// `patched` is each file that a patch changes, with the offset of its header in `text`.
pub fn of_text_call(tool: &str, text: &str, patched: &[(usize, &str)]) -> ContentNames {
    let mut named = NamedBytes::default();
    for (index, (start, file)) in patched.iter().enumerate() {
        let end = patched.get(index + 1).map_or(text.len(), |(next, _)| *next);
        named.add(OriginKind::File, file, (end - start) as u64);
    }
    if tool == SCRIPT_TOOL && patched.is_empty() {
        let calls = text.split("tools.").skip(1).filter_map(|rest| rest.split_once('('));
        for (called, _) in calls.filter(|(called, _)| !called.contains(char::is_whitespace)) {
            named.add(OriginKind::Mcp, mcp_server_of(called).unwrap_or_default(), 1);
        }
    }
    ContentNames::of_parts(named.parts_of_whole())
}

/// Whether a result may be one that [`of_agent_result`] can name.
pub fn may_be_of_agents(text: &str) -> bool {
    ["{\"agent_id\"", "{\"task_name\"", "{\"status\":{"].iter().any(|start| text.starts_with(start))
}

/// Starting a subagent gives its id. Waiting gives the report of each that has finished.
pub fn of_agent_result(result: Json<'_>) -> ContentNames {
    let [id, path, reports] = result.pick(["agent_id", "task_name", "status"]);
    let mut names = of_agent(id.or(path).nonempty());
    let total: u64 = reports.members().map(|(_, report)| report.compact_len()).sum();
    for (agent, report) in reports.members() {
        names.agents.push((agent.into(), report.compact_len() as f64 / total as f64));
    }
    names
}

/// Names the definitions that a search for tools has found.
pub fn of_found_tools(tools: Json<'_>, bytes: u64) -> ContentNames {
    let mut named = NamedBytes::default();
    for tool in tools.elements() {
        if let Some(server) = mcp_server_of(tool.get("name").text()) {
            named.add_listed(OriginKind::Mcp, server, tool.compact_len());
        }
    }
    ContentNames::of_parts(named.parts_of(bytes))
}

/// A thread's type, or nothing if it is no subagent. `meta` is the payload of its `session_meta`.
pub fn subagent_type(meta: Json<'_>) -> &str {
    let subagent = meta.get("source").get("subagent");
    if !subagent.is_some() {
        return "";
    }
    let [spawn, other] = subagent.pick(["thread_spawn", "other"]);
    let named = [meta.get("agent_role"), spawn.get("agent_role"), other, subagent];
    named.into_iter().find_map(Json::nonempty).unwrap_or(DEFAULT_SUBAGENT)
}
