//! A session as a numbered list of model calls, each with its text and its bill.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::model::collections::{Map, Name, Set};
use crate::model::dialect::ReplyStyle;
use crate::model::id::ResponseId;
use crate::model::response::PromptDelta;
use crate::model::source::ItemSource;
use crate::model::thread::Thread;
use crate::model::time::interleave_by_time;
use crate::model::units::Usd;
use crate::model::usage::Usage;
use crate::session::call_text::{CallHeader, CallText, MessageText};
use crate::session::call_texts::CallTexts;
use crate::session::keep::HistoryWithText;
use crate::session::state::Session;
use crate::session::turn::{BilledCall, Turn};
use crate::sys::spill::Spill;

pub struct ModelCall<'a> {
    /// From 1.
    pub seq: u64,
    pub header: &'a CallHeader,
    /// `None` for a call that failed or went unmeasured at no known cost.
    pub turn: Option<&'a Turn>,
    /// The index of the call that started this one's subagent or sub-query.
    pub parent: Option<usize>,
}

pub struct ModelCalls<'a> {
    /// The main thread's in order, with subagents' between them by time.
    pub list: Vec<ModelCall<'a>>,
    /// Billed, and no call in the list: advisors, and what only a host's totals show.
    pub extras: Vec<&'a BilledCall>,
    /// What the main thread has been sent since its last call.
    pub unanswered: &'a [MessageText],
    pub reply_style: ReplyStyle,
    /// Where the text is, and where what is made from it can go.
    pub spill: &'a Arc<Spill>,
    /// Each response's index in `list`.
    by_id: Map<ResponseId, usize>,
    /// The last prompt that was put together, which the next is likely to extend.
    last_prompt: Mutex<Option<(ResponseId, Vec<Value>)>>,
}

impl<'a> ModelCalls<'a> {
    pub fn of(session: &'a Session, kept: &'a HistoryWithText) -> Self {
        let mut turns: Vec<&Turn> = kept.history.main_turns().collect();
        turns.extend(session.subagent_turns());
        turns.extend(session.non_turn_calls());
        let turn_by_id: Map<ResponseId, &Turn> =
            turns.iter().map(|turn| (turn.id, *turn)).collect();

        let headers = own_calls_in_order(session, &kept.texts, &turn_by_id);
        let mut list = Vec::with_capacity(headers.len());
        let mut by_id = Map::default();
        let mut spawns = Spawns::default();
        for (index, header) in headers.into_iter().enumerate() {
            if let Some(id) = header.id {
                by_id.insert(id, index);
            }
            list.push(ModelCall {
                seq: header.detail().seq.unwrap_or(index as u64 + 1),
                header,
                turn: header.id.and_then(|id| turn_by_id.get(&id).copied()),
                parent: spawns.likely_parent(&header.thread),
            });
            spawns.add(index, header);
        }
        // A parent that the log names wins over the likely one.
        for call in &mut list {
            if let Some(&named) = call.header.detail().parent.and_then(|parent| by_id.get(&parent))
            {
                call.parent = Some(named);
            }
        }

        let mut extras: Vec<&BilledCall> = turns.iter().flat_map(|turn| &turn.extras).collect();
        let unlisted = session.non_turn_calls().filter(|call| !by_id.contains_key(&call.id));
        extras.extend(unlisted.map(|call| &call.own));
        Self {
            list,
            extras,
            unanswered: kept.texts.unanswered(),
            reply_style: session.dialect.reply_style,
            spill: &kept.texts.spill,
            by_id,
            last_prompt: Mutex::default(),
        }
    }

