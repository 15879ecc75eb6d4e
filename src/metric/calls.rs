//! A session as a numbered list of model calls, each with its text and its bill.

use std::sync::Mutex;

use serde_json::{Value, json};

use super::timeline::{Timeline, interleaved};
use crate::model::event::{PromptDelta, ReplyStyle};
use crate::model::id::Digest;
use crate::model::units::{Map, Set, Usd};
use crate::model::usage::Usage;
use crate::session::Session;
use crate::session::item::Source;
use crate::session::journal::{Entry, Journal};
use crate::session::turn::{Billed, Turn};

pub struct Call<'a> {
    /// From 1.
    pub seq: u64,
    pub entry: &'a Entry,
    /// `None` for a call that failed or went unmeasured at no known cost.
    pub turn: Option<&'a Turn>,
    /// The index of the call that started this one's subagent or sub-query.
    pub parent: Option<usize>,
}

pub struct Calls<'a> {
    /// The main thread's in order, with subagents' between them by time.
    pub list: Vec<Call<'a>>,
    /// Billed, and no call in the list: advisors, and what only a host's totals show.
    pub extras: Vec<&'a Billed>,
    pub prose: ReplyStyle,
    by_id: Map<Digest, usize>,
    /// The last prompt that was put together, which the next is likely to extend.
    last_prompt: Mutex<Option<(Digest, Vec<Value>)>>,
}

impl<'a> Calls<'a> {
    pub fn of(session: &'a Session, timeline: &'a Timeline, journal: &'a Journal) -> Self {
        let side_turns = session.side_turns().into_iter().map(|side| &side.turn);
        let turns = timeline
            .turns
            .iter()
            .map(|entry| &entry.turn)
            .chain(side_turns)
            .chain(session.unattributed());
        let by_turn: Map<Digest, &Turn> = turns.clone().map(|turn| (turn.id, turn)).collect();
        // A response with usage that is no turn was copied from the session that this one forked.
        let is_own = |entry: &&Entry| {
            entry.id.is_some_and(|id| !entry.has_usage || by_turn.contains_key(&id))
        };
        let mut entries: Vec<_> = journal.entries.iter().filter(is_own).collect();
        if !session.dialect.many_sessions {
            let (main, side) = entries.into_iter().partition(|entry| entry.agent.is_none());
            entries = interleaved(main, side, |entry| entry.time);
        }
        let by_id: Map<Digest, usize> = entries
            .iter()
            .enumerate()
            .filter_map(|(index, entry)| Some((entry.id?, index)))
            .collect();
        let (mut spawners, mut last_spawn, mut last_main) = (Map::default(), None, None);
        let mut list = Vec::new();
        for (index, entry) in entries.into_iter().enumerate() {
            let named = entry.detail.parent.and_then(|parent| by_id.get(&parent).copied());
            let parent = entry
                .agent
                .as_deref()
                .and_then(|agent| spawners.get(agent).copied().or(last_spawn).or(last_main));
            for tool in entry.tools.iter().filter(|tool| tool.is_spawn) {
                let agent = tool.result.as_ref().and_then(|result| result.outcome.agent.as_deref());
                spawners.extend(agent.or(tool.id.as_deref()).map(|agent| (agent, index)));
                last_spawn = Some(index);
            }
            last_main = if entry.agent.is_none() { Some(index) } else { last_main };
            let turn = entry.id.and_then(|id| by_turn.get(&id).copied());
            list.push(Call {
                seq: entry.detail.seq.unwrap_or(index as u64 + 1),
                entry,
                turn,
                parent: named.or(parent),
            });
        }
        let unlisted = session
            .unattributed()
            .filter(|call| !by_id.contains_key(&call.id))
            .map(|call| &call.own);
        Self {
            extras: turns.flat_map(|turn| &turn.extras).chain(unlisted).collect(),
            list,
            by_id,
            prose: session.dialect.prose,
            last_prompt: Mutex::default(),
        }
    }

    /// The whole prompt of a call, where the log holds prompts call by call.
    pub fn prompt(&self, call: &Call<'a>) -> Option<Vec<Value>> {
        let (mut chain, mut seen) = (vec![call.entry.detail.prompt.as_ref()?], Set::default());
        let (mut last, mut start) = (self.last_prompt.lock().ok()?, Vec::new());
        while let Some(base) = chain[chain.len() - 1].base.filter(|base| seen.insert(*base)) {
            if let Some((_, known)) = last.take_if(|(id, _)| *id == base) {
                start = known;
                break;
            }
            chain.push(self.list[*self.by_id.get(&base)?].entry.detail.prompt.as_ref()?);
        }
        let prompt = chain.into_iter().rev().fold(start, extended);
        if call.entry.agent.is_none() {
            *last = call.entry.id.map(|id| (id, prompt.clone()));
        }
        Some(prompt)
    }
}

fn extended(mut messages: Vec<Value>, delta: &PromptDelta) -> Vec<Value> {
    let cut = messages
        .get(delta.keep)
        .and_then(|message| message["content"].as_str())
        .unwrap_or_default();
    let start: String = cut.chars().take(delta.keep_chars).collect();
    messages.truncate(delta.keep);
    let first = messages.len();
    messages.extend_from_slice(&delta.messages);
    if let Some(Value::String(content)) =
        messages.get_mut(first).and_then(|message| message.get_mut("content"))
    {
        content.insert_str(0, &start);
    }
    messages
}

impl Call<'_> {
    pub fn usage(&self) -> Usage {
        self.turn.map(|turn| turn.own.usage).unwrap_or_default()
    }

    pub fn cost(&self) -> Option<Usd> {
        self.turn?.own.cost.map(|cost| cost.total())
    }

    /// What was added to the conversation for this call, as chat messages.
    pub fn new_messages(&self) -> Vec<Value> {
        let role = |source| if source == Source::Prompt { "user" } else { "system" };
        self.entry
            .messages
            .iter()
            .map(|message| json!({"role": role(message.source), "content": message.text}))
            .collect()
    }
}
