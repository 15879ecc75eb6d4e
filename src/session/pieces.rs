//! Turns the main thread's content into items, and pairs calls with their results.

use std::borrow::Cow;

use super::context::Pending;
use super::item::{Exit, Item, OpenCall, Source, ToolUse};
use super::{Change, Session};
use crate::model::event::{
    Content, ContentKind, Parent, ResultLines, Thread, ToolAction, ToolCall, ToolResult,
    USER_ROLE_TEXT,
};
use crate::model::id::Digest;
use crate::model::paths;

impl Session {
    pub(super) fn add_piece(&mut self, piece: &Content, changes: &mut Vec<Change>) {
        let is_repeat =
            piece.key.map_or(self.current.link.is_repeat, |key| !self.chain.is_first(key));
        if is_repeat {
            return;
        }
        let mut item = Item {
            line: self.current.record.line,
            turn: self.turns(),
            source: Source::of(&piece.kind),
            bytes: piece.size.bytes.try_into().unwrap_or(u32::MAX),
            record_bytes: std::mem::take(&mut self.current.record.bytes),
            record: self.current.record.id,
            missing: self.current.link.missing_parent,
            ..Item::default()
        };
        let (mut pixels, mut answered) = (None, None);
        match &piece.kind {
            ContentKind::Prompt { opening, .. } => {
                let is_twin = |pending: &Pending| {
                    pending.item.name == USER_ROLE_TEXT && pending.size.bytes == piece.size.bytes
                };
                let recent = self.context.pending.len().saturating_sub(8);
                self.context.pending.extract_if(recent.., |pending| is_twin(pending)).next();
                self.note_prompt(opening);
            }
            ContentKind::ToolCall(call) => self.open_call(call, &mut item),
            ContentKind::ToolResult(outcome) => answered = self.close_call(outcome, &mut item),
            ContentKind::Image { pixels: size, call } => {
                pixels = *size;
                let previous = self.context.pending.last().map(|pending| &pending.item);
                if let Some(result) = previous
                    .filter(|item| call.is_some() && item.tool.map(|tool| tool.call) == *call)
                {
                    (item.name, item.tool) = (result.name.clone(), result.tool);
                }
            }
            ContentKind::Notice(kind) => item.name.clone_from(kind),
            ContentKind::Reply(_) | ContentKind::Thinking | ContentKind::Summary => {}
        }
        if item.source != Source::Notice {
            self.count_message();
        }
        self.context.add(Pending { item, size: piece.size, pixels });
        changes.push(Change::Added { call: answered });
    }

    pub(super) fn count_message(&mut self) {
        self.messages += u64::from(!std::mem::replace(&mut self.current.has_message, true));
    }

    pub(super) fn label_subagent(&mut self, piece: &Content) {
        if let (Thread::Agent(agent), ContentKind::Prompt { opening, .. }) =
            (&self.current.record.thread, &piece.kind)
        {
            self.subagents.labels.entry(agent.clone()).or_insert_with(|| opening.clone());
        }
    }

    fn note_prompt(&mut self, opening: &str) {
        if std::mem::replace(&mut self.current.has_prompt, true) {
            return;
        }
        self.facts.first_prompt.get_or_insert_with(|| opening.into());
        self.facts.terminal_state = None;
        let serial = self.current.first_serial;
        if let Parent::Is(parent) = self.current.record.parent
            && let Some(abandoned) = self.chain.prompt(parent, serial)
        {
            self.context.mark(abandoned, Exit::Cleared, |item| {
                item.serial < serial && item.source != Source::Startup
            });
            // A prompt that was withdrawn before any reply never reached the cache.
            self.was_cut |= abandoned < self.serial_at_last_turn;
        }
        if self.last_turn().is_some_and(|turn| self.models[turn.own.model].drops_thinking) {
            let from = std::mem::replace(&mut self.thinking_dropped_to, serial);
            self.context.mark(from, Exit::Cleared, |item| item.source == Source::Thinking);
        }
    }

    /// The directory that a call ran in.
    pub fn directory_of<'a>(&'a self, call: &'a ToolCall) -> Cow<'a, str> {
        paths::resolve(&self.facts.cwd, call.workdir.as_deref().unwrap_or("."))
    }

    fn open_call(&mut self, call: &ToolCall, item: &mut Item) {
        let on_file =
            matches!(call.action, ToolAction::Read { .. } | ToolAction::Write | ToolAction::Edit);
        let file = call.paths.first().filter(|_| on_file);
        let own = Digest(self.context.next_serial());
        let [target_hash, input_hash] =
            if call.is_opaque { [own; 2] } else { [call.target_hash, call.input_hash] };
        let target = file.map_or(target_hash, |file| {
            Digest::of(&*paths::resolve(&self.directory_of(call), file))
        });
        let id = call.id.unwrap_or(own);
        let usage = ToolUse { call: id, target, action: call.action, ..ToolUse::default() };
        (item.name, item.tool) = (call.tool.clone(), Some(usage));
        if !self.early_results.is_empty() && self.early_results.remove(&id) {
            let is_result = |result: &&mut Item| result.tool.is_some_and(|tool| tool.call == id);
            if let Some(result) = self.context.all_mut().rfind(is_result) {
                let failed = result.tool.is_some_and(|tool| tool.failed);
                (result.name, result.tool) = (call.tool.clone(), Some(ToolUse { failed, ..usage }));
                result.missing = result.missing.filter(|missing| *missing != id);
            }
            return;
        }
        let (tool, target) = (call.tool.clone(), call.target.clone());
        let open = OpenCall {
            tool,
            target,
            usage,
            input_hash,
            changes_files: call.changes_files,
            serial: self.context.next_serial(),
            turn: item.turn,
            line: item.line,
        };
        self.open_calls.insert(id, open);
    }

    fn close_call(&mut self, outcome: &ToolResult, item: &mut Item) -> Option<OpenCall> {
        let failed = std::mem::take(&mut self.next_result_fails) || outcome.failed;
        let just_before = Digest(self.context.next_serial().wrapping_sub(1));
        let Some(call) = self.open_calls.remove(&outcome.call.unwrap_or(just_before)) else {
            // Where a format logs no calls, a result names its own tool and lacks nothing.
            item.name = outcome.tool.clone().unwrap_or_default();
            item.missing = item.missing.or(outcome.call.filter(|_| outcome.tool.is_none()));
            self.early_results.extend(outcome.call.filter(|_| outcome.tool.is_none()));
            let call = outcome.call.unwrap_or(Digest(self.context.next_serial()));
            item.tool = Some(ToolUse { call, failed, ..ToolUse::default() });
            return None;
        };
        let lines = match (call.usage.action, outcome.lines) {
            (ToolAction::Read { .. }, ResultLines::Numbered(first, last)) => Some((first, last)),
            (ToolAction::Read { first_line, limit }, ResultLines::Count(count)) => {
                Some((first_line, first_line.saturating_add(limit.unwrap_or(count).max(1) - 1)))
            }
            _ => None,
        };
        item.name.clone_from(&call.tool);
        item.tool = Some(ToolUse { failed, lines: lines.filter(|_| !failed), ..call.usage });
        match &outcome.agent {
            _ if call.usage.action != ToolAction::Spawn || call.serial < self.inherited_items => {}
            Some(agent) => {
                self.subagents.spawned.insert(agent.clone(), call.target.clone());
                self.subagents.reported.extend((!outcome.agent_runs_on).then(|| agent.clone()));
            }
            None => self.subagents.unnamed_spawns += u64::from(!failed),
        }
        Some(call)
    }
}
