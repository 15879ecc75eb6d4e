//! The rates by which two sides are compared.

use super::evaluation::{Attempt, GradedSides, Tasks};
use super::paired::paired_difference;
use super::resampling::{Sample, difference, rate, total};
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

/// The samples of one measure. If they are paired, there is one for each task, in the same order.
struct Samples {
    a: Vec<Sample>,
    b: Vec<Sample>,
    are_paired: bool,
}

pub fn measures(a: &Side<'_>, b: &Side<'_>, graded: Option<&GradedSides<'_>>) -> Vec<Measure> {
    let mut measures = Vec::new();
    if let Some(graded) = graded {
        measures.push(measure(MeasureName::CostPerSolvedTaskUsd, solving_samples(graded), a, b));
    }
    for name in MEASURES {
        let mut samples = match graded {
            Some(graded) if graded.report.paired => paired_samples(name, &graded.tasks),
            _ => Samples {
                a: samples(name, &a.sessions),
                b: samples(name, &b.sessions),
                are_paired: false,
            },
        };
        for (side, samples) in [(a, &mut samples.a), (b, &mut samples.b)] {
            if name == MeasureName::OutputPerTurn && unfinished_share(side) > MOST_UNFINISHED {
                samples.clear();
            }
        }
        measures.push(measure(name, samples, a, b));
    }
    measures
}

fn measure(name: MeasureName, samples: Samples, a: &Side<'_>, b: &Side<'_>) -> Measure {
    let rate_a = rate(&samples.a);
    let rate_b = rate(&samples.b);
    let ratio = rate_b.zip(rate_a).map(|(b, a)| b / a).filter(|ratio| ratio.is_finite());
    let difference = if rate_a.is_none() || rate_b.is_none() {
        None
    } else if samples.are_paired {
        let pairs: Vec<_> = samples.a.iter().zip(&samples.b).map(|(&a, &b)| [a, b]).collect();
        paired_difference(&pairs)
    } else {
        difference(&samples.a, &samples.b)
    };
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

fn samples<'a>(
    name: MeasureName,
    sessions: impl IntoIterator<Item = &'a SessionPart>,
) -> Vec<Sample> {
    let all = sessions.into_iter().filter_map(|session| sample(name, session));
    all.filter(|sample| sample.count > 0.0).collect()
}

/// A task that lacks the measure in either side is left out of both.
fn paired_samples(name: MeasureName, tasks: &[Tasks<'_>; 2]) -> Samples {
    let of_task = |attempts: &[Attempt<'_>]| {
        total(&samples(name, attempts.iter().flat_map(|attempt| attempt.sessions.clone())))
    };
    let mut paired = Samples { a: Vec::new(), b: Vec::new(), are_paired: true };
    for (in_a, in_b) in tasks[0].values().zip(tasks[1].values()) {
        let [a, b] = [of_task(in_a), of_task(in_b)];
        if a.count > 0.0 && b.count > 0.0 {
            paired.a.push(a);
            paired.b.push(b);
        }
    }
    paired
}

/// Each task's cost and passes. A side in which a run has no price has none.
fn solving_samples(graded: &GradedSides<'_>) -> Samples {
    let of_task = |attempts: &Vec<Attempt<'_>>| {
        let mut amount = 0.0;
        for session in attempts.iter().flat_map(|attempt| &attempt.sessions) {
            amount += session.spent.tally.dollars()?.dollars();
        }
        let passes = attempts.iter().filter(|attempt| attempt.has_passed()).count();
        Some(Sample { amount, count: passes as f64 })
    };
    let of_side = |tasks: &Tasks<'_>| tasks.values().map(of_task).collect::<Option<Vec<_>>>();
    let [a, b] = graded.tasks.each_ref().map(|tasks| of_side(tasks).unwrap_or_default());
    Samples { a, b, are_paired: graded.report.paired }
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
        MeasureName::CostPerSolvedTaskUsd => None,
    }
}

fn is_lower_bound(name: MeasureName, side: &Side<'_>) -> bool {
    match name {
        MeasureName::CostPerTurnUsd
        | MeasureName::CostPerSessionUsd
        | MeasureName::CostPerSolvedTaskUsd => side.total.is_lower_bound(),
        MeasureName::OutputPerTurn => unfinished_share(side) > 0.0,
        _ => false,
    }
}

fn unfinished_share(side: &Side<'_>) -> f64 {
    let unfinished: u64 = side.sessions.iter().map(|session| session.unfinished_turns).sum();
    unfinished as f64 / side.total.tally.turns as f64
}
