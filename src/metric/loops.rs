//! An agent that keeps doing the same thing and getting the same answer.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Step;
use crate::model::event::{COMMAND, ContentKind, ToolAction, ToolResult};
use crate::model::id::Digest;
use crate::model::overlap::{self, Wording};
use crate::model::units::{Name, Set, Usd};
use crate::session::item::OpenCall;
use crate::session::{Change, Session};

const REPEATS: usize = 3;
const WITHIN_TURNS: u64 = 10;
/// A loop is in progress until this many turns have gone by without a repeat.
const OVER_AFTER_TURNS: u64 = 3;
/// Bounds the work for a turn with thousands of calls.
const MOST_SIGHTINGS: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Loop {
    /// The first of the repeated calls, and the last.
    pub line: u64,
    pub last_line: u64,
    /// The turn of the first, and of the last.
    pub turn: u64,
    pub last_turn: u64,
    pub kind: LoopKind,
    /// Null for a loop in the model's own text.
    pub tool: Option<Name>,
    pub target: String,
    /// The turns in which it happened.
    pub repeats: u64,
    /// The cost of those turns.
    pub cost_usd: Option<Usd>,
    pub in_progress: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::enum_variant_names, reason = "these are the names in JSON")]
pub enum LoopKind {
    SameError,
    SameResult,
    SameText,
}

