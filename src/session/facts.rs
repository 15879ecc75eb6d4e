//! What a log says about its session as a whole.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::model::event::{Fact, RequestShape, TerminalState};
use crate::model::id::Digest;
use crate::model::units::{Name, Time, Tokens, Usd};

/// Enough to cover the requests in flight, and a few changes of shape.
const REMEMBERED: usize = 8;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub id: Option<Box<str>>,
    pub title: Option<Box<str>>,
    pub first_prompt: Option<Box<str>>,
    pub program: Option<Name>,
    pub framework: Option<Name>,
    pub is_incomplete: bool,
    pub first_cwd: Option<Box<str>>,
    pub cwd: Box<str>,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub terminal_state: Option<TerminalState>,
    pub model: Name,
    /// The current phase, where the log names them.
    pub phase: Option<Name>,
    pub window: Option<Tokens>,
    pub host_total: Option<Usd>,
    /// The main thread had this many turns when the host gave its total.
    pub host_total_turns: u64,
    /// The shape of the latest turn's request.
    pub shape: Option<RequestShape>,
    shapes: VecDeque<(Digest, RequestShape)>,
    requests: VecDeque<(Digest, Digest)>,
}

impl Facts {
    pub fn project(&self) -> Option<&str> {
        self.first_cwd.as_deref().map(crate::model::paths::project_of)
    }

    pub fn note_time(&mut self, time: Option<Time>) {
        self.started = self.started.into_iter().chain(time).min();
        self.ended = self.ended.max(time);
    }

    pub fn note(&mut self, fact: &Fact, turns: u64) {
        match fact {
            Fact::Cwd(cwd) => {
                self.cwd.clone_from(cwd);
                self.first_cwd.get_or_insert_with(|| cwd.clone());
            }
            Fact::Title(title) => self.title = Some(title.clone()),
            Fact::Program(program) => self.program = Some(program.clone()),
            Fact::Framework(framework) => self.framework = Some(framework.clone()),
            Fact::Incomplete => self.is_incomplete = true,
            Fact::Model(model) => self.model.clone_from(model),
            Fact::Window(window) => self.window = Some(*window).filter(|window| !window.is_zero()),
            Fact::HostTotal(total) => {
                (self.host_total, self.host_total_turns) = (Some(*total), turns)
            }
            Fact::Ended(state) => self.terminal_state = Some(*state),
            Fact::RequestShape(id, shape) => {
                self.shapes.retain(|(known, _)| known != id);
                remember(&mut self.shapes, (*id, shape.clone()));
                self.shape.get_or_insert_with(|| shape.clone());
            }
            Fact::Request { id, shape } => remember(&mut self.requests, (*id, *shape)),
            Fact::Phase(phase) => self.phase = Some(phase.clone()),
            Fact::Forked | Fact::Spawned(_) | Fact::Totals(_) | Fact::NextResultFails => {}
        }
    }

    /// Moves on to the shape of `request`. Returns what changed, as a cache-miss reason.
    pub fn use_shape_of(&mut self, request: Digest) -> Option<&'static str> {
        let (_, shape_id) = self.requests.iter().find(|(id, _)| *id == request)?;
        let (_, shape) = self.shapes.iter().find(|(id, _)| id == shape_id)?;
        let before = self.shape.as_mut().filter(|before| *before != shape)?;
        let reason =
            if before.tools_hash == shape.tools_hash { "system_changed" } else { "tools_changed" };
        before.clone_from(shape);
        Some(reason)
    }
}

fn remember<T>(recent: &mut VecDeque<T>, value: T) {
    recent.truncate(REMEMBERED - 1);
    recent.push_front(value);
}
