//! One model call: a small header, and its text, which is stored apart and read when it is needed.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::model::collections::Name;
use crate::model::event::Record;
use crate::model::id::ResponseId;
use crate::model::response::CallDetail;
use crate::model::source::ItemSource;
use crate::model::thread::Thread;
use crate::model::time::Time;
use crate::model::units::Tokens;
use crate::sys::spill::{Spill, SpilledList};

static NO_DETAIL: LazyLock<CallDetail> = LazyLock::new(CallDetail::default);

/// What is known of a call without reading its text.
#[derive(Debug)]
pub struct CallHeader {
    /// `None` while only the call's output has been logged.
    pub id: Option<ResponseId>,
    pub thread: Thread,
    pub line: u64,
    pub time: Option<Time>,
    pub model: Name,
    pub has_usage: bool,
    /// The text has a reply, or a tool's input.
    pub has_output: bool,
    /// One of the tools starts a subagent.
    pub has_spawn: bool,
    pub message_count: u32,
    pub(super) tool_count: u32,
    /// The last tool has no id, and no result yet.
    pub(super) awaits_result_without_id: bool,
    pub(super) detail: Option<Box<CallDetail>>,
    parts: SpilledList<TextPart>,
}

/// What one model call was sent, and what it wrote.
#[derive(Debug, Default)]
pub struct CallText {
    /// What was added to the conversation since the thread's call before.
    pub messages: Vec<MessageText>,
    pub reply: Option<String>,
    pub thinking: Option<String>,
    pub tools: Vec<ToolText>,
}

/// Text for the model that is not a tool's result.
#[derive(Debug, Serialize, Deserialize)]
pub struct MessageText {
    pub source: ItemSource,
    pub time: Option<Time>,
    pub text: Option<Box<str>>,
}

/// A tool call, and its result once there is one.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ToolText {
    /// As the log spells it.
    pub id: Option<Box<str>>,
    pub name: Name,
    pub is_spawn: bool,
    pub input: Option<Box<str>>,
    pub time: Option<Time>,
    pub result: Option<ResultText>,
}

/// A tool's output, with what its `ToolResult` says of it.
#[derive(Debug, Serialize, Deserialize)]
pub struct ResultText {
    pub failed: bool,
    pub error: Option<Box<str>>,
    pub agent: Option<Name>,
    pub duration_ms: Option<u64>,
    pub estimate: Option<Tokens>,
    pub time: Option<Time>,
    pub bytes: u64,
    pub text: Option<Box<str>>,
}

/// One addition to a [`CallText`].
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum TextPart {
    Message(MessageText),
    Reply(String),
    Thinking(String),
    Tool(ToolText),
    /// With the index of its tool.
    Result(u32, ResultText),
}

impl CallHeader {
    /// A call that starts at `record`, and whose text goes to `spill`.
    pub(super) fn new(record: &Record, model: &Name, spill: &Arc<Spill>) -> Self {
        Self {
            id: None,
            thread: record.thread.clone(),
            line: record.line,
            time: record.time,
            model: model.clone(),
            has_usage: false,
            has_output: false,
            has_spawn: false,
            message_count: 0,
            tool_count: 0,
            awaits_result_without_id: false,
            detail: None,
            parts: SpilledList::new(spill),
        }
    }

    pub fn detail(&self) -> &CallDetail {
        self.detail.as_deref().unwrap_or(&NO_DETAIL)
    }

    /// Reads the text, each time that it is called.
    pub fn text(&self) -> CallText {
        let mut text = CallText::default();
        for part in self.parts.iter() {
            match part {
                TextPart::Message(message) => text.messages.push(message),
                TextPart::Reply(more) => append(&mut text.reply, more),
                TextPart::Thinking(more) => append(&mut text.thinking, more),
                TextPart::Tool(tool) => text.tools.push(tool),
                TextPart::Result(index, result) => {
                    if let Some(tool) = text.tools.get_mut(index as usize) {
                        tool.result = Some(result);
                    }
                }
            }
        }
        text
    }

    pub(super) fn add(&mut self, part: &TextPart) {
        match part {
            TextPart::Message(_) => self.message_count += 1,
            TextPart::Reply(_) => self.has_output = true,
            TextPart::Thinking(_) => {}
            TextPart::Tool(tool) => {
                self.tool_count += 1;
                self.has_output |= tool.input.is_some();
                self.has_spawn |= tool.is_spawn;
                self.awaits_result_without_id = tool.id.is_none() && tool.result.is_none();
            }
            TextPart::Result(index, _) => {
                if index + 1 == self.tool_count {
                    self.awaits_result_without_id = false;
                }
            }
        }
        self.parts.push(part);
    }
}

/// Adds `part` on a line of its own.
fn append(whole: &mut Option<String>, part: String) {
    match whole {
        Some(whole) => whole.extend(["\n", &part]),
        None => *whole = Some(part),
    }
}
