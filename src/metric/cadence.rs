//! Whether a cleanup is due.

use schemars::JsonSchema;
use serde::Serialize;

use super::forecast::Forecast;
use super::rounded;
use crate::model::units::Tokens;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Cadence {
    /// From 0 to 100.
    pub score: Option<f64>,
    pub status: Option<Status>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Clean,
    Due,
    Overdue,
}

pub fn cadence(noise: Tokens, context: Tokens, forecast: &Forecast, epoch_turns: u64) -> Cadence {
    let noise_ratio = noise.share_of(context);
    let proximity = forecast.turns_left.map_or(0.0, |left| (30.0 - left as f64) / 20.0);
    let parts = [
        (40.0, noise_ratio / 0.30),
        (30.0, proximity),
        (20.0, forecast.growth_per_turn.unwrap_or(0.0) / 2000.0),
        (10.0, epoch_turns as f64 / 50.0),
    ];
    let score = rounded(
        parts.into_iter().map(|(weight, part): (f64, f64)| weight * part.clamp(0.0, 1.0)).sum(),
    );
    let out_of_room = forecast.turns_left.is_some_and(|left| left < 10) && noise > Tokens(5000);
    let status = if score >= 70.0 || noise_ratio > 0.30 || out_of_room {
        Status::Overdue
    } else if score >= 40.0 || noise_ratio > 0.15 {
        Status::Due
    } else {
        Status::Clean
    };
    Cadence { score: Some(score), status: Some(status) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(noise: u64, turns_left: Option<u64>, growth: f64, turns: u64) -> (f64, Status) {
        let forecast =
            Forecast { turns_left, growth_per_turn: Some(growth), ..Forecast::default() };
        let cadence = cadence(Tokens(noise), Tokens(100_000), &forecast, turns);
        (cadence.score.unwrap(), cadence.status.unwrap())
    }

    #[test]
    fn the_score_sums_four_parts() {
        // 8 + 15 + 10 + 5
        assert_eq!(of(6000, Some(20), 1000.0, 25), (38.0, Status::Clean));
        assert_eq!(of(6000, Some(20), 1200.0, 25), (40.0, Status::Due));
        assert_eq!(of(15_000, Some(10), 2500.0, 0), (70.0, Status::Overdue));
    }

    #[test]
    fn overrides_beat_the_score() {
        assert_eq!(of(18_000, None, 0.0, 0), (24.0, Status::Due));
        assert_eq!(of(31_000, None, 0.0, 0), (40.0, Status::Overdue));
        assert_eq!(of(6000, Some(9), 0.0, 0), (38.0, Status::Overdue));
    }
}
