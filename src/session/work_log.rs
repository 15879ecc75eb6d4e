//! What was said and done on the main thread, across compactions and without what was rewound.
//!
//! The fold forgets the parent chain at each compaction, and a user can rewind to before one. So
//! rewinds are found again here, over the whole log.

use super::change::Change;
use super::exported_texts::{TextKey, texts_by_key};
use super::keep::Keep;
use super::state::Session;
use crate::model::collections::{Map, Name, Set};
use crate::model::content::{Content, ContentKind, Size, ToolAction, ToolCall, is_command};
use crate::model::event::{Event, Fact, Parent, Record};
use crate::model::id::{Digest, RecordId, ToolCallId};
use crate::model::removal::Removal;
use crate::model::source::ItemSource;
use crate::model::time::Time;

#[derive(Debug, Default)]
pub struct WorkLog {
    entries: Vec<WorkEntry>,
    /// The records and content keys that have given entries. A log may write either again.
    seen: Set<Digest>,
    is_repeated_record: bool,
    /// For each record that is the parent of a prompt or a command, the record of that.
    typed_after: Map<RecordId, RecordId>,
    /// In a log that is a tree, each record's parent, and the latest record.
    parents: Map<RecordId, RecordId>,
    tip: Option<RecordId>,
    /// The place in an earlier file from which the present one goes on.
    base: Option<(u32, Option<Time>)>,
    branch: Name,
    /// The log says that it is a subagent's.
    is_subagents: bool,
}

#[derive(Debug)]
pub struct WorkEntry {
    pub line: u64,
    /// How many turns came before.
    pub turn: u64,
    pub kind: WorkKind,
    /// A call's is its input. Empty if the log does not have it.
    pub text: Box<str>,
    record: Option<RecordId>,
    ordinal: u64,
    text_key: Option<TextKey>,
}

#[derive(Debug)]
pub enum WorkKind {
    Prompt,
    /// A prompt that another agent wrote, in a subagent's own log.
    Delegation,
    Notice(Name),
    Summary,
    Reply,
    Call(Box<LoggedCall>),
    /// The log names another git branch than before.
    Branch(Name),
}

#[derive(Debug)]
pub struct LoggedCall {
    pub call: ToolCall,
    /// Where the call ran, if the log says.
    pub directory: Option<String>,
    pub result: Option<LoggedResult>,
    id: Option<ToolCallId>,
}

#[derive(Debug)]
pub struct LoggedResult {
    pub line: u64,
    pub failed: bool,
    /// The text is an error of the tool's own, and no refusal or interruption.
    pub is_own_error: bool,
    pub text: Box<str>,
}

impl LoggedCall {
    pub fn has_failed(&self) -> bool {
        self.result.as_ref().is_some_and(|result| result.failed)
    }

    pub fn result_text(&self) -> &str {
        self.result.as_ref().map_or("", |result| &result.text)
    }

    pub fn is_read(&self) -> bool {
        matches!(self.call.action, ToolAction::Read { .. })
    }
}

impl WorkEntry {
    pub fn call(&self) -> Option<&LoggedCall> {
        match &self.kind {
            WorkKind::Call(logged) => Some(logged),
            _ => None,
        }
    }
}

impl Keep for WorkLog {
    const NEEDS_TEXT: bool = true;

    fn observe(&mut self, event: &Event, changes: &[Change], session: &Session) {
        if !session.record().thread.is_main() {
            return;
        }
        let has_added = changes.iter().any(|change| matches!(change, Change::Added { .. }));
        match event {
            Event::Record(_) => self.open_record(session),
            Event::Removal(removal) => self.remove(removal),
            Event::Fact(fact) => self.add_fact(fact, session),
            Event::Content(content) if has_added => self.add_content(content, session),
            _ => {}
        }
    }

    fn replace_text(&mut self, transcript: &[Event]) {
        let texts = texts_by_key(transcript);
        let mut alike = Map::<TextKey, Vec<&mut Box<str>>>::default();
        for entry in &mut self.entries {
            let Some(key) = entry.text_key.take() else { continue };
            alike.entry(key).or_default().push(&mut entry.text);
            if let WorkKind::Call(logged) = &mut entry.kind
                && let Some(result) = &mut logged.result
            {
                let key = TextKey::new(ItemSource::ToolResult, logged.id, Size::default());
                alike.entry(key).or_default().push(&mut result.text);
            }
        }
        for (key, places) in alike {
            // With more of one than of the other, it is not known which text is whose.
            if let Some(texts) = texts.get(&key)
                && texts.len() == places.len()
            {
                for (place, &text) in places.into_iter().zip(texts) {
                    *place = if matches!(key, TextKey::OfTool(ItemSource::ToolCall, _)) {
                        arguments_in(text)
                    } else {
                        text.into()
                    };
                }
            }
        }
    }
}

