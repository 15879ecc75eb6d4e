//! The names in Copilot CLI's system prompt, and in what it wraps around a prompt.

use crate::format::common::names::{NamedBytes, between, each_between};
use crate::model::origin::{ContentNames, ItemPart, OriginKind, UNNAMED_FILES};

/// The parts of a system prompt. It holds the text of each instruction file, and not its path.
pub fn of_system_prompt(prompt: &str) -> Vec<ItemPart> {
    let mut named = NamedBytes::default();
    for file in each_between(prompt, "<custom_instruction>", "</custom_instruction>") {
        named.add(OriginKind::Instructions, UNNAMED_FILES, file.len() as u64);
    }
    let skills = between(prompt, "<available_skills>", "</available_skills>");
    let skills = skills.unwrap_or_default();
    for skill in each_between(skills, "<skill>", "</skill>") {
        let name = between(skill, "<name>", "</name>").unwrap_or_default();
        named.add_listed(OriginKind::Skill, name, skill.len() as u64);
    }
    // The skills that do not fit follow by name alone. They move up when others are turned off.
    let (_, overflow) = skills.rsplit_once("</skill>").unwrap_or_default();
    let (_, names) = overflow.split_once(": ").unwrap_or_default();
    for name in names.split(',') {
        named.add_listed(OriginKind::Skill, name.trim(), name.len() as u64);
    }
    named.parts_of(prompt.len() as u64)
}

/// The skills whose text is in `sent`, which has `bytes`. The user calls one by `/NAME`.
pub fn of_prompt_context(sent: &str, bytes: u64) -> ContentNames {
    let mut named = NamedBytes::default();
    for skill in each_between(sent, "<skill-context name=\"", "</skill-context>") {
        let name = skill.split_once('"').map_or("", |(name, _)| name);
        named.add(OriginKind::Skill, name, skill.len() as u64);
    }
    ContentNames::of_parts(named.parts_of(bytes))
}
