//! The main thread's whole history: every turn, phase and item, for commands that look back.

use super::Step;
use crate::model::event::{ContentKind, ToolAction};
use crate::model::id::Digest;
use crate::model::paths;
use crate::model::units::{Map, Name, Time};
use crate::session::context::Context;
use crate::session::item::{Departure, Item};
use crate::session::turn::Turn;
use crate::session::{Change, Session};

#[derive(Debug, Default)]
pub struct Timeline {
    /// Turn `n` is at index `n - 1`.
    pub turns: Vec<Entry>,
    pub phases: Vec<Phase>,
    pub departed: Vec<Departure>,
    labels: Map<u64, Label>,
    /// The tools of a response whose usage has yet to be logged.
    early_tools: Vec<Name>,
}

#[derive(Debug)]
pub struct Entry {
    pub turn: Turn,
    pub phase: usize,
    pub tools: Vec<Name>,
    /// Something that the model did not write has followed it.
    pub is_answered: bool,
}

#[derive(Debug)]
pub struct Phase {
    pub name: String,
    pub line: u64,
    pub started: Option<Time>,
    /// Items from this serial number on were added in it, or later.
    pub first_serial: u64,
}

/// What an item is about.
#[derive(Clone, Debug, Default)]
pub struct Label {
    /// A tool's target, or a prompt's opening.
    pub text: Box<str>,
    /// The file that was read or changed, resolved.
    pub file: Option<Box<str>>,
    /// Set for a long prompt.
    pub prompt_hash: Option<Digest>,
}

impl Timeline {
    pub fn observe(&mut self, step: &Step<'_>) {
        let session = step.session;
        match step.change {
            Change::Turn { .. } => {
                self.enter_phase(session, None, session.context.next_serial());
                let (phase, tools) = (self.phases.len() - 1, std::mem::take(&mut self.early_tools));
                let entry =
                    |turn: &Turn| Entry { turn: turn.clone(), phase, tools, is_answered: false };
                self.turns.extend(session.last_turn().map(entry));
            }
            Change::Amended { turn, .. } => {
                if let Some(amended) = session.recent_turn(*turn) {
                    self.turns[*turn as usize - 1].turn.clone_from(amended);
                }
            }
            Change::Added { call } => {
                let (Some(piece), Some(item)) = (step.piece, session.context.all().next_back())
                else {
                    return;
                };
                let label = match &piece.kind {
                    ContentKind::Prompt { opening, hash } => {
                        Some(Label { text: opening.clone(), file: None, prompt_hash: *hash })
                    }
                    ContentKind::ToolCall(call) => Some(self.add_call(call, session)),
                    _ => call.as_ref().and_then(|call| self.labels.get(&call.serial)).cloned(),
                };
                let opening =
                    label.as_ref().filter(|_| matches!(piece.kind, ContentKind::Prompt { .. }));
                self.enter_phase(session, opening.map(|label| &*label.text), item.serial);
                self.labels.extend(label.map(|label| (item.serial, label)));
                if let Some(entry) = self.turns.last_mut() {
                    entry.is_answered |= !item.source.is_model_output();
                }
            }
            Change::Left(departure) => self.departed.push(departure.clone()),
            Change::Epoch => {}
        }
    }

    fn add_call(&mut self, call: &crate::model::event::ToolCall, session: &Session) -> Label {
        match self.turns.last_mut().filter(|_| !session.dialect.usage_follows_content) {
            Some(entry) => entry.tools.push(call.tool.clone()),
            None => self.early_tools.push(call.tool.clone()),
        }
        let on_file =
            matches!(call.action, ToolAction::Read { .. } | ToolAction::Write | ToolAction::Edit);
        let file = call.paths.first().filter(|_| on_file);
        let resolved = |file: &str| match session.facts.first_cwd {
            Some(_) => paths::resolve(&session.directory_of(call), file).into(),
            None => file.into(),
        };
        Label {
            text: call.target.clone(),
            file: file.map(|file| resolved(file)),
            prompt_hash: None,
        }
    }

    /// Opens a phase where the log names a new one or, in a log that names none, at a prompt.
    fn enter_phase(&mut self, session: &Session, prompt: Option<&str>, first_serial: u64) {
        let (record, current) = (session.record(), self.phases.last());
        let is_unused = self.turns.last().is_none_or(|entry| entry.phase + 1 < self.phases.len());
        let name = match (session.facts.phase.as_deref(), prompt) {
            (Some(named), _) if current.is_none_or(|phase| phase.name != named) => named,
            (None, Some(prompt)) => prompt,
            _ if current.is_none() => "(start)",
            _ => return,
        };
        // A phase that had no turn is part of the next.
        let first_serial =
            self.phases.pop_if(|_| is_unused).map_or(first_serial, |unused| unused.first_serial);
        self.phases.push(Phase {
            name: name.to_owned(),
            line: record.line,
            started: record.time,
            first_serial,
        });
    }

    pub fn label(&self, item: &Item) -> Option<&Label> {
        self.labels.get(&item.serial)
    }

    pub fn phase_of(&self, item: &Item) -> usize {
        self.phases.partition_point(|phase| phase.first_serial <= item.serial).saturating_sub(1)
    }

    /// Every item that a turn carried, in the order of the log. An item that left in parts is
    /// here once for each part.
    pub fn lives<'a>(&'a self, context: &'a Context) -> Vec<Life<'a>> {
        let departed =
            self.departed.iter().map(|gone| Life { item: &gone.item, last_turn: gone.last_turn });
        let present =
            context.items.iter().map(|item| Life { item, last_turn: self.turns.len() as u64 });
        let mut lives: Vec<_> = departed.chain(present).collect();
        lives.sort_by_key(|life| life.item.serial);
        lives
    }
}

/// An item, from the turn after `item.turn` to `last_turn`.
#[derive(Clone, Copy)]
pub struct Life<'a> {
    pub item: &'a Item,
    pub last_turn: u64,
}

impl Life<'_> {
    pub fn is_carried_by(&self, turn: u64) -> bool {
        self.item.turn < turn && turn <= self.last_turn
    }
}

/// `main` in its own order, with `side` put between by time.
pub fn interleaved<T>(main: Vec<T>, mut side: Vec<T>, time: impl Fn(&T) -> Option<Time>) -> Vec<T> {
    side.sort_by_key(&time);
    let (mut side, mut all) = (side.into_iter().peekable(), Vec::new());
    for own in main {
        all.extend(std::iter::from_fn(|| side.next_if(|other| time(other) < time(&own))));
        all.push(own);
    }
    all.extend(side);
    all
}
