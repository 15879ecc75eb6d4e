//! Turns left until the host compacts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Step, rounded};
use crate::model::units::Tokens;
use crate::session::method::GrowthRule;
use crate::session::{Change, Session};

const MAX_STEP: Tokens = Tokens(4000);
/// The epoch's own steps are averaged with this many steps of a typical session.
const PRIOR_STEPS: f64 = 40.0;
const PRIOR_GROWTH: f64 = 1000.0;
const RANGE: (f64, f64) = (0.6, 1.7);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Forecast {
    pub turns_left: Option<u64>,
    pub low: Option<u64>,
    pub high: Option<u64>,
    /// In tokens.
    pub growth_per_turn: Option<f64>,
}

/// The steps in context between the current epoch's turns.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Steps {
    sum: Tokens,
    count: u64,
}

impl Steps {
    pub fn observe(&mut self, step: &Step<'_>) {
        match step.change {
            Change::Epoch => *self = Self::default(),
            Change::Turn { .. } if step.session.epoch().turns > 1 => {
                let mut latest = step.session.recent.iter().rev().map(|turn| turn.context);
                if let (Some(now), Some(before)) = (latest.next(), latest.next()) {
                    self.sum += (now - before).min(MAX_STEP);
                    self.count += 1;
                }
            }
            _ => {}
        }
    }

    pub fn growth(&self, session: &Session, context: Tokens, rule: GrowthRule) -> f64 {
        let epoch = session.epoch();
        let (tokens, turns) = match rule {
            GrowthRule::ClampedSteps => {
                (self.sum.0 as f64 + PRIOR_STEPS * PRIOR_GROWTH, self.count as f64 + PRIOR_STEPS)
            }
            GrowthRule::SinceCompaction if session.compactions.is_empty() => {
                (context.0 as f64, session.messages as f64)
            }
            GrowthRule::SinceCompaction => {
                ((context - epoch.first_context).0 as f64, epoch.turns as f64 - 1.0)
            }
        };
        if turns > 0.0 { tokens / turns } else { 0.0 }
    }
}

pub fn forecast(context: Tokens, trigger: Option<Tokens>, growth: f64) -> Forecast {
    let turns_left = trigger.and_then(|trigger| match trigger - context {
        Tokens::ZERO => Some(0),
        room => (growth > 0.0).then(|| (room.0 as f64 / growth) as u64),
    });
    let scaled = |factor: f64| turns_left.map(|turns| rounded(turns as f64 * factor) as u64);
    Forecast {
        turns_left,
        low: scaled(RANGE.0),
        high: scaled(RANGE.1),
        growth_per_turn: Some(rounded(growth)),
    }
}
