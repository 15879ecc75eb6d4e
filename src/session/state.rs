//! All that the fold knows of a session, and the questions that can be asked of it.

use std::borrow::Cow;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::bill::Bill;
use super::chain::{Chain, Link};
use super::context::Context;
use super::epoch::{Compaction, Epoch, Fall};
use super::facts::Facts;
use super::inheritance::Inheritance;
use super::item::OpenCall;
use super::models::{Model, Models};
use super::order::EventOrder;
use super::reused_ids::ReusedIds;
use super::running_totals::RunningTotals;
use super::subagents::Subagents;
use super::turn::Turn;
use super::uncounted::Uncounted;
use crate::model::collections::{Map, Set};
use crate::model::content::ToolCall;
use crate::model::dialect::Dialect;
use crate::model::event::{LogOnly, Record};
use crate::model::id::{Digest, RecordId, RequestId, ResponseId, Serial, ToolCallId};
use crate::model::paths;
use crate::model::thread::Thread;
use crate::model::time::Time;
use crate::model::units::Tokens;
use crate::pricing::rates::Rates;

#[derive(Debug, Serialize, Deserialize)]
pub struct Session {
    pub dialect: Dialect,
    pub facts: Facts,
    pub models: Models,
    /// The main thread's totals.
    pub bill: Bill,
    /// The main thread's latest turns, oldest first, which later lines can still amend.
    pub recent: VecDeque<Turn>,
    pub context: Context,
    /// Never empty. There is one more than there are compactions.
    pub epochs: Vec<Epoch>,
    pub compactions: Vec<Compaction>,
    /// Compactions whose request has no usage on the main thread.
    pub unlogged_compactions: u64,
    pub falls: Vec<Fall>,
    pub subagents: Subagents,
    /// The main thread had this many turns when the host last accounted for everything.
    pub reconciled_at: Option<u64>,
    /// Items before this one were copied from the session that this one was forked from.
    pub first_own_item: Serial,
    /// The totals of each kind in [`LogOnly::ALL`].
    pub log_only: [LogOnlyTotal; LogOnly::ALL.len()],
    /// Main-thread records that hold a message.
    pub messages: u64,
    /// When a request beside the conversation last kept the cache alive.
    pub cache_renewed: Option<Time>,

    /// Billed calls that are not turns: those with a cost and no token counts.
    pub(super) unmeasured: Vec<Turn>,
    /// What the host's totals hold beyond the log's turns, by model.
    pub remainder: Vec<Turn>,
    /// The responses of the main thread, and the unmeasured ones.
    pub(super) responses: Set<ResponseId>,
    pub(super) uncounted: Uncounted,
    pub(super) reused_ids: ReusedIds,
    pub(super) running_totals: RunningTotals,
    /// The request of the latest response, in a log whose compaction markers name theirs.
    pub(super) last_request: Option<RequestId>,
    /// The records of the compaction markers so far.
    pub(super) marker_records: Set<RecordId>,
    pub(super) inheritance: Inheritance,
    pub(super) headers: Headers,
    /// The thread that the log gives its first message. In a subagent's own file that is the
    /// subagent, which is then taken for the main thread.
    pub(super) own_thread: Option<Thread>,
    /// The log has removed items since the last turn, so the cache cannot be expected to hold.
    pub(super) has_removed: bool,
    pub(super) order: EventOrder,
    pub(super) chain: Chain,
    pub(super) tool_calls: ToolCalls,
    pub(super) places: ItemPlaces,
    #[serde(skip)]
    pub(super) current: CurrentRecord,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LogOnlyTotal {
    pub bytes: u64,
    pub records: u64,
}

/// What it takes to pair tool calls with their results.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct ToolCalls {
    pub open: Map<ToolCallId, OpenCall>,
    /// Results whose call has not been seen. A client can write the two in either order.
    pub early_results: Set<ToolCallId>,
    /// The log has said that the next result is a failure.
    pub next_result_fails: bool,
}

/// Places among the items that the fold has to remember.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct ItemPlaces {
    /// Items before this one belong to a conversation that a new root has replaced. A compaction's
    /// marker is a root too, and withdraws this: the marker itself says what stays.
    pub new_root: Option<Serial>,
    /// Items from this one on were logged after the latest response.
    pub first_since_last_turn: Serial,
    /// Every item before this one has been marked as leaving.
    pub first_uncleared: Serial,
    /// Thinking before this item has been marked as leaving.
    pub first_undropped_thinking: Serial,
    /// The items before this one were compacted, and the log has yet to say which of them left.
    pub compacted_before: Option<Serial>,
    /// Since the last turn, the log has rewound or shortened the conversation.
    pub was_cut_back: bool,
    /// The prompts in context that came since the last compaction.
    pub prompts: Vec<PromptPlace>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct PromptPlace {
    /// The ordinal of the prompt's record, for which its line stands in where the log has none.
    pub ordinal: u64,
    pub item: Serial,
}

