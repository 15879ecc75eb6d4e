//! Turns left until the host compacts.

use serde::{Deserialize, Serialize};

use super::step::FoldStep;
use crate::model::method::GrowthRule;
use crate::model::units::{Tokens, rounded};
use crate::report::context::Forecast;
use crate::session::change::Change;
use crate::session::state::Session;

/// A larger step is a one-off, such as a big read, and counts as this much.
const MAX_STEP: Tokens = Tokens(4000);
/// The epoch's own steps are averaged with this many steps of a typical session.
const PRIOR_STEPS: f64 = 40.0;
const PRIOR_GROWTH: f64 = 1000.0;
/// The range that is given with a forecast, as multiples of it.
const LOW: f64 = 0.6;
const HIGH: f64 = 1.7;

/// The steps in context between the current epoch's turns.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct GrowthRate {
    sum: Tokens,
    count: u64,
}

impl GrowthRate {
    pub fn observe(&mut self, step: &FoldStep<'_>) {
        let session = step.session;
        match step.change {
            Change::Epoch => *self = Self::default(),
            Change::Turn { .. } if session.epoch().turns > 1 => {
                if let Some(turn) = session.last_turn()
                    && let Some(before) = session.turn_before_last()
                {
                    self.sum += (turn.context - before.context).min(MAX_STEP);
                    self.count += 1;
                }
            }
            _ => {}
        }
    }

    /// Tokens a turn.
    ///
    /// - Clamped steps: `(Σ steps + 40 × 1,000) / (steps + 40)`, each step from 0 to 4,000.
    /// - Since compaction: `(context − the epoch's first context) / (the epoch's turns − 1)`, or
    ///   before any compaction `context / messages`.
    pub fn per_turn(&self, session: &Session, context: Tokens, rule: GrowthRule) -> f64 {
        let per = |tokens: f64, turns: f64| if turns > 0.0 { tokens / turns } else { 0.0 };
        let epoch = session.epoch();
        match rule {
            GrowthRule::ClampedSteps => {
                per(self.sum.0 as f64 + PRIOR_STEPS * PRIOR_GROWTH, self.count as f64 + PRIOR_STEPS)
            }
            GrowthRule::SinceCompaction if session.compactions.is_empty() => {
                per(context.0 as f64, session.messages as f64)
            }
            GrowthRule::SinceCompaction => {
                per((context - epoch.first_context).0 as f64, epoch.turns as f64 - 1.0)
            }
        }
    }
}

pub fn forecast(context: Tokens, trigger: Option<Tokens>, growth: f64) -> Forecast {
    let turns_left = turns_left(context, trigger, growth);
    let times = |factor: f64| turns_left.map(|turns| rounded(turns as f64 * factor) as u64);
    Forecast {
        turns_left,
        low: times(LOW),
        high: times(HIGH),
        growth_per_turn: Some(rounded(growth)),
    }
}

/// `⌊(trigger − context) / growth⌋`. Unknown without a trigger, or with room and no growth.
pub fn turns_left(context: Tokens, trigger: Option<Tokens>, growth: f64) -> Option<u64> {
    let room = trigger? - context;
    if room.is_zero() {
        return Some(0);
    }
    (growth > 0.0).then(|| (room.0 as f64 / growth) as u64)
}
