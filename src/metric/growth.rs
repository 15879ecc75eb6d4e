//! Context over the whole session, thinned to a bounded number of points.

use serde::{Deserialize, Serialize};

use super::Step;
use crate::model::units::Tokens;
use crate::session::Change;

const MAX_POINTS: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Growth {
    pub first: Option<Tokens>,
    /// The peak of each run of `2^halvings` turns.
    pub points: Vec<Tokens>,
    halvings: u32,
}

impl Growth {
    pub fn observe(&mut self, step: &Step<'_>) {
        let (Change::Turn { .. }, Some(turn)) = (step.change, step.session.last_turn()) else {
            return;
        };
        self.first.get_or_insert(turn.context);
        if (turn.number - 1) >> self.halvings == MAX_POINTS as u64 {
            self.points = self.points.chunks(2).map(|pair| pair[0].max(pair[1])).collect();
            self.halvings += 1;
        }
        match self.points.get_mut(((turn.number - 1) >> self.halvings) as usize) {
            Some(point) => *point = turn.context.max(*point),
            None => self.points.push(turn.context),
        }
    }
}
