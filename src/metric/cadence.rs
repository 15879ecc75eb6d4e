//! Whether a cleanup is due.

use crate::model::units::{Tokens, rounded};
use crate::report::context::Forecast;
use crate::report::health::{Cadence, CadenceStatus};

/// The score adds four parts, each held between 0 and its weight:
///
/// ```text
/// 40 × noise ratio / 0.30
/// 30 × (30 − turns left) / 20
/// 20 × growth per turn / 2,000
/// 10 × turns since the last compaction / 50
/// ```
///
/// A cleanup is due from 40 points or over 15% noise. It is overdue from 70 points, over 30% noise,
/// or with under 10 turns left and over 5,000 tokens of noise.
pub fn cadence(noise: Tokens, context: Tokens, forecast: &Forecast, epoch_turns: u64) -> Cadence {
    let points = |weight: f64, ratio: f64| weight * ratio.clamp(0.0, 1.0);
    let noise_ratio = noise.share_of(context);
    let nearness = forecast.turns_left.map_or(0.0, |left| (30.0 - left as f64) / 20.0);
    let growth = forecast.growth_per_turn.unwrap_or(0.0);
    let score = rounded(
        points(40.0, noise_ratio / 0.30)
            + points(30.0, nearness)
            + points(20.0, growth / 2000.0)
            + points(10.0, epoch_turns as f64 / 50.0),
    );
    let is_out_of_room = forecast.turns_left.is_some_and(|left| left < 10) && noise > Tokens(5000);
    let status = if score >= 70.0 || noise_ratio > 0.30 || is_out_of_room {
        CadenceStatus::Overdue
    } else if score >= 40.0 || noise_ratio > 0.15 {
        CadenceStatus::Due
    } else {
        CadenceStatus::Clean
    };
    Cadence { score: Some(score), status: Some(status) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(noise: u64, turns_left: Option<u64>, growth: f64, turns: u64) -> (f64, CadenceStatus) {
        let forecast =
            Forecast { turns_left, growth_per_turn: Some(growth), ..Forecast::default() };
        let cadence = cadence(Tokens(noise), Tokens(100_000), &forecast, turns);
        (cadence.score.unwrap(), cadence.status.unwrap())
    }

    #[test]
    fn the_score_sums_four_parts() {
        // 8 + 15 + 10 + 5
        assert_eq!(of(6000, Some(20), 1000.0, 25), (38.0, CadenceStatus::Clean));
        assert_eq!(of(6000, Some(20), 1200.0, 25), (40.0, CadenceStatus::Due));
        assert_eq!(of(15_000, Some(10), 2500.0, 0), (70.0, CadenceStatus::Overdue));
    }

    #[test]
    fn overrides_beat_the_score() {
        assert_eq!(of(18_000, None, 0.0, 0), (24.0, CadenceStatus::Due));
        assert_eq!(of(31_000, None, 0.0, 0), (40.0, CadenceStatus::Overdue));
        assert_eq!(of(6000, Some(9), 0.0, 0), (38.0, CadenceStatus::Overdue));
    }
}
