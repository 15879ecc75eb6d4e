//! An agent that keeps doing the same thing and getting the same answer.
//!
//! A loop is one of these, within ten turns and with no word from the user between:
//!
//! - one tool gives the same error, apart from its digits, in three turns;
//! - one call gives the same result in three turns, and no file was changed between;
//! - two replies in a row have much the same wording.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::step::FoldStep;
use crate::model::collections::{Name, Set};
use crate::model::content::{ContentKind, ToolAction, ToolResult, is_command};
use crate::model::id::{Digest, ToolCallId};
use crate::model::overlap::{self, Wording};
use crate::model::source::ItemSource;
use crate::model::units::{Usd, sum_of_known};
use crate::report::loops::{Loop, LoopKind};
use crate::session::change::Change;
use crate::session::item::{Item, OpenCall};
use crate::session::state::Session;

const REPEATS_OF_RESULT: usize = 3;
const REPEATS_OF_TEXT: usize = 2;
const WITHIN_TURNS: u64 = 10;
/// A loop is in progress until this many turns have gone by without a repeat.
const OVER_AFTER_TURNS: u64 = 3;
/// Bounds the work for a turn with thousands of calls.
const MOST_OCCURRENCES: usize = 256;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Loops {
    /// Oldest first.
    recent: VecDeque<Occurrence>,
    loops: Vec<Loop>,
    /// Loops' turns that are not charged yet, since a later line may still amend their usage.
    uncharged: Vec<LoopTurn>,
    last_reply: Option<LastReply>,
}

/// A result or reply that may turn out to be repeated.
#[derive(Debug, Serialize, Deserialize)]
struct Occurrence {
    /// The same for occurrences that repeat each other.
    key: Digest,
    kind: LoopKind,
    turn: u64,
    line: u64,
    /// A hash of the tool and its input.
    call: Digest,
    /// The index of the loop that this is a part of, once there is one.
    loop_index: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
struct LoopTurn {
    loop_index: usize,
    turn: u64,
}

#[derive(Debug, Serialize, Deserialize)]
struct LastReply {
    wording: Wording,
    /// The same for each of a run of similar replies.
    key: Digest,
    turn: u64,
    line: u64,
}

/// An error that a host has told of, and may not have logged yet.
pub struct UnloggedError<'a> {
    pub tool: &'a str,
    pub call: Option<ToolCallId>,
    pub hash: Digest,
}

/// One error that has come often enough for a loop.
pub struct RepeatedError {
    pub tool: Name,
    pub first_line: u64,
    pub times: u64,
    /// Of the turns that have been logged.
    pub cost: Option<Usd>,
}

impl Loops {
    /// The loop of errors that `unlogged` begins, or else the latest that is in progress.
    pub fn repeated_error(
        &self,
        unlogged: Option<&UnloggedError<'_>>,
        session: &Session,
    ) -> Option<RepeatedError> {
        if let Some(begun) = unlogged.and_then(|error| self.begun_by(error, session)) {
            return Some(begun);
        }
        let is_error_loop = |found: &Loop| found.in_progress && found.kind == LoopKind::SameError;
        let found = self.report(session).into_iter().rfind(is_error_loop)?;
        Some(RepeatedError {
            tool: found.tool?,
            first_line: found.line,
            times: found.repeats,
            cost: found.cost_usd,
        })
    }

