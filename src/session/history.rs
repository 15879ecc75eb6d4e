//! The main thread's whole past: every turn, phase and item, for the commands that look back.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::change::Change;
use super::context::Context;
use super::item::{Departure, Item, OpenCall};
use super::item_names::ItemNames;
use super::settings::KeepSettings;
use super::stamps::Stamps;
use super::state::Session;
use super::turn::Turn;
use crate::model::collections::Name;
use crate::model::content::{Content, ContentKind, ToolCall};
use crate::model::event::{Event, Fact};
use crate::model::id::{Digest, Serial};
use crate::model::limit::LimitReading;
use crate::model::paths;
use crate::model::source::ItemSource;
use crate::model::time::Time;

const DEPARTURES_IN_CHUNK: usize = 4096;

/// A checkpoint keeps only each [`Turn`], which is all that a bill needs.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct History {
    /// Turn `n` is at index `n - 1`.
    pub turns: Vec<PastTurn>,
    /// Empty unless the read asked for them.
    #[serde(skip)]
    pub limit_readings: Vec<LimitReading>,
    #[serde(skip)]
    pub phases: Vec<Phase>,
    #[serde(skip)]
    pub names: ItemNames,
    #[serde(skip)]
    pub stamps: Stamps,
    /// In chunks, since a list that grows by doubling needs its memory twice for a moment.
    #[serde(skip)]
    departed: Vec<Vec<Departure>>,
    /// Each different label. A result has that of its call, and many calls are about one file.
    #[serde(skip)]
    labels: IndexSet<Label, RandomState>,
    /// By an item's serial, the index of its label.
    #[serde(skip)]
    label_indexes: Vec<Option<u32>>,
    #[serde(skip)]
    skips_items: bool,
    /// The tools that the next turn has already called.
    #[serde(skip)]
    next_turn_tools: Vec<Name>,
}

/// A turn, with what happened around it.
#[derive(Debug, Serialize, Deserialize)]
pub struct PastTurn {
    pub turn: Turn,
    /// An index into the phases.
    #[serde(skip)]
    pub phase: usize,
    /// The tools that the turn called.
    #[serde(skip)]
    pub tools: Vec<Name>,
    /// Something that the model did not write has followed the turn.
    #[serde(skip)]
    pub is_followed_by_input: bool,
}

/// A stage that the log names or, in a log that names none, the work on one prompt.
#[derive(Debug)]
pub struct Phase {
    pub name: String,
    /// The log gave the name.
    pub is_named: bool,
    pub line: u64,
    pub started: Option<Time>,
    /// Items from this one on were added in the phase, or later.
    pub first_item: Serial,
}

/// What an item is about.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Label {
    /// A tool's target, or a prompt's opening.
    pub text: Box<str>,
    /// The one file that was read or changed, resolved.
    pub file: Option<Box<str>>,
    /// Each different file that a shell call printed, resolved.
    pub files_read: Vec<Box<str>>,
    /// The name of each different command of a shell call, such as `git diff`.
    pub commands: Vec<Name>,
    /// Set for a long prompt.
    pub prompt_hash: Option<Digest>,
}

impl Label {
    /// Each file that was read or changed.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let files = if self.file.is_some() { self.file.as_slice() } else { &self.files_read };
        files.iter().map(|file| &**file)
    }
}

/// An item's time in context: from the turn after `item.entered_after()` to `last_turn`.
#[derive(Clone, Copy)]
pub struct ItemSpan<'a> {
    pub item: &'a Item,
    pub last_turn: u64,
}

impl ItemSpan<'_> {
    pub fn is_carried_by(&self, turn: u64) -> bool {
        self.item.entered_after() < turn && turn <= self.last_turn
    }

    pub fn was_ever_carried(&self) -> bool {
        self.item.entered_after() < self.last_turn
    }
}

impl History {
    pub(super) fn with_settings(settings: &KeepSettings) -> Self {
        Self { skips_items: settings.skips_items, ..Self::default() }
    }

    /// The turn with this number, counted from 1.
    pub fn turn(&self, number: u64) -> Option<&Turn> {
        let past = self.turns.get(number.checked_sub(1)? as usize)?;
        Some(&past.turn)
    }

    pub fn main_turns(&self) -> impl Iterator<Item = &Turn> + Clone {
        self.turns.iter().map(|past| &past.turn)
    }

    pub fn label(&self, item: &Item) -> Option<&Label> {
        self.labels.get_index(self.label_index(item.serial)? as usize)
    }

    fn label_index(&self, item: Serial) -> Option<u32> {
        *self.label_indexes.get(item.0 as usize)?
    }

    /// The index of the phase that added `item`.
    pub fn phase_of(&self, item: &Item) -> usize {
        self.phases.partition_point(|phase| phase.first_item <= item.serial).saturating_sub(1)
    }

    /// The items that have left and those still in `context`, in the order of the log. An item that
    /// left in parts is here once for each part, and one that came back once for each stay.
    pub fn spans<'a>(&'a self, context: &'a Context) -> Vec<ItemSpan<'a>> {
        debug_assert!(!self.skips_items);
        let departed_count: usize = self.departed.iter().map(Vec::len).sum();
        let mut spans = Vec::with_capacity(departed_count + context.items.len());
        for Departure { item, last_turn } in self.departed.iter().flatten() {
            spans.push(ItemSpan { item, last_turn: *last_turn });
        }
        for item in &context.items {
            spans.push(ItemSpan { item, last_turn: self.turns.len() as u64 });
        }
        spans.sort_by_key(|span| span.item.serial);
        spans
    }

