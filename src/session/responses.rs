//! Turns responses into turns: each counted once, with its fullest usage.

use super::change::Change;
use super::fitting::fit;
use super::settings::FoldSettings;
use super::state::Session;
use super::turn::{BilledCall, Turn};
use crate::model::id::{Digest, RequestId, ResponseId};
use crate::model::response::{Charge, IdKind, Modifiers, Response};
use crate::model::usage::Usage;
use crate::pricing::table::Prices;
use crate::report::cache::MissCause;

/// A response's lines lie within this many turns of each other. A later copy is a replay.
const AMENDABLE_TURNS: usize = 64;

impl Session {
    pub(super) fn add_response(
        &mut self,
        response: &Response,
        settings: &FoldSettings,
        changes: &mut Vec<Change>,
    ) {
        let Some((id, mut response)) = self.identify(response) else { return };
        if response.is_remainder {
            self.add_side_call(id, &response, settings);
            return;
        }
        let on_main = self.record().thread.is_main();
        if on_main {
            self.count_message();
            if response.replaces_side_call && !self.responses.contains(&id) {
                let usage = self.take_over_side_call(response.charge.usage);
                response.to_mut().charge.usage = usage;
            }
        }
        self.order.note_usage(id, &self.responses, changes);
        let usage = &response.charge.usage;
        let has_prompt = !response.context.unwrap_or(usage.prompt()).is_zero();
        if !has_prompt && has_logged_cost(&response) {
            self.add_side_call(id, &response, settings);
        } else if !has_prompt {
            self.add_uncounted(id, &response, settings);
        } else {
            self.uncounted.note_counts(id);
            let turn = self.price(id, &response, &settings.prices);
            if on_main {
                self.add_main_turn(turn, &response, settings, changes);
            } else {
                self.subagents.add(turn, response.supersedes);
            }
        }
    }

    /// Bills a call that measures no context of this session's.
    fn add_side_call(&mut self, id: ResponseId, response: &Response, settings: &FoldSettings) {
        if response.charge.usage.total().is_zero() && !has_logged_cost(response) {
            return;
        }
        let is_new = self.responses.insert(id);
        if is_new {
            self.uncounted.note_counts(id);
            let call = self.price(id, response, &settings.prices);
            self.unmeasured.push(call);
        }
        if response.renews_cache {
            self.cache_renewed = self.cache_renewed.max(self.record().time);
        }
    }

    /// Removes the side call that is another record of a response with `usage`, and gives the
    /// fuller of the two usages. They differ only if one record is damaged.
    fn take_over_side_call(&mut self, usage: Usage) -> Usage {
        let last_turn_line = self.last_turn().map_or(0, |turn| turn.line);
        let is_damaged_twin =
            |call: &Turn| call.line > last_turn_line && differs_by_a_count(call.usage(), usage);
        let same = self.unmeasured.iter().rposition(|call| call.usage() == usage);
        let Some(index) = same.or_else(|| self.unmeasured.iter().rposition(is_damaged_twin)) else {
            return usage;
        };
        let twin = self.unmeasured.remove(index).usage();
        std::cmp::max_by_key(twin, usage, |usage| (usage.total(), usage.cache_read))
    }

    /// Notes a line that lacks the size of its prompt, unless another line has given that.
    fn add_uncounted(&mut self, id: ResponseId, response: &Response, settings: &FoldSettings) {
        let was_billed = response.needs_counts || !response.charge.usage.output.is_zero();
        if was_billed && !self.responses.contains(&id) && !self.subagents.has_turn(id) {
            let line = self.price(id, response, &settings.prices);
            self.uncounted.add(line, response.supersedes);
        }
    }

    fn add_main_turn(
        &mut self,
        turn: Turn,
        response: &Response,
        settings: &FoldSettings,
        changes: &mut Vec<Change>,
    ) {
        let is_new = self.responses.insert(turn.id);
        if !is_new {
            self.amend_turn(turn, response.supersedes, settings, changes);
            return;
        }
        let is_inherited = self.inheritance.add_response(turn.time);
        if is_inherited {
            self.skip_inherited();
        } else {
            self.begin_turn(turn, response.request, settings, changes);
        }
    }

