//! Every message and model call with its text, for exports and for reading. Its size is that of
//! the conversation, so it is kept on request only.

use super::item::Source;
use super::{Change, Session};
use crate::model::event::{
    CallDetail, Content, ContentKind, Event, Response, Thread, ToolAction, ToolResult,
};
use crate::model::id::Digest;
use crate::model::units::{Map, Name, Time};

#[derive(Debug, Default)]
pub struct Journal {
    /// In the order read: the session's own file, then each subagent's.
    pub entries: Vec<Entry>,
    by_response: Map<Digest, usize>,
    by_tool_call: Map<Digest, (usize, usize)>,
    /// For each agent, the entry that its output belongs to.
    speaking: Map<Option<Name>, usize>,
    /// For each agent, what it has been sent since its last call.
    unheard: Map<Option<Name>, Vec<Message>>,
}

/// Text for the model that is not a tool's result.
#[derive(Clone, Debug)]
pub struct Message {
    pub source: Source,
    pub time: Option<Time>,
    pub text: Option<Box<str>>,
}

/// One model call.
#[derive(Debug, Default)]
pub struct Entry {
    /// `None` while only its content has been logged.
    pub id: Option<Digest>,
    /// `None` on the main thread.
    pub agent: Option<Name>,
    pub line: u64,
    pub time: Option<Time>,
    pub model: Name,
    pub has_usage: bool,
    pub detail: CallDetail,
    /// What was added to the conversation since the agent's call before.
    pub messages: Vec<Message>,
    pub reply: Option<String>,
    pub thinking: Option<String>,
    pub tools: Vec<ToolUseEntry>,
}

#[derive(Debug, Default)]
pub struct ToolUseEntry {
    pub id: Option<Box<str>>,
    pub name: Name,
    pub is_spawn: bool,
    pub input: Option<Box<str>>,
    pub time: Option<Time>,
    pub result: Option<ResultEntry>,
}

#[derive(Debug)]
pub struct ResultEntry {
    pub outcome: ToolResult,
    pub time: Option<Time>,
    pub bytes: u64,
    pub text: Option<Box<str>>,
}

impl Journal {
    /// `changes` are what `event` has just done to `session`.
    pub fn observe(&mut self, event: &Event, changes: &[Change], session: &Session) {
        let agent = match &session.record().thread {
            Thread::Main => None,
            Thread::Agent(agent) | Thread::Echo(agent) => Some(agent.clone()),
        };
        match event {
            Event::Response(response) => self.add_response(response, agent, session),
            // The main thread's repeats change nothing.
            Event::Content(piece) if agent.is_some() || !changes.is_empty() => {
                self.add_piece(piece, agent, session)
            }
            _ => {}
        }
    }

    /// What the main thread has been sent since its last call.
    pub fn unanswered(&self) -> &[Message] {
        self.unheard.get(&None).map_or(&[], Vec::as_slice)
    }

    fn open(&mut self, agent: Option<Name>, session: &Session) -> usize {
        let (record, index) = (session.record(), self.entries.len());
        let messages = self.unheard.remove(&agent).unwrap_or_default();
        self.speaking.insert(agent.clone(), index);
        let model = session.facts.model.clone();
        self.entries.push(Entry {
            agent,
            line: record.line,
            time: record.time,
            model,
            messages,
            ..Entry::default()
        });
        index
    }

    fn add_response(&mut self, response: &Response, agent: Option<Name>, session: &Session) {
        let Some(id) = session.current.response.filter(|_| !response.is_remainder) else { return };
        let follows = session.dialect.usage_follows_content;
        let index = match self.by_response.get(&id).copied() {
            Some(_) if follows => return,
            Some(index) if self.entries[index].agent != agent => {
                self.speaking.remove(&agent);
                return;
            }
            Some(index) => {
                self.speaking.insert(agent.clone(), index);
                let unheard = self.unheard.get_mut(&agent).filter(|_| agent.is_some());
                self.entries[index]
                    .messages
                    .extend(unheard.map(std::mem::take).unwrap_or_default());
                index
            }
            None => match self.speaking.get(&agent).copied() {
                Some(index) if self.entries[index].id.is_none() => index,
                _ => self.open(agent, session),
            },
        };
        self.by_response.insert(id, index);
        let entry = &mut self.entries[index];
        entry.id = Some(id);
        entry.has_usage |= !response.charge.usage.total().is_zero();
        if !response.charge.model.is_empty() {
            entry.model.clone_from(&response.charge.model);
        }
        if let Some(detail) = &response.detail {
            entry.detail.clone_from(detail);
        }
    }

