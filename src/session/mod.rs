//! Folds events, in file order, into turns and the items now in context. Nothing here knows a
//! format.
//!
//! The state can be read, saved and resumed between any two records. It holds the current epoch
//! in full, and of earlier ones only totals and response ids.

pub mod bill;
mod chain;
pub mod context;
mod cuts;
pub mod facts;
pub mod item;
pub mod journal;
pub mod method;
pub mod model;
mod pieces;
mod remainder;
mod responses;
pub mod subagents;
pub mod turn;

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::bill::Bill;
use self::chain::{Chain, Link};
use self::context::Context;
pub use self::cuts::{Compaction, Epoch, Fall};
use self::facts::Facts;
use self::item::{Departure, OpenCall};
use self::method::Method;
use self::model::Models;
use self::subagents::{SideTurn, Subagents};
use self::turn::Turn;
use crate::model::event::{Dialect, Event, Fact, LogOnly, Parent, Record, Thread};
use crate::model::id::Digest;
use crate::model::units::{Map, Name, Set, Time, Tokens, Usd};
use crate::pricing::Prices;

/// The settings that shape a fold. A saved state is good only under the same rules.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub method: Method,
    pub prices: Arc<Prices>,
    /// Folders that are in scope besides the session's own.
    pub scope: Vec<String>,
}

