//! Turns the main thread's content into pending items.

use super::change::Change;
use super::context::Pending;
use super::item::{Item, Missing};
use super::state::{PromptPlace, Session};
use crate::model::collections::Name;
use crate::model::content::{
    Content, ContentKind, HOST_MESSAGE, SKILL, SKILL_COMMAND, Size, USER_ROLE_TEXT,
};
use crate::model::id::ToolCallId;
use crate::model::source::ItemSource;
use crate::model::thread::Thread;

/// A prompt's earlier copy as user-role text is looked for among this many of the latest items.
pub(super) const PROMPT_COPY_SEARCH: usize = 8;

impl Session {
    pub(super) fn add_content(&mut self, content: &Content, changes: &mut Vec<Change>) {
        let is_first_copy = match content.key {
            Some(key) => self.chain.add_content(key),
            None => !self.current.link.is_repeat,
        };
        if !is_first_copy {
            return;
        }
        let mut item = self.new_item(content);
        let mut pixels = None;
        let mut answered = None;
        match &content.kind {
            ContentKind::Prompt { opening, .. } => {
                self.remove_copy_of_prompt(content.size);
                self.note_prompt(opening);
            }
            ContentKind::ToolCall(call) => self.open_tool_call(call, &mut item),
            ContentKind::ToolResult(result) => {
                item.uncut_bytes = result.uncut_bytes.unwrap_or(0).try_into().unwrap_or(u32::MAX);
                answered = self.close_tool_call(result, &mut item);
            }
            ContentKind::Image { pixels: size, call } => {
                pixels = *size;
                self.attach_to_result(*call, &mut item);
            }
            ContentKind::Notice(kind) => item.name = self.kind_of_notice(kind),
            ContentKind::Reply(_) | ContentKind::Thinking | ContentKind::Summary => {}
        }
        if item.source != ItemSource::Notice {
            self.count_message();
        }
        let mut turn = item.turn;
        if item.source.is_model_output() {
            turn = self.order.writing_turn(turn);
        }
        self.order.note_content(item.source, changes);
        self.context.add(Pending { item, size: content.size, pixels });
        changes.push(Change::Added { turn, answered });
    }

    /// A subagent is labelled with the first prompt that it was given.
    pub(super) fn label_subagent(&mut self, content: &Content) {
        let record = &self.current.record;
        if let ContentKind::Prompt { opening, .. } = &content.kind
            && let Thread::Subagent(subagent) = &record.thread
            && !record.is_copy
        {
            self.subagents.labels.entry(subagent.clone()).or_insert_with(|| opening.clone());
        }
    }

    fn new_item(&mut self, content: &Content) -> Item {
        // Only a record's first item carries the record's length.
        let record_bytes = std::mem::take(&mut self.current.record.bytes);
        Item {
            line: self.current.record.line,
            turn: self.turns(),
            source: ItemSource::of(&content.kind),
            bytes: content.size.bytes.try_into().unwrap_or(u32::MAX),
            record_bytes,
            record: self.current.record.id,
            missing: self.current.link.missing_parent.map(Missing::Parent),
            ..Item::default()
        }
    }

    /// Only its place shows that the host's text is the skill of a command.
    fn kind_of_notice(&self, logged: &Name) -> Name {
        let previous = self.context.pending.last();
        if logged == HOST_MESSAGE && previous.is_some_and(|last| last.item.name == SKILL_COMMAND) {
            return SKILL.into();
        }
        logged.clone()
    }

    /// Some formats log a prompt first as text of unknown origin, and then as typed by a person.
    fn remove_copy_of_prompt(&mut self, prompt: Size) {
        let pending = &mut self.context.pending;
        let start = pending.len().saturating_sub(PROMPT_COPY_SEARCH);
        let is_copy = |earlier: &Pending| {
            earlier.item.name == USER_ROLE_TEXT && earlier.size.bytes == prompt.bytes
        };
        if let Some(offset) = pending[start..].iter().position(is_copy) {
            pending.remove(start + offset);
        }
    }

    /// An image that comes straight after the result of `call` is a part of that result.
    fn attach_to_result(&self, call: Option<ToolCallId>, image: &mut Item) {
        let Some(Pending { item: previous, .. }) = self.context.pending.last() else { return };
        if call.is_some() && previous.tool_call() == call {
            image.name.clone_from(&previous.name);
            image.tool = previous.tool;
        }
    }

    /// Acts on the first prompt of a record: the session goes on, perhaps from an earlier point.
    fn note_prompt(&mut self, opening: &str) {
        if self.current.has_prompt {
            return;
        }
        self.current.has_prompt = true;
        if self.facts.first_prompt.is_none() && !opening.is_empty() {
            self.facts.first_prompt = Some(opening.into());
        }
        self.facts.last_prompt_at = self.current.record.time;
        self.facts.terminal_state = None;
        let record = &self.current.record;
        let ordinal = record.ordinal.map_or(record.line.saturating_sub(1), u64::from);
        self.places.prompts.push(PromptPlace { ordinal, item: self.current.first_item });
        self.drop_rewound_branch();
        self.drop_thinking_at_prompt();
    }
}
