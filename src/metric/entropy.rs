//! One score for how far a session has decayed.

use schemars::JsonSchema;
use serde::Serialize;

use super::rounded;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Entropy {
    /// From 0 to 100.
    pub score: Option<f64>,
    pub level: Option<Level>,
    /// The points that each part adds to the score. An unknown part adds none.
    pub parts: Parts,
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Parts {
    pub noise: Option<f64>,
    pub pressure: Option<f64>,
    pub drift: Option<f64>,
    pub orphans: Option<f64>,
    pub compactions: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Low,
    Medium,
    High,
    Critical,
}

/// `ratios` holds each part as a ratio, with compactions as their count over ten.
pub fn entropy(ratios: Parts) -> Entropy {
    let points = |ratio: Option<f64>, weight: f64| {
        ratio.map(|ratio| rounded(weight * ratio.clamp(0.0, 1.0)))
    };
    let parts = Parts {
        noise: points(ratios.noise, 30.0),
        pressure: points(ratios.pressure, 25.0),
        drift: points(ratios.drift, 20.0),
        orphans: points(ratios.orphans, 15.0),
        compactions: points(ratios.compactions, 10.0),
    };
    let all = [parts.noise, parts.pressure, parts.drift, parts.orphans, parts.compactions];
    let score = rounded(all.into_iter().flatten().sum());
    let level = match score {
        ..=20.0 => Level::Low,
        ..=50.0 => Level::Medium,
        ..=75.0 => Level::High,
        _ => Level::Critical,
    };
    Entropy { score: Some(score), level: Some(level), parts }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of([noise, pressure, drift, orphans, compactions]: [f64; 5]) -> (f64, Level) {
        let [noise, pressure, drift, orphans, compactions] =
            [noise, pressure, drift, orphans, compactions].map(Some);
        let entropy = entropy(Parts { noise, pressure, drift, orphans, compactions });
        (entropy.score.unwrap(), entropy.level.unwrap())
    }

    #[test]
    fn parts_are_weighted_and_held_to_one() {
        // 6 + 12.5 + 5 + 1.5 + 3
        assert_eq!(of([0.2, 0.5, 0.25, 0.1, 0.3]), (28.0, Level::Medium));
        assert_eq!(of([0.0, 0.0, 1.0, 0.0, 0.0]), (20.0, Level::Low));
        assert_eq!(of([3.0, 2.0, 1.0, 0.0, 0.0]), (75.0, Level::High));
        assert_eq!(of([1.0, 1.0, 1.0, 1.0, 1.4]), (100.0, Level::Critical));
    }
}
