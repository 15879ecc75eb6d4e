//! Turns responses into turns: each counted once, with its fullest usage.

use super::context::Measurement;
use super::item::{Exit, Source};
use super::model::Sizer;
use super::subagents::SideTurn;
use super::turn::Turn;
use super::{Change, Rules, Session};
use crate::model::event::{Response, Thread};
use crate::model::id::Digest;
use crate::model::units::{Tokens, Usd};

/// A response's lines lie within this many turns of each other. A later copy is a replay.
const AMENDABLE_TURNS: usize = 64;
/// A fork rewrites its parent's history in one burst, with less than this between responses.
const BURST_SECONDS: f64 = 1.0;

impl Session {
    pub(super) fn respond(
        &mut self,
        response: &Response,
        rules: &Rules,
        changes: &mut Vec<Change>,
    ) {
        let named;
        let response = if response.charge.model.is_empty() {
            let mut copy = response.clone();
            copy.charge.model.clone_from(&self.facts.model);
            named = copy;
            &named
        } else {
            response
        };
        let id = response.id.unwrap_or_else(|| self.id_by_position());
        if self.current.record.thread == Thread::Main {
            self.count_message();
        }
        self.current.response = Some(id);
        let is_measured = !response.charge.usage.total().is_zero() || !response.extras.is_empty();
        if !is_measured && response.charge.logged_cost.is_none_or(Usd::is_zero) {
            return;
        }
        let turn = Turn::new(id, response, &self.current.record, &mut self.models, &rules.prices);
        if !is_measured || response.is_remainder {
            return self.unmeasured.extend(self.responses.insert(id).then_some(turn));
        }
        match &self.current.record.thread {
            Thread::Main if self.responses.insert(id) => {
                self.begin_turn(turn, response, rules, changes)
            }
            Thread::Main => self.amend(turn, response.supersedes, rules, changes),
            thread @ (Thread::Agent(agent) | Thread::Echo(agent)) => {
                let is_echo = matches!(thread, Thread::Echo(_));
                self.subagents
                    .add(SideTurn { agent: agent.clone(), is_echo, turn }, response.supersedes);
            }
        }
    }

    fn id_by_position(&mut self) -> Digest {
        let record = &self.current.record;
        let session = Digest::of(self.facts.id.as_deref().unwrap_or_default());
        let file = match &record.thread {
            Thread::Main => session,
            Thread::Agent(agent) | Thread::Echo(agent) => session.and(agent),
        };
        let place = record
            .id
            .unwrap_or(file.and_number(record.line).and_number(self.responses.len() as u64));
        self.current.unnamed_responses += 1;
        place.and_number(self.current.unnamed_responses)
    }

    fn begin_turn(
        &mut self,
        mut turn: Turn,
        response: &Response,
        rules: &Rules,
        changes: &mut Vec<Change>,
    ) {
        let burst_end = self.inherited_until.take().map(|until| until.plus_seconds(BURST_SECONDS));
        if burst_end.is_some() && turn.time <= burst_end {
            self.inherited_until =
                turn.time.max(burst_end.map(|end| end.plus_seconds(-BURST_SECONDS)));
            self.inherited_items = self.context.next_serial();
            self.serial_at_last_turn = self.inherited_items;
            self.subagents.unnamed_spawns = 0;
            return;
        }
        turn.number = self.turns() + 1;
        let changed_shape = response.request.and_then(|request| self.facts.use_shape_of(request));
        turn.miss_reason = turn.miss_reason.or(changed_shape.map(Into::into));
        // Gemini bills its thoughts as output, and is not sent them again.
        if self.last_turn().is_some_and(|last| self.models[last.own.model].sizer == Sizer::Gemini) {
            self.context.mark(self.serial_at_last_turn, Exit::Cleared, |item| {
                item.source == Source::Thinking
            });
        }
        self.apply_new_root();
        self.notice_fall(&turn, rules, changes);

        let seen = if self.dialect.usage_follows_content {
            self.pending_before_output()
        } else {
            self.context.pending.len()
        };
        let final_output = self
            .last_turn()
            .filter(|last| !last.placeholder_output && !rules.method.policy().flat_sizes);
        let previous_output =
            final_output.map(|last| last.own.usage.output).filter(|output| !output.is_zero());
        let measurement = Measurement { seen, previous_output, ..self.measurement(&turn, rules) };
        self.context.fit(&measurement, changes);
        self.context.charge(turn.input_side());
        self.context.pending.iter_mut().for_each(|pending| pending.item.turn = turn.number);

        self.bill.add(&turn);
        self.count_in_epoch(&turn);
        if self.recent.len() == AMENDABLE_TURNS {
            self.recent.pop_front();
        }
        self.recent.push_back(turn);
        changes.push(Change::Turn { continues: !std::mem::take(&mut self.was_cut) });
    }

    /// Where a format logs usage after content: how many pending items precede this response.
    fn pending_before_output(&self) -> usize {
        let pending = &self.context.pending;
        let is_input = |source: Source| matches!(source, Source::Prompt | Source::Summary);
        let after_prompt = pending
            .iter()
            .rposition(|pending| is_input(pending.item.source))
            .map_or(0, |at| at + 1);
        let is_own = |at: &usize| {
            let item = &pending[*at].item;
            item.source.is_model_output() && item.serial >= self.serial_at_last_turn
        };
        (after_prompt..pending.len()).find(is_own).unwrap_or(pending.len())
    }

    pub(super) fn measurement(&self, turn: &Turn, rules: &Rules) -> Measurement {
        let policy = rules.method.policy();
        Measurement {
            tokens: turn.context,
            line: turn.line,
            turns_before: turn.number - 1,
            seen: 0,
            previous_output: None,
            startup: None,
            sizer: if policy.flat_sizes { Sizer::Flat } else { self.models[turn.own.model].sizer },
            stretch: policy.stretch,
        }
    }

    fn amend(&mut self, line: Turn, supersedes: bool, rules: &Rules, changes: &mut Vec<Change>) {
        let Some(turn) = self.recent.iter_mut().rev().find(|turn| turn.id == line.id) else {
            return;
        };
        let before = turn.clone();
        turn.merge(line, supersedes);
        if *turn == before {
            return;
        }
        let turn = turn.clone();
        self.bill.remove(&before);
        self.bill.add(&turn);
        let added = turn.dollars() - before.dollars();
        if let Some(epoch) = self.epochs.iter_mut().rfind(|epoch| epoch.turns_before < turn.number)
        {
            epoch.cost += added;
            epoch.peak = epoch.peak.max(turn.context);
        }
        self.context.charge(Usd::ZERO - before.input_side());
        if turn.number == self.turns() && turn.context != before.context {
            self.context.fit(&self.measurement(&turn, rules), changes);
        }
        self.context.charge(turn.input_side());
        changes.push(Change::Amended { turn: turn.number, added });
    }

    fn count_in_epoch(&mut self, turn: &Turn) {
        self.serial_at_last_turn = self.context.next_serial();
        for compaction in
            self.compactions.iter_mut().rev().take_while(|compaction| compaction.after.is_none())
        {
            compaction.after = Some(turn.context);
        }
        if let Some(epoch) = self.epochs.last_mut() {
            epoch.first_context = if epoch.turns == 0 { turn.context } else { epoch.first_context };
            epoch.turns += 1;
            epoch.cost += turn.dollars();
            epoch.peak = Tokens::max(epoch.peak, turn.context);
        }
    }
}
