//! Running totals by model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::models::ModelIndex;
use super::turn::{BilledCall, Turn};
use crate::model::usage::Tally;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bill {
    pub by_model: BTreeMap<ModelIndex, Tally>,
    /// Turns whose output count was written before they had finished.
    pub placeholder_turns: u64,
}

impl Bill {
    pub fn add(&mut self, turn: &Turn) {
        self.tally_of(turn.own.model).turns += 1;
        if turn.placeholder_output {
            self.placeholder_turns += 1;
        }
        for call in turn.calls() {
            self.add_call(call);
        }
    }

    /// Bills a call without counting a turn.
    pub fn add_call(&mut self, call: &BilledCall) {
        *self.tally_of(call.model) += call.tally();
    }

    /// Undoes [`Self::add`].
    pub fn remove(&mut self, turn: &Turn) {
        self.tally_of(turn.own.model).turns -= 1;
        if turn.placeholder_output {
            self.placeholder_turns -= 1;
        }
        for call in turn.calls() {
            *self.tally_of(call.model) -= call.tally();
        }
    }

    pub fn total(&self) -> Tally {
        let mut total = Tally::default();
        for tally in self.by_model.values() {
            total += *tally;
        }
        total
    }

    fn tally_of(&mut self, model: ModelIndex) -> &mut Tally {
        self.by_model.entry(model).or_default()
    }
}