#[derive(Debug, Serialize, Deserialize)]
struct Sighting {
    key: Digest,
    kind: LoopKind,
    turn: u64,
    line: u64,
    call: Digest,
    /// The loop that it is part of, once there is one.
    found: Option<usize>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Loops {
    recent: VecDeque<Sighting>,
    found: Vec<Loop>,
    /// Loops and their turns whose cost is not final yet.
    unpaid: Vec<(usize, u64)>,
    last_reply: Option<Reply>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Reply {
    wording: Wording,
    /// The same for each of a run of similar replies.
    key: Digest,
    turn: u64,
    line: u64,
}

impl Loops {
    pub fn observe(&mut self, step: &Step<'_>) {
        match (step.change, step.piece.map(|piece| &piece.kind)) {
            (Change::Added { .. }, Some(ContentKind::Prompt { .. })) => self.recent.clear(),
            (Change::Added { .. }, Some(ContentKind::Notice(kind))) if kind == COMMAND => {
                self.recent.clear()
            }
            (Change::Added { call }, Some(ContentKind::ToolResult(outcome))) => {
                self.add_result(call.as_ref(), outcome, step.session)
            }
            (Change::Added { .. }, Some(ContentKind::Reply(Some(wording)))) => {
                self.add_reply(wording, step.session)
            }
            (Change::Turn { .. }, _) => {
                for (index, turn) in
                    self.unpaid.extract_if(.., |(_, turn)| *turn < step.session.turns())
                {
                    pay(&mut self.found[index], turn, step.session);
                }
            }
            _ => {}
        }
    }

    fn add_result(&mut self, call: Option<&OpenCall>, outcome: &ToolResult, session: &Session) {
        let Some(tool) = call.map(|call| &call.tool).or(outcome.tool.as_ref()) else { return };
        let action = call.map_or(ToolAction::Other, |call| call.usage.action);
        let identity = call.map_or(Digest::default(), |call| call.input_hash).and(tool);
        if !outcome.failed {
            let is_edit = matches!(action, ToolAction::Edit | ToolAction::Write);
            let changes_files = call.is_some_and(|call| call.changes_files);
            let is_outdated = |seen: &Sighting| is_edit || changes_files && seen.call != identity;
            self.recent.retain(|seen| !(seen.kind == LoopKind::SameResult && is_outdated(seen)));
            // The call that kept failing now works, which ends its loop.
            let is_mended =
                |seen: &&Sighting| seen.kind == LoopKind::SameError && seen.call == identity;
            if let Some(ended) = self.recent.iter().filter(is_mended).find_map(|seen| seen.found) {
                self.recent.retain(|seen| seen.found != Some(ended));
            }
        }
        let (kind, key) = match (outcome.error_hash, outcome.hash) {
            (Some(error), _) => (LoopKind::SameError, error.and(tool)),
            (None, Some(result)) if action != ToolAction::Poll && call.is_some() => {
                (LoopKind::SameResult, identity.and_number(result.0))
            }
            _ => return,
        };
        let turn = call.map_or(session.turns(), |call| {
            call.turn + u64::from(session.dialect.usage_follows_content)
        });
        let line = call.map_or(session.record().line, |call| call.line);
        let sighting = Sighting { key, kind, turn, line, call: identity, found: None };
        self.sight(sighting, Some(tool), call.map_or("", |call| &call.target));
    }

    fn add_reply(&mut self, wording: &Wording, session: &Session) {
        let (turn, line) = (session.turns(), session.record().line);
        let similar = self
            .last_reply
            .take()
            .filter(|last| overlap::round(last.wording.jaccard(wording), 3) > overlap::THRESHOLD);
        let key = similar.as_ref().map_or(Digest(turn), |last| last.key);
        for (turn, line) in
            similar.into_iter().flat_map(|last| [(last.turn, last.line), (turn, line)])
        {
            self.sight(
                Sighting { key, kind: LoopKind::SameText, turn, line, call: key, found: None },
                None,
                "",
            );
        }
        self.last_reply = Some(Reply { wording: wording.clone(), key, turn, line });
    }

    fn sight(&mut self, sighting: Sighting, tool: Option<&Name>, target: &str) {
        let (key, kind, turn, line) = (sighting.key, sighting.kind, sighting.turn, sighting.line);
        self.recent.retain(|seen| seen.turn + WITHIN_TURNS > turn);
        if self.recent.iter().any(|seen| seen.key == key && seen.turn == turn) {
            return;
        }
        if self.recent.len() == MOST_SIGHTINGS {
            self.recent.pop_front();
        }
        self.recent.push_back(sighting);
        let mut same: Vec<_> = self.recent.iter_mut().filter(|seen| seen.key == key).collect();
        let index = match same[0].found {
            Some(index) => index,
            None if same.len() >= if kind == LoopKind::SameText { 2 } else { REPEATS } => {
                let (tool, target) = (tool.cloned(), target.to_owned());
                self.found.push(Loop {
                    line: same[0].line,
                    last_line: line,
                    turn: same[0].turn,
                    last_turn: turn,
                    kind,
                    tool,
                    target,
                    repeats: 0,
                    cost_usd: None,
                    in_progress: false,
                });
                self.found.len() - 1
            }
            None => return,
        };
        for seen in same.iter_mut().filter(|seen| seen.found.is_none()) {
            seen.found = Some(index);
            self.found[index].repeats += 1;
            (self.found[index].last_line, self.found[index].last_turn) = (line, turn);
            self.unpaid.push((index, seen.turn));
        }
    }

    pub fn report(&self, session: &Session) -> Vec<Loop> {
        let mut loops = self.found.clone();
        self.unpaid.iter().for_each(|(index, turn)| pay(&mut loops[*index], *turn, session));
        let live = self.recent.iter().filter(|seen| seen.turn + OVER_AFTER_TURNS > session.turns());
        for index in live.filter_map(|seen| seen.found) {
            loops[index].in_progress = session.facts.terminal_state.is_none();
        }
        // A loop in the tools that goes with one in the text is the same loop, and says more.
        let turns = |found: &Loop| found.turn..=found.last_turn;
        let in_tool_loop: Set<u64> =
            loops.iter().filter(|found| found.kind != LoopKind::SameText).flat_map(turns).collect();
        loops.retain(|found| {
            found.kind != LoopKind::SameText
                || !turns(found).any(|turn| in_tool_loop.contains(&turn))
        });
        loops
    }
}

fn pay(found: &mut Loop, turn: u64, session: &Session) {
    if let Some(turn) = session.recent_turn(turn).filter(|turn| turn.own.cost.is_some()) {
        *found.cost_usd.get_or_insert_default() += turn.dollars();
    }
}
