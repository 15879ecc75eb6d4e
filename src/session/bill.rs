//! Running totals by model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::model::ModelIndex;
use super::turn::{Billed, Turn};
use crate::model::units::Usd;
use crate::model::usage::{Cost, Usage};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub turns: u64,
    pub usage: Usage,
    pub cost: Cost,
    pub priced_calls: u64,
    pub unpriced_calls: u64,
}

impl Tally {
    pub fn add_call(&mut self, call: &Billed) {
        self.usage += call.usage;
        self.cost += call.cost.unwrap_or_default();
        *self.calls_like(call) += 1;
    }

    fn remove_call(&mut self, call: &Billed) {
        self.usage -= call.usage;
        self.cost -= call.cost.unwrap_or_default();
        *self.calls_like(call) -= 1;
    }

    fn calls_like(&mut self, call: &Billed) -> &mut u64 {
        if call.cost.is_some() { &mut self.priced_calls } else { &mut self.unpriced_calls }
    }

    pub fn add_turn(&mut self, turn: &Turn) {
        self.turns += 1;
        turn.calls().for_each(|call| self.add_call(call));
    }

    /// `None` when there were calls and none had a price.
    pub fn dollars(&self) -> Option<Usd> {
        (self.priced_calls > 0 || self.unpriced_calls == 0).then(|| self.cost.total())
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.turns += other.turns;
        self.usage += other.usage;
        self.cost += other.cost;
        self.priced_calls += other.priced_calls;
        self.unpriced_calls += other.unpriced_calls;
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bill {
    pub by_model: BTreeMap<ModelIndex, Tally>,
    pub placeholder_turns: u64,
}

impl Bill {
    pub fn add(&mut self, turn: &Turn) {
        self.of(&turn.own).turns += 1;
        self.placeholder_turns += u64::from(turn.placeholder_output);
        turn.calls().for_each(|call| self.add_call(call));
    }

    /// Bills a call that is not a turn.
    pub fn add_call(&mut self, call: &Billed) {
        self.of(call).add_call(call);
    }

    /// Undoes [`Self::add`].
    pub fn remove(&mut self, turn: &Turn) {
        self.of(&turn.own).turns -= 1;
        self.placeholder_turns -= u64::from(turn.placeholder_output);
        turn.calls().for_each(|call| self.of(call).remove_call(call));
    }

    pub fn total(&self) -> Tally {
        let mut total = Tally::default();
        self.by_model.values().for_each(|tally| total += *tally);
        total
    }

    fn of(&mut self, call: &Billed) -> &mut Tally {
        self.by_model.entry(call.model).or_default()
    }
}