    /// `change` is one that `event` has just made to `session`.
    pub(super) fn add(&mut self, change: &Change, event: &Event, session: &Session) {
        match change {
            Change::Turn { .. } => self.add_turn(session),
            Change::Amended { turn, .. } => {
                if let Some(amended) = session.recent_turn(*turn) {
                    self.turns[*turn as usize - 1].turn.clone_from(amended);
                }
            }
            Change::Added { turn, answered } => {
                if let Event::Content(content) = event {
                    self.add_item(content, *turn, answered.as_ref(), session);
                }
            }
            Change::Left(_) | Change::ResponseLine(_) if self.skips_items => {}
            Change::Left(departure) => self.add_departure(departure),
            Change::ResponseLine(response) => self.stamps.add_response(*response, session),
            Change::Returned(_) | Change::Epoch | Change::ResponseOpened => {}
        }
    }

    pub(super) fn add_fact(&mut self, fact: &Fact, session: &Session) {
        let is_on_main = session.record().thread.is_main();
        match fact {
            Fact::Stamp(stamp) => self.stamps.add(stamp, session),
            Fact::StartupParts(parts) if is_on_main => self.names.add_startup(parts, session),
            Fact::UnloggedTools(tokens) => self.names.add_unlogged_tools(*tokens, session),
            Fact::SpawnedBy(agent, call) => self.names.add_agent(agent, *call),
            _ => {}
        }
    }

    fn add_departure(&mut self, departure: &Departure) {
        match self.departed.last_mut() {
            Some(chunk) if chunk.len() < DEPARTURES_IN_CHUNK => chunk.push(departure.clone()),
            _ => self.departed.push(vec![departure.clone()]),
        }
    }

    fn add_turn(&mut self, session: &Session) {
        let Some(turn) = session.last_turn() else { return };
        self.update_phase(session, None, session.context.next_serial());
        let tools = std::mem::take(&mut self.next_turn_tools);
        let phase = self.phases.len() - 1;
        self.turns.push(PastTurn { turn: turn.clone(), phase, tools, is_followed_by_input: false });
    }

    fn add_item(
        &mut self,
        content: &Content,
        turn: u64,
        answered: Option<&OpenCall>,
        session: &Session,
    ) {
        let Some(item) = session.context.all().next_back() else { return };
        if !self.skips_items {
            self.names.add(item, content, session);
            self.add_label(item, content, answered, session);
        }
        let mut prompt = None;
        match &content.kind {
            ContentKind::Prompt { opening, .. } => prompt = Some(&**opening),
            ContentKind::ToolCall(call) => {
                let tools = self.tools_of(turn);
                // Most turns call one tool, and a list would start with room for four.
                if tools.is_empty() {
                    tools.reserve_exact(1);
                }
                tools.push(call.tool.clone());
            }
            _ => {}
        }
        self.update_phase(session, prompt, item.serial);
        if let Some(last) = self.turns.last_mut()
            && !item.source.is_model_output()
        {
            last.is_followed_by_input = true;
        }
    }

    fn add_label(
        &mut self,
        item: &Item,
        content: &Content,
        answered: Option<&OpenCall>,
        session: &Session,
    ) {
        let index = match &content.kind {
            ContentKind::Prompt { opening, hash } => {
                let label = Label { text: opening.clone(), prompt_hash: *hash, ..Label::default() };
                Some(self.labels.insert_full(label).0 as u32)
            }
            ContentKind::ToolCall(call) => {
                Some(self.labels.insert_full(label_of_call(call, session)).0 as u32)
            }
            // An image that belongs to a result comes straight after it.
            _ if item.source == ItemSource::Image && item.tool.is_some() => {
                item.serial.0.checked_sub(1).and_then(|before| self.label_index(Serial(before)))
            }
            _ => answered.and_then(|call| self.label_index(call.serial)),
        };
        self.label_indexes.resize(session.context.next_serial().0 as usize, None);
        self.label_indexes[item.serial.0 as usize] = index;
    }

    fn tools_of(&mut self, turn: u64) -> &mut Vec<Name> {
        match self.turns.last_mut() {
            Some(last) if last.turn.number == turn => &mut last.tools,
            _ => &mut self.next_turn_tools,
        }
    }

    /// Opens a phase where the log names a new one or, in a log that names none, at a prompt.
    fn update_phase(&mut self, session: &Session, prompt: Option<&str>, mut first_item: Serial) {
        let current = self.phases.last();
        let name = if let Some(named) = session.facts.phase.as_deref() {
            if current.is_some_and(|phase| phase.name == named) {
                return;
            }
            named
        } else if let Some(prompt) = prompt {
            prompt
        } else if current.is_none() {
            "(start)"
        } else {
            return;
        };
        // A phase that had no turn is a part of the next.
        let had_turn = self.turns.last().is_some_and(|last| last.phase + 1 == self.phases.len());
        if !had_turn && let Some(unused) = self.phases.pop() {
            first_item = unused.first_item;
        }
        let record = session.record();
        let name = name.to_owned();
        let is_named = session.facts.phase.is_some();
        self.phases.push(Phase {
            name,
            is_named,
            line: record.line,
            started: record.time,
            first_item,
        });
    }
}

fn label_of_call(call: &ToolCall, session: &Session) -> Label {
    let resolved = |file: &str| -> Box<str> {
        match session.facts.first_cwd {
            Some(_) => paths::resolve(&session.directory_of(call), file).into(),
            None => file.into(),
        }
    };
    let file = call.file().map(resolved);
    let mut label = Label { text: call.target.clone(), file, ..Label::default() };
    let Some(shell) = &call.shell else { return label };
    label.commands.clone_from(&shell.commands);
    for file in shell.reads.iter().filter_map(|read| read.file.as_deref()).map(resolved) {
        if !label.files_read.contains(&file) {
            label.files_read.push(file);
        }
    }
    label
}
