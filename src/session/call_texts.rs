//! The text of every model call, on every thread, for exports and for reading. This is as large as
//! the conversation, so it is kept on request only.

use std::sync::Arc;

use super::call_text::{CallHeader, MessageText, ResultText, TextPart, ToolText};
use super::change::Change;
use super::content::PROMPT_COPY_SEARCH;
use super::settings::KeepSettings;
use super::state::Session;
use crate::model::collections::{Map, Name};
use crate::model::content::{Content, ContentKind, ToolAction, ToolCall, ToolResult};
use crate::model::event::{Event, Record};
use crate::model::id::{ResponseId, ToolCallId};
use crate::model::response::Response;
use crate::model::source::ItemSource;
use crate::model::thread::Thread;
use crate::sys::spill::Spill;

#[derive(Debug, Default)]
pub struct CallTexts {
    /// In the order read: the session's own file, then each subagent's.
    pub calls: Vec<CallHeader>,
    /// Each response's index in `calls`.
    by_response: Map<ResponseId, usize>,
    /// The tool calls that have no result yet.
    open_tools: Map<ToolCallId, ToolPlace>,
    /// For each thread, the index of the call that its output belongs to.
    current_call: Map<Thread, usize>,
    /// For each thread, the messages that have come since its last call.
    new_messages: Map<Thread, Vec<MessageText>>,
    pub spill: Arc<Spill>,
    only_output: bool,
}

/// An index into the calls, and one into that call's tools.
#[derive(Clone, Copy, Debug)]
struct ToolPlace {
    call: usize,
    tool: u32,
}

impl CallTexts {
    pub(super) fn new(settings: &KeepSettings) -> Self {
        let spill = settings.texts.clone().unwrap_or_default();
        Self { spill, only_output: settings.only_output, ..Self::default() }
    }

    /// What the main thread has been sent since its last call.
    pub fn unanswered(&self) -> &[MessageText] {
        self.new_messages.get(&Thread::Main).map_or(&[], Vec::as_slice)
    }

    /// Takes the calls of an export, in which each response comes once, and before its output.
    pub(super) fn replace_with(&mut self, events: &[Event]) {
        *self = Self {
            spill: Arc::clone(&self.spill),
            only_output: self.only_output,
            ..Self::default()
        };
        let mut record = &Record::default();
        for event in events {
            match event {
                Event::Record(next) => record = next,
                Event::Response(response) => {
                    if let Some(id) = response.id
                        && !response.is_remainder
                    {
                        self.add_response(id, response, record, &response.charge.model);
                    }
                }
                Event::Content(content) => self.add_content(content, record),
                _ => {}
            }
        }
    }

    /// `changes` are what `event` has just done to `session`.
    pub(super) fn add(&mut self, event: &Event, changes: &[Change], session: &Session) {
        for change in changes {
            match (change, event) {
                (Change::ResponseOpened, _) => {
                    self.begin_model_call(session.record(), &session.facts.model);
                }
                (Change::ResponseLine(id), Event::Response(response)) => {
                    self.add_response(*id, response, session.record(), &session.facts.model);
                }
                (Change::Added { .. }, Event::Content(content)) => {
                    self.add_content(content, session.record());
                }
                _ => {}
            }
        }
        // A subagent's content is in no context that the fold keeps, so it makes no change.
        if let Event::Content(content) = event
            && !session.record().thread.is_main()
        {
            self.add_content(content, session.record());
        }
    }

    /// Starts a call on the record's thread, and returns its index.
    fn begin_model_call(&mut self, record: &Record, model: &Name) -> usize {
        let index = self.calls.len();
        self.current_call.insert(record.thread.clone(), index);
        self.calls.push(CallHeader::new(record, model, &self.spill));
        self.add_new_messages(index, &record.thread);
        index
    }

    fn add_new_messages(&mut self, call: usize, thread: &Thread) {
        for message in self.new_messages.remove(thread).unwrap_or_default() {
            self.calls[call].add(&TextPart::Message(message));
        }
    }