    fn begun_by(&self, error: &UnloggedError<'_>, session: &Session) -> Option<RepeatedError> {
        let mut turn = session.turns() + 1;
        let is_of_call = |item: &&Item| error.call.is_some() && item.tool_call() == error.call;
        if let Some(logged) = session.context.all().rev().take(MOST_OCCURRENCES).find(is_of_call) {
            if logged.source != ItemSource::ToolCall {
                return None;
            }
            turn = session.turns();
        }
        let key = error.hash.and(error.tool);
        let is_earlier = |seen: &&Occurrence| {
            seen.key == key && seen.turn < turn && seen.turn + WITHIN_TURNS > turn
        };
        let earlier: Vec<&Occurrence> = self.recent.iter().filter(is_earlier).collect();
        if earlier.len() + 1 < REPEATS_OF_RESULT {
            return None;
        }
        let known = earlier[0].loop_index.map(|index| &self.loops[index]);
        let turns = earlier.iter().map(|seen| seen.turn).chain([turn]);
        let priced =
            turns.filter_map(|turn| session.recent_turn(turn)).filter(|turn| turn.is_priced());
        Some(RepeatedError {
            tool: error.tool.into(),
            first_line: known.map_or(earlier[0].line, |found| found.line),
            times: earlier.len() as u64 + 1,
            cost: sum_of_known(priced.map(|turn| Some(turn.dollars()))),
        })
    }

    pub(super) fn observe(&mut self, step: &FoldStep<'_>) {
        let session = step.session;
        match (step.change, step.content) {
            (Change::Added { answered, .. }, Some(kind)) => match kind {
                ContentKind::Prompt { .. } => self.recent.clear(),
                ContentKind::Notice(kind) if is_command(kind) => self.recent.clear(),
                ContentKind::ToolResult(result) => {
                    self.add_result(answered.as_ref(), result, session);
                }
                ContentKind::Reply(Some(wording)) => self.add_reply(wording, session),
                _ => {}
            },
            (Change::Turn { .. }, _) => {
                let turns = session.turns();
                for settled in self.uncharged.extract_if(.., |repeat| repeat.turn < turns) {
                    charge(&mut self.loops[settled.loop_index], settled.turn, session);
                }
            }
            _ => {}
        }
    }

    fn add_result(&mut self, call: Option<&OpenCall>, result: &ToolResult, session: &Session) {
        let Some(tool) = call.map(|call| &call.tool).or(result.tool.as_ref()) else { return };
        let call_hash = call.map_or(Digest::default(), |call| call.input_hash).and(tool);
        if !result.failed {
            if let Some(call) = call {
                self.forget_outdated_results(call, call_hash);
            }
            self.end_error_loop(call_hash);
        }
        let can_repeat = call.is_some_and(|call| call.tool_use.action != ToolAction::Poll);
        let (kind, key) = match (result.error_hash, result.hash) {
            (Some(error), _) => (LoopKind::SameError, error.and(tool)),
            (None, Some(text)) if can_repeat => (LoopKind::SameResult, call_hash.and_digest(text)),
            _ => return,
        };
        let turn = call.map_or(session.turns(), |call| call.turn);
        let line = call.map_or(session.record().line, |call| call.line);
        let target = call.map_or("", |call| &call.target);
        self.add(
            Occurrence { key, kind, turn, line, call: call_hash, loop_index: None },
            Some(tool),
            target,
        );
    }

    /// After a file has changed, asking the same again is no repeat. A command that changes files
    /// can still repeat itself.
    fn forget_outdated_results(&mut self, call: &OpenCall, call_hash: Digest) {
        if matches!(call.tool_use.action, ToolAction::Edit | ToolAction::Write) {
            self.recent.retain(|seen| seen.kind != LoopKind::SameResult);
        } else if call.changes_files {
            self.recent.retain(|seen| seen.kind != LoopKind::SameResult || seen.call == call_hash);
        }
    }

    /// A call that kept failing has worked, which ends its loop.
    fn end_error_loop(&mut self, call_hash: Digest) {
        let is_of_call =
            |seen: &&Occurrence| seen.kind == LoopKind::SameError && seen.call == call_hash;
        if let Some(ended) = self.recent.iter().filter(is_of_call).find_map(|seen| seen.loop_index)
        {
            self.recent.retain(|seen| seen.loop_index != Some(ended));
        }
    }

    fn add_reply(&mut self, wording: &Wording, session: &Session) {
        let turn = session.turns();
        let line = session.record().line;
        let mut reply = LastReply { wording: wording.clone(), key: Digest(turn), turn, line };
        if let Some(last) = self.last_reply.take()
            && overlap::round(last.wording.jaccard(wording), 3) > overlap::THRESHOLD
        {
            reply.key = last.key;
            self.add(last.occurrence(), None, "");
            self.add(reply.occurrence(), None, "");
        }
        self.last_reply = Some(reply);
    }

