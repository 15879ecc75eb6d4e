//! What a session is set to spend until it compacts, and what would lower that.

use std::cmp::Reverse;

use super::profile::Profile;
use crate::model::order::Order;
use crate::model::units::{Tokens, Usd};
use crate::report::advice::Action;
use crate::report::budget::{BudgetSaving, Remedy};
use crate::report::stats::Stats;

/// The part of the coming cost that cheaper models or CI are taken to be able to do.
const HANDED_OFF: f64 = 0.25;
/// The part of the coming cost that the classic method takes a restart to save.
const RESTART_SHARE: f64 = 0.40;

/// What a weekly budget needs to know of a session.
#[derive(Clone, Debug, Default)]
pub struct ExpectedSpend {
    pub session_id: String,
    pub turns_left: Option<u64>,
    pub noise_ratio: f64,
    noise: Tokens,
    /// In dollars per million tokens.
    carry_rate: Option<f64>,
    cost_per_turn: Option<Usd>,
    tangents: Usd,
    /// Whether `restart_saving` holds, or a rule of thumb does.
    prices_restart: bool,
    restart_saving: Option<Usd>,
}

impl ExpectedSpend {
    pub fn of(profile: &Profile, stats: &Stats) -> Self {
        let noise = stats.signal.noise_tokens.unwrap_or_default();
        let restart = stats.advice.options.iter().find(|choice| choice.action == Action::Restart);
        Self {
            session_id: stats.session.id.clone(),
            turns_left: stats.open_forecast().turns_left,
            noise_ratio: noise.share_of(stats.context.tokens.unwrap_or_default()),
            noise,
            carry_rate: profile.session.last_rates().map(|rates| profile.cache.carry_rate(&rates)),
            cost_per_turn: stats.cost.per_turn_usd,
            tangents: stats.drift.tangents.iter().filter_map(|tangent| tangent.cost_usd).sum(),
            prices_restart: stats.method.rules().prices_restart,
            restart_saving: restart.map(|choice| choice.saving_usd.max(Usd::ZERO)),
        }
    }

    /// Largest first, where `coming = cost per turn × turns left`:
    ///
    /// ```text
    /// clean noise      noise × carry rate × turns left
    /// split tangents   what the tangents have cost
    /// restart          the advice's saving, or by the classic method 40% of coming
    /// hand off         25% of coming
    /// ```
    pub fn savings(&self) -> Vec<BudgetSaving> {
        let until_compaction =
            |per_turn: Option<Usd>| Some(per_turn?.times(self.turns_left? as f64));
        let coming = until_compaction(self.cost_per_turn);
        let noise_per_turn = self.carry_rate.map(|rate| Usd::of(self.noise, rate));
        let priced = |action, saving_usd| BudgetSaving { action, saving_usd, rule_of_thumb: false };
        let share_of_coming = |action, share| BudgetSaving {
            action,
            saving_usd: coming.map(|cost| cost.times(share)),
            rule_of_thumb: true,
        };
        let restart = if self.prices_restart {
            priced(Remedy::Restart, self.restart_saving)
        } else {
            share_of_coming(Remedy::Restart, RESTART_SHARE)
        };
        let mut savings = vec![
            priced(Remedy::CleanNoise, until_compaction(noise_per_turn)),
            priced(Remedy::SplitTangents, Some(self.tangents)),
            restart,
            share_of_coming(Remedy::HandOff, HANDED_OFF),
        ];
        savings.order_by_key(|saving| Reverse(saving.saving_usd));
        savings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn savings_are_ranked() {
        let expected_spend = ExpectedSpend {
            turns_left: Some(40),
            noise: Tokens(20_000),
            carry_rate: Some(0.5),
            cost_per_turn: Some(Usd::from_dollars(0.1)),
            tangents: Usd::from_dollars(0.7),
            ..ExpectedSpend::default()
        };
        let in_dollars =
            |saving: BudgetSaving| (saving.action, saving.saving_usd.unwrap().dollars());
        let ranked: Vec<_> = expected_spend.savings().into_iter().map(in_dollars).collect();
        assert_eq!(
            ranked,
            [
                (Remedy::Restart, 1.6),
                (Remedy::HandOff, 1.0),
                (Remedy::SplitTangents, 0.7),
                (Remedy::CleanNoise, 0.4)
            ]
        );
    }
}