impl WorkLog {
    /// The entries that lead to the end of the log, in order.
    pub fn entries(&self) -> Vec<&WorkEntry> {
        let mut ancestors = Set::default();
        let mut next = self.tip;
        while let Some(record) = next
            && !ancestors.contains(&record)
        {
            ancestors.insert(record);
            next = self.parents.get(&record).copied();
        }
        let is_ancestor = |entry: &WorkEntry| entry.record.is_none_or(|id| ancestors.contains(&id));
        // Before a break in the chain, nothing says which branch was kept.
        let first_known = self.entries.iter().position(is_ancestor).unwrap_or(self.entries.len());
        let mut kept = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            if self.tip.is_none() || index < first_known || is_ancestor(entry) {
                kept.push(entry);
            }
        }
        kept
    }

    fn open_record(&mut self, session: &Session) {
        let record = session.record();
        self.is_repeated_record = false;
        let Some(id) = record.id else { return };
        if record.parent != Parent::Unchained {
            self.is_repeated_record = !self.seen.insert(id.0);
        }
        if session.dialect.is_tree {
            self.tip = Some(id);
            if let Parent::Is(parent) = record.parent {
                self.parents.insert(id, parent);
            }
        }
    }

    fn remove(&mut self, removal: &Removal) {
        match removal {
            Removal::From(record) => self.rewind_to(|entry| entry.record == Some(*record)),
            Removal::LastPrompts(count) => {
                let is_prompt =
                    |index: &usize| matches!(self.entries[*index].kind, WorkKind::Prompt);
                let first = (0..self.entries.len()).rev().filter(is_prompt).take(*count).last();
                self.entries.truncate(first.unwrap_or(self.entries.len()));
            }
            _ => {}
        }
    }

    /// Drops the first entry that `is_undone` picks, and all after it.
    fn rewind_to(&mut self, is_undone: impl Fn(&WorkEntry) -> bool) {
        if let Some(first) = self.entries.iter().position(is_undone) {
            self.entries.truncate(first);
        }
    }

    fn add_fact(&mut self, fact: &Fact, session: &Session) {
        if let Fact::Stamp(stamp) = fact
            && !session.headers.is_parents
        {
            self.is_subagents = !stamp.subagent_type.is_empty();
            if !stamp.branch.is_empty() && stamp.branch != self.branch {
                self.branch.clone_from(&stamp.branch);
                self.push(WorkKind::Branch(stamp.branch.clone()), None, session);
            }
        }
        if session.headers.base != self.base {
            self.base = session.headers.base;
            let end = self.base.map_or(u64::MAX, |(end, _)| end.into());
            self.rewind_to(|entry| matches!(entry.kind, WorkKind::Prompt) && entry.ordinal >= end);
        }
    }

    fn add_content(&mut self, content: &Content, session: &Session) {
        let is_repeat = match content.key {
            Some(key) => !self.seen.insert(key),
            None => self.is_repeated_record,
        };
        if is_repeat {
            return;
        }
        let Some(item) = session.context.all().next_back() else { return };
        let kind = match &content.kind {
            ContentKind::Prompt { .. } if self.is_delegated(session) => WorkKind::Delegation,
            ContentKind::Prompt { .. } => WorkKind::Prompt,
            ContentKind::Notice(kind) => WorkKind::Notice(kind.clone()),
            ContentKind::Summary => WorkKind::Summary,
            ContentKind::Reply(_) => WorkKind::Reply,
            ContentKind::ToolCall(call) => {
                let is_placed = session.facts.first_cwd.is_some();
                WorkKind::Call(Box::new(LoggedCall {
                    call: call.clone(),
                    directory: is_placed.then(|| session.directory_of(call).into_owned()),
                    result: None,
                    id: item.tool_call(),
                }))
            }
            ContentKind::ToolResult(result) => {
                let failed = result.failed || item.tool.is_some_and(|tool| tool.failed);
                let is_own_error = failed && (result.hash.is_some() || result.error.is_some());
                let text = result.error.as_ref().or(content.text.as_ref());
                let text = text.cloned().unwrap_or_default();
                let result = LoggedResult { line: item.line, failed, is_own_error, text };
                self.add_result(item.tool_call(), result);
                return;
            }
            ContentKind::Thinking | ContentKind::Image { .. } => return,
        };
        let is_typed = match &kind {
            WorkKind::Notice(kind) => is_command(kind),
            kind => matches!(kind, WorkKind::Prompt),
        };
        if is_typed && !session.dialect.is_tree {
            self.drop_earlier_sibling(session.record());
        }
        self.push(kind, Some(content), session);
    }

    /// A subagent's log may open with a copy of its parent's, whose prompts are a person's.
    fn is_delegated(&self, session: &Session) -> bool {
        (self.is_subagents || session.is_subagents_own()) && !session.inheritance.is_open()
    }

    /// A user who rewinds types again after the same record.
    fn drop_earlier_sibling(&mut self, record: &Record) {
        let Parent::Is(parent) = record.parent else { return };
        let Some(id) = record.id else { return };
        if let Some(earlier) = self.typed_after.insert(parent, id)
            && earlier != id
        {
            self.rewind_to(|entry| entry.record == Some(earlier));
            self.branch.clear();
        }
    }

    fn add_result(&mut self, id: Option<ToolCallId>, result: LoggedResult) {
        for entry in self.entries.iter_mut().rev() {
            if let WorkKind::Call(logged) = &mut entry.kind
                && logged.id == id
                && logged.result.is_none()
            {
                logged.result = Some(result);
                return;
            }
        }
    }

    fn push(&mut self, kind: WorkKind, content: Option<&Content>, session: &Session) {
        let record = session.record();
        let text = content.and_then(|content| content.text.as_deref()).unwrap_or_default();
        let text = if matches!(kind, WorkKind::Call(_)) { arguments_in(text) } else { text.into() };
        self.entries.push(WorkEntry {
            line: record.line,
            turn: session.turns(),
            kind,
            text,
            text_key: content.map(TextKey::of),
            record: record.id,
            ordinal: record.ordinal.map_or(record.line.saturating_sub(1), u64::from),
        });
    }
}

/// A call's `input`, without the `kwargs` in which DSPy and exports wrap a tool's arguments.
fn arguments_in(input: &str) -> Box<str> {
    if input.starts_with(r#"{"kwargs""#)
        && let Ok(wrapped) = serde_json::from_str::<serde_json::Value>(input)
    {
        return wrapped["kwargs"].to_string().into();
    }
    input.into()
}
