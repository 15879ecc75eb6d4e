//! The names of a session's items, with what one record says of another looked up: a result has the
//! names of its call, a report those of its subagent, and a skill's text those of what loaded it.

use super::item::Item;
use super::state::Session;
use crate::model::collections::{Map, Name, Set};
use crate::model::content::{Content, ContentKind, HOST_MESSAGE, SKILL, is_command};
use crate::model::id::{Digest, Serial, ToolCallId};
use crate::model::origin::{ContentNames, ItemPart, OriginKind, UNNAMED_FILES};
use crate::model::paths;
use crate::model::source::ItemSource;
use crate::model::units::Tokens;

#[derive(Debug, Default)]
pub struct ItemNames {
    /// The first skill that was loaded. A session may have no prompt but that command.
    pub first_command: Option<Name>,
    parts: Map<Serial, Vec<ItemPart>>,
    /// The parts of each call that has any.
    calls: Map<ToolCallId, Vec<ItemPart>>,
    /// The calls that load a skill by reading its file.
    skill_reads: Set<ToolCallId>,
    /// What started each subagent, by its id: a type of subagent, or a skill.
    agents: Map<Name, ItemPart>,
    /// The slash command or the call whose skill's text may come next.
    loading: Option<(Serial, ItemPart)>,
    /// The parts of `startup`, each time that they were logged, with the turns until then.
    startups: Vec<(u64, Vec<ItemPart>)>,
    /// The size of the tool definitions that those parts leave out, by the turns until then.
    unlogged_tools: Map<u64, Tokens>,
    /// The skills that were listed, each under its name and under that name without its plugin.
    /// `None` where that could mean two.
    listed_skills: Map<Name, Option<Name>>,
}

impl ItemNames {
    /// The parts of `item` that its record names. Files that tools used are in its label.
    pub fn of(&self, item: &Item) -> &[ItemPart] {
        if item.source == ItemSource::Startup {
            return self.of_startup(item.turn);
        }
        self.parts.get(&item.serial).map_or(&[], Vec::as_slice)
    }

    /// A request may be logged before its turn or after it. Failing both, the last one still holds.
    fn of_startup(&self, turns_before: u64) -> &[ItemPart] {
        let earlier = self.startups.partition_point(|(turns, _)| *turns < turns_before);
        let own = self.startups.get(earlier).filter(|(turns, _)| *turns <= turns_before + 1);
        own.or(self.startups[..earlier].last()).map_or(&[], |(_, parts)| parts)
    }

    /// The share of `item` that the shares of its parts are of.
    pub fn logged_share(&self, item: &Item) -> f64 {
        match self.unlogged_tools.get(&item.turn) {
            Some(tools) if item.source == ItemSource::Startup => {
                (item.tokens - *tools).share_of(item.tokens)
            }
            _ => 1.0,
        }
    }

    /// What started the subagent with this id. In a stream, the id is that of the call.
    pub fn of_agent(&self, id: &str) -> Option<&ItemPart> {
        self.agents.get(id).or_else(|| self.calls.get(&Digest::of(id).into())?.first())
    }

    pub fn reads_skills(&self, item: &Item) -> bool {
        item.tool_call().is_some_and(|call| self.skill_reads.contains(&call))
    }

    /// The name under which `part` was listed. A skill may be invoked without its plugin's name.
    pub fn listed_name<'a>(&'a self, part: &'a ItemPart) -> &'a Name {
        match self.listed_skills.get(&part.name) {
            Some(Some(listed)) if part.kind == OriginKind::Skill => listed,
            _ => &part.name,
        }
    }

    pub(super) fn add_agent(&mut self, id: &Name, call: ToolCallId) {
        if let Some([starter]) = self.calls.get(&call).map(Vec::as_slice) {
            self.agents.entry(id.clone()).or_insert_with(|| starter.clone());
        }
    }

    pub(super) fn add_startup(&mut self, parts: &[ItemPart], session: &Session) {
        let parts = resolved(parts, &session.facts.cwd);
        self.note_listed_skills(&parts);
        self.startups.push((session.turns(), parts));
    }

    pub(super) fn add_unlogged_tools(&mut self, tokens: Tokens, session: &Session) {
        self.unlogged_tools.insert(session.turns(), tokens);
    }

