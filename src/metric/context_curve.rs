//! Context over the whole session, thinned to a bounded number of points.

use serde::{Deserialize, Serialize};

use super::step::FoldStep;
use crate::model::units::Tokens;
use crate::session::change::Change;
use crate::session::turn::Turn;

const MAX_POINTS: usize = 64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ContextCurve {
    /// The context of the first turn.
    pub first: Option<Tokens>,
    /// The peak of each run of `2^halvings` turns.
    pub points: Vec<Tokens>,
    /// How often the points have been merged in pairs, to make room for more.
    halvings: u32,
}

impl ContextCurve {
    pub(super) fn observe(&mut self, step: &FoldStep<'_>) {
        let Change::Turn { .. } = step.change else { return };
        let Some(turn) = step.session.last_turn() else { return };
        if self.first.is_none() {
            self.first = Some(turn.context);
        }
        if self.point_of(turn) == MAX_POINTS {
            self.points = self.points.chunks(2).map(|pair| pair[0].max(pair[1])).collect();
            self.halvings += 1;
        }
        let index = self.point_of(turn);
        match self.points.get_mut(index) {
            Some(point) => *point = turn.context.max(*point),
            None => self.points.push(turn.context),
        }
    }

    fn point_of(&self, turn: &Turn) -> usize {
        ((turn.number - 1) >> self.halvings) as usize
    }
}
