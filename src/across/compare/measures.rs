//! The rates by which two sides are compared.

use super::resampling::{Sample, difference, rate};
use super::side::{SessionPart, Side};
use crate::model::units::rounded;
use crate::report::compare::{Measure, MeasureName, Verdict};

const MEASURES: [MeasureName; 7] = [
    MeasureName::CostPerTurnUsd,
    MeasureName::ContextPerTurn,
    MeasureName::OutputPerTurn,
    MeasureName::StartupTokens,
    MeasureName::CacheHitRate,
    MeasureName::TurnsPerSession,
    MeasureName::CostPerSessionUsd,
];
/// With a larger share of unfinished counts, a change in output may be one in what clients log.
const MOST_UNFINISHED: f64 = 0.1;

pub fn measures(a: &Side<'_>, b: &Side<'_>) -> Vec<Measure> {
    MEASURES.iter().map(|&name| measure(name, a, b)).collect()
}

fn measure(name: MeasureName, a: &Side<'_>, b: &Side<'_>) -> Measure {
    let samples_a = samples(name, a);
    let samples_b = samples(name, b);
    let rate_a = rate(&samples_a);
    let rate_b = rate(&samples_b);
    let ratio = rate_b.zip(rate_a).map(|(b, a)| b / a).filter(|ratio| ratio.is_finite());
    let difference = difference(&samples_a, &samples_b);
    let verdict = match &difference {
        Some(difference) if difference.is_clear && rate_b < rate_a => Verdict::Lower,
        Some(difference) if difference.is_clear => Verdict::Higher,
        _ => Verdict::NoClearChange,
    };
    let interval = difference.and_then(|difference| difference.interval);
    Measure {
        name,
        a: rate_a.map(to_nine_decimals),
        b: rate_b.map(to_nine_decimals),
        a_lower_bound: is_lower_bound(name, a),
        b_lower_bound: is_lower_bound(name, b),
        ratio: ratio.map(rounded),
        low: interval.map(|interval| rounded(interval.low)),
        high: interval.map(|interval| rounded(interval.high)),
        verdict,
    }
}

/// As money is kept. A turn can cost less than the six decimals of a ratio would show.
fn to_nine_decimals(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

fn samples(name: MeasureName, side: &Side<'_>) -> Vec<Sample> {
    if name == MeasureName::OutputPerTurn && unfinished_share(side) > MOST_UNFINISHED {
        return Vec::new();
    }
    let all = side.sessions.iter().filter_map(|session| sample(name, session));
    all.filter(|sample| sample.count > 0.0).collect()
}

fn sample(name: MeasureName, session: &SessionPart) -> Option<Sample> {
    let tally = &session.spent.tally;
    let over = |amount: u64, count: u64| Sample { amount: amount as f64, count: count as f64 };
    let dollars_over = |count: u64| {
        tally.dollars().map(|cost| Sample { amount: cost.dollars(), count: count as f64 })
    };
    match name {
        MeasureName::CostPerTurnUsd => dollars_over(session.priced_turns),
        MeasureName::ContextPerTurn => Some(over(session.context.0, tally.turns)),
        MeasureName::OutputPerTurn => Some(over(tally.usage.output.0, tally.turns)),
        MeasureName::StartupTokens => Some(over(session.opening?.0, 1)),
        MeasureName::CacheHitRate => Some(over(tally.usage.cache_read.0, tally.usage.prompt().0)),
        MeasureName::TurnsPerSession => Some(over(tally.turns, 1)),
        MeasureName::CostPerSessionUsd => dollars_over(1),
    }
}

fn is_lower_bound(name: MeasureName, side: &Side<'_>) -> bool {
    match name {
        MeasureName::CostPerTurnUsd | MeasureName::CostPerSessionUsd => side.total.is_lower_bound(),
        MeasureName::OutputPerTurn => unfinished_share(side) > 0.0,
        _ => false,
    }
}

fn unfinished_share(side: &Side<'_>) -> f64 {
    let unfinished: u64 = side.sessions.iter().map(|session| session.unfinished_turns).sum();
    unfinished as f64 / side.total.tally.turns as f64
}