/// What the records that open a session's files have said.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Headers {
    pub has_own: bool,
    /// The latest is a copy of a parent's.
    pub is_parents: bool,
    /// The session starts with a history that is in no file that was read.
    pub hides_history: bool,
    /// The latest [`Origin::base_end`](crate::model::event::Origin), and when it was written.
    pub base: Option<(u32, Option<Time>)>,
}

/// The record whose events are being folded.
#[derive(Debug, Default)]
pub(super) struct CurrentRecord {
    pub record: Record,
    pub link: Link,
    pub first_item: Serial,
    pub has_message: bool,
    pub has_prompt: bool,
    /// How many responses without an id the record has held.
    pub unnamed_responses: u64,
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
            epochs: vec![Epoch::default()],
            compactions: Vec::new(),
            unlogged_compactions: 0,
            falls: Vec::new(),
            subagents: Subagents::default(),
            reconciled_at: None,
            first_own_item: Serial::FIRST,
            log_only: Default::default(),
            messages: 0,
            cache_renewed: None,
            unmeasured: Vec::new(),
            remainder: Vec::new(),
            responses: Set::default(),
            uncounted: Uncounted::default(),
            reused_ids: ReusedIds::default(),
            running_totals: RunningTotals::default(),
            last_request: None,
            marker_records: Set::default(),
            inheritance: Inheritance::default(),
            headers: Headers::default(),
            own_thread: None,
            has_removed: false,
            order: EventOrder::new(dialect),
            chain: Chain::default(),
            tool_calls: ToolCalls::default(),
            places: ItemPlaces::default(),
            current: CurrentRecord::default(),
        }
    }

    /// The record being folded, with its thread resolved.
    pub fn record(&self) -> &Record {
        &self.current.record
    }

    /// A response's id among all sessions' responses.
    pub fn global_id(&self, turn: &Turn) -> Digest {
        let id = turn.salted_id.unwrap_or(turn.id.0);
        if self.dialect.has_local_ids { id.and(self.facts.id_or_empty()) } else { id }
    }

    /// The directory that a tool call ran in.
    pub fn directory_of<'a>(&'a self, call: &'a ToolCall) -> Cow<'a, str> {
        paths::resolve(&self.facts.cwd, call.workdir.as_deref().unwrap_or("."))
    }

    /// Whether this is a subagent's file, read without its session.
    pub fn is_subagents_own(&self) -> bool {
        self.own_thread.as_ref().is_some_and(|thread| *thread != Thread::Main)
    }

    /// How many turns the main thread has had.
    pub fn turns(&self) -> u64 {
        self.last_turn().map_or(0, |turn| turn.number)
    }

    pub fn last_turn(&self) -> Option<&Turn> {
        self.recent.back()
    }

    pub fn turn_before_last(&self) -> Option<&Turn> {
        self.recent.iter().nth_back(1)
    }

    pub fn recent_turn(&self, number: u64) -> Option<&Turn> {
        self.recent.iter().rev().find(|turn| turn.number == number)
    }

    pub fn model_of(&self, turn: &Turn) -> &Model {
        &self.models[turn.own.model]
    }

    /// The model of the main thread's last turn.
    pub fn last_model(&self) -> Option<&Model> {
        self.last_turn().map(|turn| self.model_of(turn))
    }

    /// The rates that the main thread's last turn paid.
    pub fn last_rates(&self) -> Option<Rates> {
        self.last_turn()?.rates(&self.models)
    }

    /// Subagents' turns, by subagent and in order. A turn that the main thread has too is left out.
    pub fn subagent_turns(&self) -> Vec<&Turn> {
        self.subagents.turns(&self.responses)
    }

    /// Calls that were billed and are not turns. Reports call them `unattributed`.
    pub fn non_turn_calls(&self) -> impl Iterator<Item = &Turn> + Clone {
        self.unmeasured.iter().chain(self.uncounted.billed()).chain(&self.remainder)
    }

    /// How many calls the log shows a sign of, and has no usable counts for.
    pub fn uncounted_calls(&self) -> u64 {
        self.uncounted.count() + self.running_totals.gaps + u64::from(self.inheritance.is_in_doubt)
    }

    /// The current epoch.
    pub fn epoch(&self) -> &Epoch {
        &self.epochs[self.epochs.len() - 1]
    }

    /// The largest context of any turn of the main thread.
    pub fn peak(&self) -> Tokens {
        self.epochs.iter().map(|epoch| epoch.peak).max().unwrap_or_default()
    }

    /// Whether the log has compacted, and no turn has measured the result yet.
    pub fn is_provisional(&self) -> bool {
        self.turns() > 0 && self.epoch().turns == 0
    }
}