/// What an event did to the main thread, for the streaming metrics.
#[derive(Debug)]
pub enum Change {
    /// A turn began. `continues` is false if the log cut the context since the turn before.
    Turn {
        continues: bool,
    },
    /// A later line of this turn gave a fuller usage.
    Amended {
        turn: u64,
        added: Usd,
    },
    /// The event's piece became the newest pending item. A result comes with its call.
    Added {
        call: Option<OpenCall>,
    },
    Left(Departure),
    Epoch,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Session {
    pub dialect: Dialect,
    pub facts: Facts,
    pub models: Models,
    /// The main thread's totals.
    pub bill: Bill,
    /// The main thread's latest turns, which later lines can still amend.
    pub recent: VecDeque<Turn>,
    pub context: Context,
    pub open_calls: Map<Digest, OpenCall>,
    /// Results whose call has not been seen. A client can write the two in either order.
    early_results: Set<Digest>,
    pub epochs: Vec<Epoch>,
    pub compactions: Vec<Compaction>,
    /// Compaction markers seen, whether or not the method goes by them.
    pub marked_compactions: u64,
    pub falls: Vec<Fall>,
    pub subagents: Subagents,
    /// Billed calls that are not turns: those with a cost and no token counts.
    unmeasured: Vec<Turn>,
    /// What the host's totals hold beyond the log's turns, by model.
    remainder: Vec<Turn>,
    /// The main thread had this many turns when the host last accounted for everything.
    pub reconciled_at: Option<u64>,
    /// Items before this serial number were copied from the session that this one forked.
    pub inherited_items: u64,
    next_result_fails: bool,
    /// Bytes for each of [`LogOnly::ALL`].
    pub log_only: [u64; LogOnly::ALL.len()],
    pub log_only_records: [u64; LogOnly::ALL.len()],
    /// Main-thread records that hold a message.
    pub messages: u64,
    responses: Set<Digest>,
    chain: Chain,
    /// The log has cut the context since the last turn.
    was_cut: bool,
    /// Items before this serial number belong to a conversation that a new root has replaced.
    /// A compaction's marker is a root too, and withdraws this: it decides itself what stays.
    new_root_at: Option<u64>,
    /// Items from this serial number on were logged after the latest response.
    serial_at_last_turn: u64,
    /// Every item before this serial number has been marked as leaving.
    cleared_to: u64,
    /// Thinking before this serial number has been dropped.
    thinking_dropped_to: u64,
    /// Responses up to this time are copies from the session that this one was forked from.
    inherited_until: Option<Time>,
    /// The thread of the first message. In a subagent's own file, that is the main one.
    own_thread: Option<Option<Name>>,
    #[serde(skip)]
    current: Current,
}

/// The record whose events are being folded.
#[derive(Debug, Default)]
struct Current {
    record: Record,
    link: Link,
    first_serial: u64,
    has_message: bool,
    has_prompt: bool,
    /// How many responses without an id it has held.
    unnamed_responses: u64,
    response: Option<Digest>,
}

impl Session {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            facts: Facts::default(),
            models: Models::default(),
            bill: Bill::default(),
            recent: VecDeque::new(),
            context: Context::default(),
            open_calls: Map::default(),
            early_results: Set::default(),
            epochs: vec![Epoch::default()],
            compactions: Vec::new(),
            marked_compactions: 0,
            falls: Vec::new(),
            cleared_to: 0,
            subagents: Subagents::default(),
            unmeasured: Vec::new(),
            remainder: Vec::new(),
            reconciled_at: None,
            inherited_items: 0,
            next_result_fails: false,
            log_only: Default::default(),
            log_only_records: Default::default(),
            messages: 0,
            responses: Set::default(),
            chain: Chain::default(),
            was_cut: false,
            serial_at_last_turn: 0,
            new_root_at: None,
            thinking_dropped_to: 0,
            inherited_until: None,
            own_thread: None,
            current: Current::default(),
        }
    }

    /// Folds an event from the session's own file.
    pub fn apply(&mut self, event: &Event, rules: &Rules, changes: &mut Vec<Change>) {
        let on_main = self.current.record.thread == Thread::Main;
        match event {
            Event::Session(_) if self.dialect.keeps_first_id && self.facts.id.is_some() => {}
            Event::Session(id) => self.facts.id = Some(id.clone()),
            Event::Record(record) => self.open_record(record),
            Event::Fact(fact) => match &**fact {
                Fact::Forked if self.responses.is_empty() => {
                    self.inherited_until = self.current.record.time
                }
                Fact::Totals(totals) => self.reconcile(totals, rules),
                Fact::Spawned(agent) if on_main => {
                    self.subagents.spawned.entry(agent.clone()).or_default();
                }
                Fact::NextResultFails => self.next_result_fails = true,
                fact => self.facts.note(fact, self.turns()),
            },
            Event::Response(response) => self.respond(response, rules, changes),
            Event::Content(piece) if on_main => self.add_piece(piece, changes),
            Event::Content(piece) => self.label_subagent(piece),
            Event::Removal(cut) if on_main => self.cut(cut, rules, changes),
            Event::LogOnly(kind, bytes) if on_main != (*kind == LogOnly::Sidechains) => {
                self.log_only[*kind as usize] += bytes;
                self.log_only_records[*kind as usize] += 1;
            }
            Event::Removal(_) | Event::LogOnly(..) => {}
        }
    }

    /// Folds an event from the file of the subagent `agent`.
    pub fn apply_from(&mut self, agent: &Name, event: &Event, rules: &Rules) {
        match event {
            Event::Record(record) => {
                let thread = match &record.thread {
                    echo @ Thread::Echo(_) => echo.clone(),
                    _ => Thread::Agent(agent.clone()),
                };
                self.facts.note_time(record.time);
                self.current =
                    Current { record: Record { thread, ..record.clone() }, ..Current::default() };
            }
            Event::Response(response) => self.respond(response, rules, &mut Vec::new()),
            _ => {}
        }
    }

    fn open_record(&mut self, record: &Record) {
        let mut record = record.clone();
        self.facts.note_time(record.time);
        let named_agent = match &record.thread {
            Thread::Agent(agent) if !agent.is_empty() => Some(agent),
            _ => None,
        };
        if self.own_thread.is_none() && record.parent != Parent::Unchained {
            self.own_thread = Some(named_agent.cloned());
        }
        if let Thread::Agent(agent) = &record.thread {
            if agent.is_empty() {
                record.thread = Thread::Agent(self.subagents.name_by_chain(&record));
            } else if self.own_thread.as_ref().is_some_and(|own| own.as_ref() == Some(agent)) {
                record.thread = Thread::Main;
            }
        }
        let link =
            if record.thread == Thread::Main { self.chain.link(&record) } else { Link::default() };
        if link.was_awaited {
            self.context
                .all_mut()
                .filter(|item| item.missing == record.id)
                .for_each(|item| item.missing = None);
        }
        if link.is_new_root {
            self.new_root_at = Some(self.context.next_serial());
        }
        self.current = Current {
            record,
            link,
            first_serial: self.context.next_serial(),
            ..Current::default()
        };
    }

    /// The record being folded, with its thread resolved.
    pub fn record(&self) -> &Record {
        &self.current.record
    }

    /// A response's id among all sessions' responses.
    pub fn global_id(&self, id: Digest) -> Digest {
        if self.dialect.has_local_ids {
            id.and(self.facts.id.as_deref().unwrap_or_default())
        } else {
            id
        }
    }

    /// Calls that were billed and are not turns.
    pub fn unattributed(&self) -> impl Iterator<Item = &Turn> + Clone {
        self.unmeasured.iter().chain(&self.remainder)
    }

    /// The main thread's turns so far.
    pub fn turns(&self) -> u64 {
        self.last_turn().map_or(0, |turn| turn.number)
    }

    pub fn last_turn(&self) -> Option<&Turn> {
        self.recent.back()
    }

    pub fn recent_turn(&self, number: u64) -> Option<&Turn> {
        self.recent.iter().rev().find(|turn| turn.number == number)
    }

    pub fn epoch(&self) -> &Epoch {
        &self.epochs[self.epochs.len() - 1]
    }

    pub fn peak(&self) -> Tokens {
        self.epochs.iter().map(|epoch| epoch.peak).max().unwrap_or_default()
    }

    /// Subagents' turns, by subagent and in order. A turn that the main thread has too is its.
    pub fn side_turns(&self) -> Vec<&SideTurn> {
        self.subagents.turns(|id| self.responses.contains(&id))
    }
}
