//! Squares the log's turns with the host's own totals.

use super::bill::Tally;
use super::turn::{Billed, Turn};
use super::{Rules, Session};
use crate::model::event::Charge;
use crate::model::id::Digest;
use crate::model::units::{Tokens, Usd};
use crate::pricing::model_id;

impl Session {
    /// Keeps what `totals` hold beyond the turns so far as a remainder, which is not a turn.
    pub(super) fn reconcile(&mut self, totals: &[(Charge, Option<Tokens>)], rules: &Rules) {
        let mut bill = self.bill.clone();
        self.side_turns().iter().for_each(|side| bill.add(&side.turn));
        let reported: Tokens = totals.iter().map(|(charge, _)| charge.usage.prompt()).sum();
        // Totals that leave out some of the log are those of one run of several.
        if totals.is_empty() || reported < bill.total().usage.prompt() {
            return;
        }
        self.remainder.clear();
        for (total, window) in totals {
            let plain = model_id::canonical(&total.model);
            let mut logged = (total.model.clone(), Tally::default());
            for (model, tally) in bill
                .by_model
                .extract_if(.., |model, _| model_id::canonical(&self.models[*model].name) == plain)
            {
                logged.0.clone_from(&self.models[model].name);
                logged.1 += tally;
                if self.last_turn().is_some_and(|turn| turn.own.model == model) {
                    self.facts.window = window.filter(|window| !window.is_zero());
                }
            }
            let (model, logged) = logged;
            let mut rest = Charge {
                model,
                logged_cost: total.logged_cost.map(|cost| cost - logged.cost.total()),
                ..total.clone()
            };
            rest.usage -= logged.usage;
            if !rest.usage.total().is_zero()
                || rest.logged_cost.is_some_and(|cost| cost != Usd::ZERO)
            {
                let id = Digest::of(self.facts.id.as_deref().unwrap_or_default()).and(&total.model);
                let own = Billed::price(&rest, Tokens::ZERO, &mut self.models, &rules.prices);
                self.remainder.push(Turn {
                    id,
                    line: self.current.record.line,
                    time: self.facts.ended,
                    own,
                    ..Turn::default()
                });
            }
        }
        self.reconciled_at = Some(self.turns());
    }
}