    /// `item` has just been added for `content`.
    pub(super) fn add(&mut self, item: &Item, content: &Content, session: &Session) {
        let unnamed = ContentNames::default();
        let names = content.names.as_deref().unwrap_or(&unnamed);
        let directory = match &content.kind {
            ContentKind::ToolCall(call) => session.directory_of(call),
            _ => (*session.facts.cwd).into(),
        };
        let mut parts = resolved(&names.parts, &directory);
        if let Some(linked) = self.linked_parts(item, content, names) {
            parts = linked;
        }
        self.note_listed_skills(&parts);
        self.note_loading(item, names, &parts);
        if let ContentKind::ToolCall(_) = content.kind {
            self.note_call(item, names, &parts);
        }
        if let [starter] = parts.as_slice()
            && item.source == ItemSource::ToolResult
            && matches!(starter.kind, OriginKind::Subagent | OriginKind::Skill)
        {
            for (agent, _) in agents_of(content, names) {
                self.agents.entry(agent.clone()).or_insert_with(|| starter.clone());
            }
        }
        if !parts.is_empty() {
            self.parts.insert(item.serial, parts);
        }
    }

    /// The parts that an earlier record gives `item`. They say more than its own.
    fn linked_parts(
        &mut self,
        item: &Item,
        content: &Content,
        names: &ContentNames,
    ) -> Option<Vec<ItemPart>> {
        if item.source == ItemSource::ToolCall {
            return None;
        }
        let of_call = |call: Option<ToolCallId>| self.calls.get(&call?).cloned();
        if let Some(parts) = of_call(item.tool_call()) {
            return Some(parts);
        }
        let mut reports = Vec::new();
        for (agent, share) in agents_of(content, names) {
            if let Some(starter) = self.agents.get(agent) {
                reports.push(ItemPart { share, ..starter.clone() });
            }
        }
        if !reports.is_empty() {
            return Some(reports);
        }
        if let Some(parts) = of_call(names.call) {
            return Some(parts);
        }
        let has_other_name = names.parts.iter().any(|part| part.kind != OriginKind::Skill);
        if !may_be_skill_text(item) || has_other_name {
            return None;
        }
        let (loader, skill) = self.loading.take()?;
        self.first_command.get_or_insert_with(|| skill.name.clone());
        self.parts.insert(loader, vec![skill.clone()]);
        Some(vec![skill])
    }

    /// A skill's text comes before the model or the user says anything more.
    fn note_loading(&mut self, item: &Item, names: &ContentNames, parts: &[ItemPart]) {
        if let Some(command) = &names.command {
            self.loading = Some((item.serial, ItemPart::whole(OriginKind::Skill, command)));
        } else if let [skill @ ItemPart { kind: OriginKind::Skill, .. }] = parts
            && item.source == ItemSource::ToolResult
        {
            self.loading = Some((item.serial, skill.clone()));
        } else if item.source.is_model_output()
            || item.source == ItemSource::Prompt
            || is_command(&item.name)
            || may_be_skill_text(item)
        {
            self.loading = None;
        }
    }

    /// Some logs use one id for several calls, so a call replaces all that was known by its id.
    fn note_call(&mut self, item: &Item, names: &ContentNames, parts: &[ItemPart]) {
        let Some(call) = item.tool_call() else { return };
        if parts.is_empty() {
            self.calls.remove(&call);
        } else {
            self.calls.insert(call, parts.to_vec());
        }
        if names.reads_skills {
            self.skill_reads.insert(call);
        }
    }

    fn note_listed_skills(&mut self, parts: &[ItemPart]) {
        for skill in parts.iter().filter(|part| part.is_listing && part.kind == OriginKind::Skill) {
            let name = &skill.name;
            self.listed_skills.insert(name.clone(), Some(name.clone()));
            let Some((_plugin, short)) = name.rsplit_once(':') else { continue };
            let known = self.listed_skills.entry(short.into()).or_insert(Some(name.clone()));
            if known.as_ref().is_some_and(|other| other != name && other != short) {
                *known = None;
            }
        }
    }
}

fn may_be_skill_text(item: &Item) -> bool {
    item.source == ItemSource::Notice && (item.name == HOST_MESSAGE || item.name == SKILL)
}

/// The subagents that `content` comes from or has started, each with its share.
fn agents_of<'a>(content: &'a Content, names: &'a ContentNames) -> Vec<(&'a Name, f64)> {
    if let ContentKind::ToolResult(result) = &content.kind
        && let Some(agent) = &result.agent
    {
        return vec![(agent, 1.0)];
    }
    names.agents.iter().map(|(agent, share)| (agent, *share)).collect()
}

/// `parts`, with their paths as seen from `directory`, if that is known.
fn resolved(parts: &[ItemPart], directory: &str) -> Vec<ItemPart> {
    let mut parts = parts.to_vec();
    for part in &mut parts {
        if part.kind.is_path() && part.name != UNNAMED_FILES && !directory.is_empty() {
            part.name = paths::resolve(directory, &part.name).into();
        }
    }
    parts
}