    /// The whole prompt of a call, where the log holds prompts call by call. Each is logged as a
    /// change to an earlier one, so this walks back to a known prompt and applies the changes.
    pub fn prompt(&self, call: &ModelCall<'a>) -> Option<Vec<Value>> {
        let mut last_prompt = self.last_prompt.lock().ok()?;
        let mut delta = call.header.detail().prompt.as_ref()?;
        let mut deltas = vec![delta];
        let mut visited = Set::default();
        let mut messages = Vec::new();
        while let Some(base) = delta.base {
            if visited.contains(&base) {
                break;
            }
            visited.insert(base);
            if let Some((_, known)) = last_prompt.take_if(|(id, _)| *id == base) {
                messages = known;
                break;
            }
            let base_call = &self.list[*self.by_id.get(&base)?];
            delta = base_call.header.detail().prompt.as_ref()?;
            deltas.push(delta);
        }
        for delta in deltas.into_iter().rev() {
            apply_delta(&mut messages, delta);
        }
        if call.header.thread.is_main() {
            *last_prompt = call.header.id.map(|id| (id, messages.clone()));
        }
        Some(messages)
    }
}

fn own_calls_in_order<'a>(
    session: &Session,
    texts: &'a CallTexts,
    turn_by_id: &Map<ResponseId, &Turn>,
) -> Vec<&'a CallHeader> {
    // A response with usage that is no turn was copied from the session that this one was forked
    // from.
    let is_own = |header: &&CallHeader| {
        header.id.is_some_and(|id| !header.has_usage || turn_by_id.contains_key(&id))
    };
    let own = texts.calls.iter().filter(is_own);
    // A format with many sessions in a file has no files for subagents, so it is in order already.
    if session.dialect.many_sessions {
        return own.collect();
    }
    let (main, subagents): (Vec<_>, Vec<_>) = own.partition(|header| header.thread.is_main());
    interleave_by_time(main.into_iter(), subagents, |header| header.time).collect()
}

/// The calls so far that may have started a subagent, by their index.
#[derive(Default)]
struct Spawns {
    by_subagent: Map<Name, usize>,
    last_spawn: Option<usize>,
    last_on_main: Option<usize>,
}

impl Spawns {
    fn add(&mut self, index: usize, call: &CallHeader) {
        let tools = if call.has_spawn { call.text().tools } else { Vec::new() };
        for tool in tools.iter().filter(|tool| tool.is_spawn) {
            let named = tool.result.as_ref().and_then(|result| result.agent.as_deref());
            // Some formats name a subagent after the tool call that started it.
            if let Some(subagent) = named.or(tool.id.as_deref()) {
                self.by_subagent.insert(subagent.into(), index);
            }
            self.last_spawn = Some(index);
        }
        if call.thread.is_main() {
            self.last_on_main = Some(index);
        }
    }

    fn likely_parent(&self, thread: &Thread) -> Option<usize> {
        let named = self.by_subagent.get(thread.subagent()?.as_str()).copied();
        named.or(self.last_spawn).or(self.last_on_main)
    }
}

fn apply_delta(messages: &mut Vec<Value>, delta: &PromptDelta) {
    let partly_kept = messages.get(delta.keep).and_then(|message| message["content"].as_str());
    let start: String = partly_kept.unwrap_or_default().chars().take(delta.keep_chars).collect();
    messages.truncate(delta.keep);
    let first_new = messages.len();
    messages.extend_from_slice(&delta.messages);
    if let Some(message) = messages.get_mut(first_new)
        && let Some(Value::String(content)) = message.get_mut("content")
    {
        content.insert_str(0, &start);
    }
}

impl ModelCall<'_> {
    pub fn usage(&self) -> Usage {
        self.turn.map(|turn| turn.own.usage).unwrap_or_default()
    }

    pub fn cost(&self) -> Option<Usd> {
        self.turn?.own.cost.map(|cost| cost.total())
    }
}

/// What was added to the conversation for a call, as chat messages.
pub fn new_messages(text: &CallText) -> Vec<Value> {
    let mut messages = Vec::new();
    for message in &text.messages {
        let role = if message.source == ItemSource::Prompt { "user" } else { "system" };
        messages.push(json!({"role": role, "content": message.text}));
    }
    messages
}