    /// `model` is that of a response that names none.
    fn add_response(&mut self, id: ResponseId, response: &Response, record: &Record, model: &Name) {
        let thread = &record.thread;
        let index = if let Some(&index) = self.by_response.get(&id) {
            if self.calls[index].thread != *thread {
                // A subagent's file replays its parent's turns, and their output is known.
                self.current_call.remove(thread);
                return;
            }
            self.resume_call(index, thread);
            index
        } else {
            match self.current_call.get(thread) {
                Some(&index) if self.calls[index].id.is_none() => index,
                _ => self.begin_model_call(record, model),
            }
        };
        self.by_response.insert(id, index);
        let call = &mut self.calls[index];
        call.id = Some(id);
        if !response.charge.usage.total().is_zero() {
            call.has_usage = true;
        }
        if !response.charge.model.is_empty() {
            call.model.clone_from(&response.charge.model);
        }
        if let Some(detail) = &response.detail {
            let detail = call.detail.insert(detail.clone());
            if self.only_output
                && let Some(prompt) = &mut detail.prompt
            {
                prompt.messages = Vec::new();
            }
        }
    }

    /// Goes on with a known call. A subagent's call may be known only from its parent's copy, which
    /// lacks the messages that the subagent's own file has.
    fn resume_call(&mut self, index: usize, thread: &Thread) {
        self.current_call.insert(thread.clone(), index);
        if !thread.is_main() {
            self.add_new_messages(index, thread);
        }
    }

    fn add_content(&mut self, content: &Content, record: &Record) {
        let current = self.current_call.get(&record.thread).copied();
        match (&content.kind, current) {
            (ContentKind::Reply(_), Some(call)) => {
                if let Some(text) = content.text.as_deref() {
                    self.calls[call].add(&TextPart::Reply(text.into()));
                }
            }
            (ContentKind::ToolCall(tool), Some(call)) => self.add_tool(call, tool, content, record),
            _ if self.only_output => {}
            (ContentKind::Thinking, Some(call)) => {
                if let Some(text) = content.text.as_deref()
                    && !text.is_empty()
                {
                    self.calls[call].add(&TextPart::Thinking(text.into()));
                }
            }
            (ContentKind::ToolResult(result), _) => {
                self.add_result(current, result, content, record);
            }
            (ContentKind::Prompt { .. } | ContentKind::Notice(_) | ContentKind::Summary, _) => {
                self.add_message(content, record);
            }
            // Images have no text, and output without a call has nowhere to go.
            _ => {}
        }
    }

    fn add_tool(&mut self, call: usize, tool: &ToolCall, content: &Content, record: &Record) {
        if !self.only_output
            && let Some(id) = tool.id
        {
            self.open_tools.insert(id, ToolPlace { call, tool: self.calls[call].tool_count });
        }
        self.calls[call].add(&TextPart::Tool(ToolText {
            id: tool.logged_id.clone(),
            name: tool.tool.clone(),
            is_spawn: tool.action == ToolAction::Spawn,
            input: content.text.clone(),
            time: record.time,
            result: None,
        }));
    }

    /// A result whose tool call is not known goes with the thread's current call, if there is one.
    fn add_result(
        &mut self,
        current: Option<usize>,
        details: &ToolResult,
        content: &Content,
        record: &Record,
    ) {
        let place = match details.call {
            Some(tool_call) => self.open_tools.remove(&tool_call),
            None => current.and_then(|call| self.unanswered_tool_without_id(call)),
        };
        let result = ResultText {
            failed: details.failed,
            error: details.error.clone(),
            agent: details.agent.clone(),
            duration_ms: details.duration_ms,
            estimate: details.estimate,
            time: record.time,
            bytes: content.size.bytes,
            text: content.text.clone(),
        };
        if let Some(place) = place {
            self.calls[place.call].add(&TextPart::Result(place.tool, result));
        } else if let Some(call) = current {
            let name = details.tool.clone().unwrap_or("unknown".into());
            let tool = ToolText { name, result: Some(result), ..ToolText::default() };
            self.calls[call].add(&TextPart::Tool(tool));
        } else {
            self.add_message(content, record);
        }
    }

    fn unanswered_tool_without_id(&self, call: usize) -> Option<ToolPlace> {
        let header = &self.calls[call];
        header.awaits_result_without_id.then(|| ToolPlace { call, tool: header.tool_count - 1 })
    }

    fn add_message(&mut self, content: &Content, record: &Record) {
        let source = ItemSource::of(&content.kind);
        let messages = self.new_messages.entry(record.thread.clone()).or_default();
        if source == ItemSource::Prompt {
            // Some formats log a prompt first as text of unknown origin.
            let start = messages.len().saturating_sub(PROMPT_COPY_SEARCH);
            let is_copy = |earlier: &MessageText| {
                earlier.source == ItemSource::Notice && earlier.text == content.text
            };
            if let Some(offset) = messages[start..].iter().position(is_copy) {
                messages.remove(start + offset);
            }
        }
        messages.push(MessageText { source, time: record.time, text: content.text.clone() });
    }
}