    /// One line of a response, as a turn that has no number yet.
    fn price(&mut self, id: ResponseId, response: &Response, prices: &Prices) -> Turn {
        let mut modifiers = response.charge.modifiers;
        if modifiers == Modifiers::default() {
            modifiers = self.facts.service_tier;
        }
        let charge = &Charge { modifiers, ..response.charge.clone() };
        let context = response.context.unwrap_or(charge.usage.prompt());
        let name = if charge.model.is_empty() { &self.facts.model } else { &charge.model };
        let model = self.models.index_of(name, prices);
        let time = self.record().time;
        let own = BilledCall::new(charge, context, time, model, &self.models);
        let mut extras = Vec::new();
        for extra in &response.extras {
            let model = self.models.index_of(&extra.model, prices);
            extras.push(BilledCall::new(extra, extra.usage.prompt(), time, model, &self.models));
        }
        let record = self.record();
        Turn {
            id,
            salted_id: salted_id(response).map(|id| id.and_number(context.0)),
            thread: record.thread.clone(),
            is_copy: record.is_copy,
            number: 0,
            line: record.line,
            time: record.time,
            own,
            extras,
            modifiers: charge.modifiers,
            context,
            placeholder_output: response.placeholder_output,
            is_last: response.is_last,
            miss_cause: response.miss_reason.as_deref().map(MissCause::from),
        }
    }

    /// The parent paid for an inherited turn, and for the compactions and subagents before it.
    /// Its items stay pending.
    fn skip_inherited(&mut self) {
        self.unlogged_compactions = 0;
        self.running_totals.gaps = 0;
        self.first_own_item = self.context.next_serial();
        self.places.first_since_last_turn = self.first_own_item;
        self.subagents.unnamed_spawns = 0;
    }

    fn begin_turn(
        &mut self,
        mut turn: Turn,
        request: Option<RequestId>,
        settings: &FoldSettings,
        changes: &mut Vec<Change>,
    ) {
        turn.number = self.turns() + 1;
        if let Some(request) = request {
            let changed_shape = self.facts.use_shape_of(request);
            turn.miss_cause = turn.miss_cause.or(changed_shape);
        }
        self.remove_before_turn(&turn, settings, changes);

        let measurement = self.measurement_of_new(&turn, settings);
        fit(&mut self.context, &measurement, changes);
        self.context.charge(turn.input_side());
        // What is still pending is this turn's own output, and what followed it.
        for pending in &mut self.context.pending {
            pending.item.turn = turn.number;
        }
        self.places.first_since_last_turn = self.context.next_serial();

        self.bill.add(&turn);
        self.add_to_epoch(&turn);
        if self.recent.len() == AMENDABLE_TURNS {
            self.recent.pop_front();
        }
        self.recent.push_back(turn);
        changes.push(Change::Turn { keeps_prefix: !self.has_removed });
        self.has_removed = false;
    }

    fn add_to_epoch(&mut self, turn: &Turn) {
        for compaction in self.compactions.iter_mut().rev() {
            if compaction.after.is_some() {
                break;
            }
            compaction.after = Some(turn.context);
        }
        if let Some(epoch) = self.epochs.last_mut() {
            epoch.add(turn);
        }
    }

    /// Merges a further line into its turn, and corrects all that was counted from the turn.
    fn amend_turn(
        &mut self,
        update: Turn,
        supersedes: bool,
        settings: &FoldSettings,
        changes: &mut Vec<Change>,
    ) {
        let Some(known) = self.recent.iter_mut().rfind(|turn| turn.id == update.id) else { return };
        let before = known.clone();
        known.merge(update, supersedes);
        if *known == before {
            return;
        }
        let turn = known.clone();
        self.bill.remove(&before);
        self.bill.add(&turn);
        let added = turn.dollars() - before.dollars();
        if let Some(epoch) = self.epochs.iter_mut().rfind(|epoch| epoch.turns_before < turn.number)
        {
            epoch.cost += added;
            epoch.peak = epoch.peak.max(turn.context);
        }

        // The refund must come before the fitting, which changes the size that it was shared over.
        self.context.refund(before.input_side());
        if turn.number == self.turns() && turn.context != before.context {
            let measurement = self.measurement(&turn, settings);
            fit(&mut self.context, &measurement, changes);
        }
        self.context.charge(turn.input_side());
        changes.push(Change::Amended { turn: turn.number, added });
    }
}

/// Whether the loss or change of one count can have made one usage of the other.
fn differs_by_a_count(a: Usage, b: Usage) -> bool {
    let lacks_prompt = a.prompt().is_zero() || b.prompt().is_zero();
    lacks_prompt || a.prompt() == b.prompt() || a.output == b.output
}

fn has_logged_cost(response: &Response) -> bool {
    response.charge.logged_cost.is_some_and(|cost| !cost.is_zero())
}

fn salted_id(response: &Response) -> Option<Digest> {
    let IdKind::Reusable { salt } = response.id_kind else { return None };
    Some(response.id?.0.and_digest(salt?))
}