    fn add_piece(&mut self, piece: &Content, agent: Option<Name>, session: &Session) {
        let (source, time, text) =
            (Source::of(&piece.kind), session.record().time, piece.text.clone());
        let mut speaker = self.speaking.get(&agent).copied();
        if source.is_model_output() && session.dialect.usage_follows_content {
            let is_open = |index: &usize| {
                self.entries[*index].id.is_none() && !self.unheard.contains_key(&agent)
            };
            speaker =
                Some(speaker.filter(is_open).unwrap_or_else(|| self.open(agent.clone(), session)));
        }
        match (&piece.kind, speaker) {
            (ContentKind::Reply(_), Some(index)) => extend(&mut self.entries[index].reply, text),
            (ContentKind::Thinking, Some(index)) => {
                extend(&mut self.entries[index].thinking, text.filter(|text| !text.is_empty()))
            }
            (ContentKind::ToolCall(call), Some(index)) => {
                let tools = &mut self.entries[index].tools;
                self.by_tool_call.extend(call.id.map(|id| (id, (index, tools.len()))));
                let (id, name) = (call.logged_id.clone(), call.tool.clone());
                tools.push(ToolUseEntry {
                    id,
                    name,
                    is_spawn: call.action == ToolAction::Spawn,
                    input: text,
                    time,
                    result: None,
                });
            }
            (ContentKind::ToolResult(outcome), _) => {
                let result = Some(ResultEntry {
                    outcome: outcome.clone(),
                    time,
                    bytes: piece.size.bytes,
                    text,
                });
                let unnamed = || {
                    let (index, tools) =
                        speaker.map(|index| (index, &self.entries[index].tools))?;
                    let last =
                        tools.last().filter(|tool| tool.id.is_none() && tool.result.is_none());
                    last.map(|_| (index, tools.len() - 1))
                };
                match (
                    outcome.call.map_or_else(unnamed, |call| self.by_tool_call.remove(&call)),
                    speaker,
                ) {
                    (Some((entry, tool)), _) => self.entries[entry].tools[tool].result = result,
                    (None, Some(index)) => {
                        let name = outcome.tool.clone().unwrap_or("unknown".into());
                        self.entries[index].tools.push(ToolUseEntry {
                            name,
                            result,
                            ..ToolUseEntry::default()
                        });
                    }
                    (None, None) => self.unheard.entry(agent).or_default().push(Message {
                        source,
                        time,
                        text: piece.text.clone(),
                    }),
                }
            }
            (ContentKind::Reply(_) | ContentKind::Thinking | ContentKind::ToolCall(_), None)
            | (ContentKind::Image { .. }, _) => {}
            (ContentKind::Prompt { .. } | ContentKind::Notice(_) | ContentKind::Summary, _) => {
                let unheard = self.unheard.entry(agent).or_default();
                // Some formats log a prompt first as text of unknown origin.
                let recent = unheard.len().saturating_sub(8);
                unheard
                    .extract_if(recent.., |twin| {
                        source == Source::Prompt
                            && twin.source == Source::Notice
                            && twin.text == text
                    })
                    .next();
                unheard.push(Message { source, time, text });
            }
        }
    }
}

fn extend(whole: &mut Option<String>, part: Option<Box<str>>) {
    match (whole.as_mut(), part) {
        (Some(whole), Some(part)) => whole.extend(["\n", &part]),
        (None, part) => *whole = part.map(Into::into),
        (Some(_), None) => {}
    }
}
