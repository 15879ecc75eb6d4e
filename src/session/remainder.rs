//! Reconciles the log's turns with the host's own totals.

use super::bill::Bill;
use super::models::ModelIndex;
use super::settings::FoldSettings;
use super::state::Session;
use super::turn::{BilledCall, Turn};
use crate::model::event::ModelTotal;
use crate::model::id::{Digest, ResponseId};
use crate::model::response::Charge;
use crate::model::units::Tokens;
use crate::pricing::model_id;

impl Session {
    /// For each model, keeps `the host's total − the turns so far` as a remainder, which is billed
    /// and is not a turn.
    pub(super) fn reconcile(&mut self, totals: &[ModelTotal], settings: &FoldSettings) {
        let mut logged = self.bill.clone();
        for turn in self.subagent_turns() {
            logged.add(turn);
        }
        let reported: Tokens = totals.iter().map(|total| total.charge.usage.prompt()).sum();
        // Totals that leave out some of the log are those of one run of several.
        if totals.is_empty() || reported < logged.total().usage.prompt() {
            return;
        }
        self.remainder.clear();
        for total in totals {
            if self.is_of_last_turn(total, &logged) {
                self.facts.set_window(total.window);
            }
            let rest = self.subtract_logged(total, &mut logged);
            let has_cost = rest.logged_cost.is_some_and(|cost| !cost.is_zero());
            if rest.usage.total().is_zero() && !has_cost {
                continue;
            }
            let model = self.models.index_of(&rest.model, &settings.prices);
            self.remainder.push(Turn {
                id: ResponseId(Digest::of(self.facts.id_or_empty()).and(&total.charge.model)),
                line: self.current.record.line,
                time: self.facts.ended,
                own: BilledCall::new(&rest, Tokens::ZERO, self.facts.ended, model, &self.models),
                ..Turn::default()
            });
        }
        if !self.dialect.has_partial_totals {
            self.reconciled_at = Some(self.turns());
        }
    }

    fn is_for(&self, total: &ModelTotal, model: ModelIndex) -> bool {
        model_id::canonical(&self.models[model].name) == model_id::canonical(&total.charge.model)
    }

    /// Whether `total` is for the last turn's model, and no earlier total has taken that model.
    fn is_of_last_turn(&self, total: &ModelTotal, logged: &Bill) -> bool {
        let Some(last) = self.last_turn() else { return false };
        logged.by_model.contains_key(&last.own.model) && self.is_for(total, last.own.model)
    }

    /// What `total` holds beyond its model's turns, which this takes out of `logged`. The host and
    /// the log may spell a model differently, and the log's spelling is kept.
    fn subtract_logged(&self, total: &ModelTotal, logged: &mut Bill) -> Charge {
        let mut rest = total.charge.clone();
        for (model, tally) in logged.by_model.extract_if(.., |model, _| self.is_for(total, *model))
        {
            rest.model.clone_from(&self.models[model].name);
            rest.usage -= tally.usage;
            rest.logged_cost = rest.logged_cost.map(|cost| cost - tally.cost.total());
        }
        rest
    }
}