    /// Notes `new`, once for each turn, and starts or extends its loop if it has repeated enough.
    fn add(&mut self, new: Occurrence, tool: Option<&Name>, target: &str) {
        let Occurrence { key, turn, line, .. } = new;
        self.recent.retain(|seen| seen.turn + WITHIN_TURNS > turn);
        if self.recent.iter().any(|seen| seen.key == key && seen.turn == turn) {
            return;
        }
        if self.recent.len() == MOST_OCCURRENCES {
            self.recent.pop_front();
        }
        self.recent.push_back(new);

        let Some(index) = self.loop_of(key, tool, target) else { return };
        for seen in &mut self.recent {
            if seen.key == key && seen.loop_index.is_none() {
                seen.loop_index = Some(index);
                self.uncharged.push(LoopTurn { loop_index: index, turn: seen.turn });
                let found = &mut self.loops[index];
                found.repeats += 1;
                found.last_line = line;
                found.last_turn = turn;
            }
        }
    }

    /// The index of the loop of the occurrences with `key`. Starts one if there are enough of them.
    fn loop_of(&mut self, key: Digest, tool: Option<&Name>, target: &str) -> Option<usize> {
        let first = self.recent.iter().find(|seen| seen.key == key)?;
        if first.loop_index.is_some() {
            return first.loop_index;
        }
        let needed =
            if first.kind == LoopKind::SameText { REPEATS_OF_TEXT } else { REPEATS_OF_RESULT };
        if self.recent.iter().filter(|seen| seen.key == key).count() < needed {
            return None;
        }
        self.loops.push(Loop {
            line: first.line,
            last_line: first.line,
            turn: first.turn,
            last_turn: first.turn,
            kind: first.kind,
            tool: tool.cloned(),
            target: target.to_owned(),
            repeats: 0,
            cost_usd: None,
            in_progress: false,
        });
        Some(self.loops.len() - 1)
    }

    pub fn report(&self, session: &Session) -> Vec<Loop> {
        let mut loops = self.loops.clone();
        for repeat in &self.uncharged {
            charge(&mut loops[repeat.loop_index], repeat.turn, session);
        }
        for seen in &self.recent {
            if let Some(index) = seen.loop_index
                && seen.turn + OVER_AFTER_TURNS > session.turns()
            {
                loops[index].in_progress = session.facts.terminal_state.is_none();
            }
        }
        // A loop in the tools that goes with one in the text is the same loop, and says more.
        let mut in_tool_loop = Set::default();
        for found in loops.iter().filter(|found| found.kind != LoopKind::SameText) {
            in_tool_loop.extend(found.turn..=found.last_turn);
        }
        loops.retain(|found| {
            let mut turns = found.turn..=found.last_turn;
            found.kind != LoopKind::SameText || !turns.any(|turn| in_tool_loop.contains(&turn))
        });
        loops
    }
}

impl LastReply {
    fn occurrence(&self) -> Occurrence {
        let Self { key, turn, line, .. } = *self;
        Occurrence { key, kind: LoopKind::SameText, turn, line, call: key, loop_index: None }
    }
}

/// Adds the cost of `turn` to its loop.
fn charge(found: &mut Loop, turn: u64, session: &Session) {
    if let Some(turn) = session.recent_turn(turn)
        && turn.is_priced()
    {
        *found.cost_usd.get_or_insert_default() += turn.dollars();
    }
}

/// Such as `Bash gave the same error 3 times`.
pub fn what_repeated(found: &Loop) -> String {
    let what = match found.kind {
        LoopKind::SameError => "gave the same error",
        LoopKind::SameResult => "gave the same result",
        LoopKind::SameText => "wrote much the same",
    };
    format!("{} {what} {} times", found.tool.as_deref().unwrap_or("the model"), found.repeats)
}
