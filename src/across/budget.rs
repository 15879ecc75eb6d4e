//! How close a week's budget is to running out.

use super::spending::{Spending, SpentSum};
use crate::metric::expected_spend::ExpectedSpend;
use crate::model::time::{Period, Time};
use crate::model::units::Usd;
use crate::report::budget::{Budget, Risk};

/// What may be spent in the week that began at `started`.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub dollars: Usd,
    pub started: Time,
    /// The first instant whose spending does not count.
    pub end: Time,
}

impl Allowance {
    pub fn period(&self) -> Period {
        Period { start: Some(self.started), end: Some(self.end) }
    }
}

/// An allowance, and what all sessions have spent of it.
#[derive(Clone, Copy)]
pub struct Week {
    allowance: Allowance,
    spent: SpentSum,
}

impl Week {
    /// `spending` must reach back to the start of the week.
    pub fn of(allowance: Allowance, spending: &Spending) -> Self {
        let period = allowance.period();
        let mut spent = SpentSum::default();
        for (_, call) in spending.calls.distinct() {
            if period.contains(call.time) {
                spent.add(call);
            }
        }
        if spending.gaps.iter().any(|gap| gap.may_be_in(period)) {
            spent.add_gap();
        }
        Self { allowance, spent }
    }

    /// The risk and the actions are about the session of `expected_spend`, if there is one.
    pub fn budget(&self, expected_spend: Option<&ExpectedSpend>) -> Budget {
        let allowed = self.allowance.dollars;
        let spent = self.spent.tally.cost.total();
        let left = allowed - spent;
        let turns_left = expected_spend.and_then(|expected_spend| expected_spend.turns_left);
        let noise_ratio = expected_spend.map_or(0.0, |expected_spend| expected_spend.noise_ratio);
        Budget {
            weekly_usd: allowed,
            week_started_at: self.allowance.started,
            spent_usd: spent,
            lower_bound: self.spent.is_lower_bound(),
            left_usd: left,
            risk: risk(left.share_of(allowed), turns_left, noise_ratio),
            session_id: expected_spend.map(|expected_spend| expected_spend.session_id.clone()),
            actions: expected_spend.map(ExpectedSpend::savings).unwrap_or_default(),
        }
    }
}

/// There are three signs: under 10 turns left, over 15% noise, and under 20% of the budget left.
/// The risk is low with none, medium with one, and high with more. It is critical with under 10
/// turns and under 10% of the budget left.
fn risk(left_ratio: f64, turns_left: Option<u64>, noise_ratio: f64) -> Risk {
    let has_few_turns = turns_left.is_some_and(|left| left < 10);
    if has_few_turns && left_ratio < 0.10 {
        return Risk::Critical;
    }
    let signs = [has_few_turns, noise_ratio > 0.15, left_ratio < 0.20];
    match signs.into_iter().filter(|&holds| holds).count() {
        0 => Risk::Low,
        1 => Risk::Medium,
        _ => Risk::High,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn risk_counts_three_signs() {
        assert_eq!(risk(0.2, Some(10), 0.15), Risk::Low);
        assert_eq!(risk(0.05, Some(10), 0.0), Risk::Medium);
        assert_eq!(risk(0.5, Some(9), 0.16), Risk::High);
        assert_eq!(risk(0.1, Some(9), 0.0), Risk::High);
        assert_eq!(risk(0.09, Some(9), 0.0), Risk::Critical);
    }
}
