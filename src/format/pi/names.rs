//! The names in pi's system prompt, and in a prompt that invokes a skill.

use crate::format::common::names::{NamedBytes, between, each_between};
use crate::json::Json;
use crate::model::origin::{ContentNames, ItemPart, OriginKind};

/// The parts of a system prompt with these `sections`, and of its `tools`.
pub fn of_startup(sections: &[&str], tools: Json<'_>) -> Vec<ItemPart> {
    let mut named = NamedBytes::default();
    let mut bytes = named.add_tool_definitions(tools);
    for section in sections {
        bytes += section.len() as u64;
        let start = "<project_instructions path=\"";
        for file in each_between(section, start, "</project_instructions>") {
            let path = file.split_once('"').map_or("", |(path, _)| path);
            named.add(OriginKind::Instructions, path, file.len() as u64);
        }
        let skills = between(section, "<available_skills>", "</available_skills>");
        for skill in each_between(skills.unwrap_or_default(), "<skill>", "</skill>") {
            let name = between(skill, "<name>", "</name>").unwrap_or_default();
            named.add_listed(OriginKind::Skill, name, skill.len() as u64);
        }
    }
    named.parts_of(bytes)
}

/// pi replaces `/skill:NAME` by the skill's text. What the user typed after it follows.
pub fn of_prompt(text: &str) -> ContentNames {
    let mut named = NamedBytes::default();
    if let Some(rest) = text.strip_prefix("<skill name=\"")
        && let Some((name, _)) = rest.split_once('"')
        && let Some((skill, _)) = text.rsplit_once("</skill>")
    {
        named.add(OriginKind::Skill, name, skill.len() as u64);
    }
    ContentNames::of_parts(named.parts_of(text.len() as u64))
}
