//! One score for how far a session has decayed.

use crate::model::units::{Tokens, rounded};
use crate::report::drift::DriftReport;
use crate::report::health::{Entropy, EntropyLevel, EntropyParts, Signal};
use crate::session::context::Context;
use crate::session::state::Session;

/// The score adds five parts, each held between 0 and its weight. An unknown part adds nothing.
///
/// ```text
/// 30 × noise / context
/// 25 × context / the size at which the host compacts
/// 20 × drift ratio
/// 15 × orphans / context
/// 10 × compactions / 10
/// ```
///
/// Orphans are the items whose parent record or tool call the log lacks.
pub fn entropy(
    session: &Session,
    context: &Context,
    compact_at: Option<Tokens>,
    signal: &Signal,
    drift: &DriftReport,
) -> Entropy {
    let orphans: Tokens =
        context.items.iter().filter(|item| item.missing.is_some()).map(|item| item.tokens).sum();
    score(EntropyParts {
        noise: signal.percent.map(|percent| 1.0 - percent / 100.0),
        pressure: compact_at.map(|trigger| context.tokens.share_of(trigger)),
        drift: drift.ratio,
        orphans: Some(orphans.share_of(context.tokens)),
        compactions: Some(session.compactions.len() as f64 / 10.0),
    })
}

/// `ratios` holds each part before it is weighted.
fn score(ratios: EntropyParts) -> Entropy {
    let points = |ratio: Option<f64>, weight: f64| Some(rounded(weight * ratio?.clamp(0.0, 1.0)));
    let parts = EntropyParts {
        noise: points(ratios.noise, 30.0),
        pressure: points(ratios.pressure, 25.0),
        drift: points(ratios.drift, 20.0),
        orphans: points(ratios.orphans, 15.0),
        compactions: points(ratios.compactions, 10.0),
    };
    let all = [parts.noise, parts.pressure, parts.drift, parts.orphans, parts.compactions];
    let score = rounded(all.into_iter().flatten().sum());
    let level = match score {
        ..=20.0 => EntropyLevel::Low,
        ..=50.0 => EntropyLevel::Medium,
        ..=75.0 => EntropyLevel::High,
        _ => EntropyLevel::Critical,
    };
    Entropy { score: Some(score), level: Some(level), parts }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of([noise, pressure, drift, orphans, compactions]: [f64; 5]) -> (f64, EntropyLevel) {
        let [noise, pressure, drift, orphans, compactions] =
            [noise, pressure, drift, orphans, compactions].map(Some);
        let entropy = score(EntropyParts { noise, pressure, drift, orphans, compactions });
        (entropy.score.unwrap(), entropy.level.unwrap())
    }

    #[test]
    fn parts_are_weighted_and_held_to_one() {
        // 6 + 12.5 + 5 + 1.5 + 3
        assert_eq!(of([0.2, 0.5, 0.25, 0.1, 0.3]), (28.0, EntropyLevel::Medium));
        assert_eq!(of([0.0, 0.0, 1.0, 0.0, 0.0]), (20.0, EntropyLevel::Low));
        assert_eq!(of([3.0, 2.0, 1.0, 0.0, 0.0]), (75.0, EntropyLevel::High));
        assert_eq!(of([1.0, 1.0, 1.0, 1.0, 1.4]), (100.0, EntropyLevel::Critical));
    }
}
