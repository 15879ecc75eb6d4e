//! How close a week's budget is to running out, and what would stretch it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::units::{Time, Tokens, Usd};

const FEW_TURNS: u64 = 10;
const HANDED_OFF: f64 = 0.25;
/// What the classic method takes a restart to save.
const RESTART_SHARE: f64 = 0.40;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Budget {
    pub weekly_usd: Usd,
    pub week_started_at: Time,
    /// Over all sessions that can be found, each response counted once.
    pub spent_usd: Usd,
    pub lower_bound: bool,
    /// Negative once the budget is overspent.
    pub left_usd: Usd,
    pub risk: Risk,
    /// The session that `risk` and `actions` are about.
    pub session_id: Option<String>,
    /// Largest saving first.
    pub actions: Vec<Saving>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct Saving {
    pub action: Remedy,
    pub saving_usd: Option<Usd>,
    pub rule_of_thumb: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    CleanNoise,
    SplitTangents,
    Restart,
    /// Give mechanical work to a cheaper model, or to CI.
    HandOff,
}

/// What the budget needs to know of a session.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    pub turns_left: Option<u64>,
    pub noise: Tokens,
    pub noise_ratio: f64,
    /// In dollars per million tokens.
    pub carry_rate: Option<f64>,
    pub per_turn: Option<Usd>,
    pub tangents: Usd,
    /// The advice's figure. `None` asks for the classic rule of thumb.
    pub restart: Option<Option<Usd>>,
}

/// A week's allowance, and what has been spent of it.
#[derive(Clone, Copy)]
pub struct Week {
    pub allowed: Usd,
    pub started: Time,
    pub spent: Usd,
    pub is_lower_bound: bool,
}

impl Week {
    /// `session` is an id, with that session's outlook.
    pub fn budget(self, session: Option<(String, Outlook)>) -> Budget {
        let (left, (session_id, outlook)) = (self.allowed - self.spent, session.unzip());
        Budget {
            weekly_usd: self.allowed,
            week_started_at: self.started,
            spent_usd: self.spent,
            lower_bound: self.is_lower_bound,
            left_usd: left,
            risk: risk(left.share_of(self.allowed), &outlook.unwrap_or_default()),
            session_id,
            actions: outlook.as_ref().map(actions).unwrap_or_default(),
        }
    }
}

fn risk(left_ratio: f64, outlook: &Outlook) -> Risk {
    let few_turns = outlook.turns_left.is_some_and(|left| left < FEW_TURNS);
    match [few_turns, outlook.noise_ratio > 0.15, left_ratio < 0.20]
        .into_iter()
        .filter(|&holds| holds)
        .count()
    {
        _ if few_turns && left_ratio < 0.10 => Risk::Critical,
        0 => Risk::Low,
        1 => Risk::Medium,
        _ => Risk::High,
    }
}

fn actions(outlook: &Outlook) -> Vec<Saving> {
    let until_compaction =
        |per_turn: Option<Usd>| Some(per_turn?.times(outlook.turns_left? as f64));
    let ahead = until_compaction(outlook.per_turn);
    let restart = outlook.restart.unwrap_or(ahead.map(|cost| cost.times(RESTART_SHARE)));
    let mut actions: Vec<_> = [
        (
            Remedy::CleanNoise,
            until_compaction(outlook.carry_rate.map(|rate| Usd::of(outlook.noise, rate))),
            false,
        ),
        (Remedy::SplitTangents, Some(outlook.tangents), false),
        (Remedy::Restart, restart, outlook.restart.is_none()),
        (Remedy::HandOff, ahead.map(|cost| cost.times(HANDED_OFF)), true),
    ]
    .into_iter()
    .map(|(action, saving_usd, rule_of_thumb)| Saving { action, saving_usd, rule_of_thumb })
    .collect();
    actions.sort_by_key(|action| std::cmp::Reverse(action.saving_usd));
    actions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn risk_counts_three_signs() {
        let of = |left, turns, noise_ratio| {
            risk(left, &Outlook { turns_left: Some(turns), noise_ratio, ..Outlook::default() })
        };
        let risks = [
            of(0.2, 10, 0.15),
            of(0.05, 10, 0.0),
            of(0.5, 9, 0.16),
            of(0.1, 9, 0.0),
            of(0.09, 9, 0.0),
        ];
        assert_eq!(risks, [Risk::Low, Risk::Medium, Risk::High, Risk::High, Risk::Critical]);
    }

    #[test]
    fn actions_are_ranked_by_saving() {
        let (per_turn, tangents) = (Some(Usd::from_dollars(0.1)), Usd::from_dollars(0.7));
        let outlook = Outlook {
            turns_left: Some(40),
            noise: Tokens(20_000),
            carry_rate: Some(0.5),
            per_turn,
            tangents,
            ..Outlook::default()
        };
        let ranked: Vec<_> = actions(&outlook)
            .iter()
            .map(|saving| (saving.action, saving.saving_usd.unwrap().dollars()))
            .collect();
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
