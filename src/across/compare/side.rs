//! Selects the turns of one side, and sums them by session.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::logs::{ComparedLogs, Outline};
use crate::across::filter::SessionFilter;
use crate::across::spending::SpentSum;
use crate::across::spent_call::SpentCall;
use crate::model::collections::{Map, Name};
use crate::model::id::Digest;
use crate::model::time::{Period, Time};
use crate::model::units::Tokens;

/// Which turns of some logs make up a side.
pub struct Selection<'a> {
    pub label: String,
    pub logs: &'a ComparedLogs,
    pub period: Period,
    pub filter: &'a SessionFilter,
}

impl Selection<'_> {
    /// Whether the filter admits the session at `index`.
    pub(super) fn admits(&self, index: usize) -> bool {
        let session = &self.logs.spending.sessions[index];
        self.filter.admits(session.format, session.project.as_deref())
    }

    /// Whether the side has the turn with this id, as a turn of the session at `index`.
    pub(super) fn has_turn_of(&self, index: usize, turn: Digest) -> bool {
        self.turn_owner(turn.and_number(0)) == Some(index)
    }

    /// The index of the session for which the side counts `call`, if it has that as a turn.
    fn turn_owner(&self, call: Digest) -> Option<usize> {
        let (owner, call) = self.logs.spending.calls.get(call)?;
        (call.is_turn && self.admits(owner) && self.period.contains(call.time)).then_some(owner)
    }

    pub(super) fn turns_shared_with(&self, other: &Selection<'_>) -> u64 {
        let is_shared =
            |&call: &Digest| self.turn_owner(call).is_some() && other.turn_owner(call).is_some();
        self.logs.spending.calls.ids().filter(is_shared).count() as u64
    }
}

/// The sums of a side.
#[derive(Default)]
pub(super) struct Side<'a> {
    /// Those with a turn in the side.
    pub sessions: Vec<SessionPart>,
    pub total: SpentSum,
    pub first_turn: Option<Time>,
    pub last_turn: Option<Time>,
    pub unpriced_models: BTreeSet<&'a Name>,
    pub turns_by_agent: Map<&'a str, u64>,
    /// By the model's name as the log spells it.
    pub turns_by_model: Map<&'a str, u64>,
}

/// What a session did within a side.
#[derive(Default)]
pub(super) struct SessionPart {
    /// That of one of its logs, among the spending's sessions.
    pub index: usize,
    pub spent: SpentSum,
    pub priced_turns: u64,
    /// The turns whose output was counted before it had finished.
    pub unfinished_turns: u64,
    /// The sum of the turns' contexts.
    pub context: Tokens,
    /// What the host put in the first turn, if the side has that turn.
    pub opening: Option<Tokens>,
    pub compactions: u64,
}

impl<'a> Side<'a> {
    pub fn of(selection: &Selection<'a>) -> Self {
        let ComparedLogs { spending, outlines, .. } = selection.logs;
        let admitted: Vec<bool> = (0..outlines.len()).map(|log| selection.admits(log)).collect();
        let mut side = Self::default();
        let mut parts = IndexMap::<Digest, SessionPart>::new();
        for (index, call) in spending.calls.distinct() {
            if admitted[index] && selection.period.contains(call.time) {
                parts
                    .entry(outlines[index].id)
                    .or_insert(SessionPart { index, ..SessionPart::default() })
                    .add_call(call);
                side.add_call(call, spending.sessions[index].format);
            }
        }
        for (index, outline) in outlines.iter().enumerate() {
            if let Some(part) = parts.get_mut(&outline.id) {
                part.add_outline(outline, |turn| selection.has_turn_of(index, turn));
            }
        }
        for gap in &spending.gaps {
            if gap.may_be_in(selection.period) && gap.may_pass(selection.filter) {
                side.total.add_gap();
            }
        }
        side.sessions = parts.into_values().filter(|part| part.spent.tally.turns > 0).collect();
        side
    }

    fn add_call(&mut self, call: &'a SpentCall, agent: &'a str) {
        self.total.add(call);
        if call.cost.is_none() {
            self.unpriced_models.insert(&call.model);
        }
        if !call.is_turn {
            return;
        }
        *self.turns_by_agent.entry(agent).or_default() += 1;
        *self.turns_by_model.entry(&call.model).or_default() += 1;
        self.first_turn = self.first_turn.into_iter().chain(call.time).min();
        self.last_turn = self.last_turn.max(call.time);
    }
}

impl SessionPart {
    fn add_call(&mut self, call: &SpentCall) {
        self.spent.add(call);
        if !call.is_turn {
            return;
        }
        self.context += call.context;
        if call.cost.is_some() {
            self.priced_turns += 1;
        }
        if call.has_unfinished_output {
            self.unfinished_turns += 1;
        }
    }

    fn add_outline(&mut self, outline: &Outline, has_turn: impl Fn(Digest) -> bool) {
        let first_turn = outline.hosted.as_ref().and_then(|hosted| hosted.recording.turns.first());
        if first_turn.is_some_and(|turn| has_turn(turn.id)) {
            self.opening = Some(outline.opening);
        }
        for &turn in &outline.compacted_turns {
            if has_turn(turn) {
                self.compactions += 1;
            }
        }
    }
}
