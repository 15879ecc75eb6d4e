//! Whether a rate differs between two groups of sessions by more than chance, and by how much.
//!
//! The turns of one session are alike, so the unit is the session. A few long sessions hold most of
//! the cost, and a percentile bootstrap of a small group is then too narrow. So this is a
//! studentised permutation test:
//!
//! ```text
//! distance = |ln(rate of b / rate of a)| / its standard error
//! limit    = the distance that 95% of random deals of the same sessions stay within
//! interval = ratio × exp(± limit × standard error)
//! ```
//!
//! If the groups differ only by chance, the real deal is one more random deal. So it passes the
//! limit at most 1 time in 20, whatever the groups' sizes and the shape of the costs.
//!
//! `tests/corpus.rs` compiles this file by itself, so it imports nothing from the crate.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Fewer sessions a side cannot be dealt in enough ways for one deal to be a 1 in 20 event.
pub const LEAST_SESSIONS: usize = 4;
pub const DEALS: usize = 999;
/// With the real deal there are 1,000, of which 950 are within the limit.
pub const DEALS_WITHIN_LIMIT: usize = 950;
const SEED: u64 = 1;
/// Differences smaller than this share come from the order of a sum.
pub const ROUNDING: f64 = 1e-9;

/// One session's part of a rate, such as its dollars and its turns.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub amount: f64,
    /// Zero for a run that solved nothing, and otherwise more.
    pub count: f64,
}

#[derive(Debug, PartialEq)]
pub struct Difference {
    /// Chance does not explain the difference.
    pub is_clear: bool,
    /// Of `rate of b / rate of a`. There is none if a rate is zero, or rests on one session.
    pub interval: Option<Interval>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// `Σ amount / Σ count`, or `None` without a sample.
pub fn rate(samples: &[Sample]) -> Option<f64> {
    let total = total(samples);
    (total.count > 0.0).then(|| total.amount / total.count)
}

/// `None` with too few sessions. The order of the samples does not matter.
pub fn difference(a: &[Sample], b: &[Sample]) -> Option<Difference> {
    if a.len().min(b.len()) < LEAST_SESSIONS {
        return None;
    }
    let observed = Contrast::between(a, b);
    let limit = limit_of_chance(a, b);
    let margin = limit * observed.standard_error;
    let low = (observed.log_ratio - margin).exp();
    let high = (observed.log_ratio + margin).exp();
    let has_interval = low > 0.0 && high.is_finite() && total(a).amount > 0.0;
    Some(Difference {
        is_clear: observed.distance() > limit * (1.0 + ROUNDING),
        interval: has_interval.then_some(Interval { low, high }),
    })
}

fn limit_of_chance(a: &[Sample], b: &[Sample]) -> f64 {
    let mut pool = [a, b].concat();
    pool.sort_by(|x, y| x.amount.total_cmp(&y.amount).then(x.count.total_cmp(&y.count)));
    // The distance is the same either way round, so only the smaller group is drawn.
    let drawn = a.len().min(b.len());
    let mut distances = Vec::with_capacity(DEALS);
    for deal in 0..DEALS {
        for place in 0..drawn {
            let chosen = place + random_below(pool.len() - place, deal * drawn + place);
            pool.swap(place, chosen);
        }
        distances.push(Contrast::between(&pool[..drawn], &pool[drawn..]).distance());
    }
    distances.sort_by(f64::total_cmp);
    distances[DEALS_WITHIN_LIMIT - 1]
}

/// The same number for the same `draw`, on every machine.
pub fn random_below(end: usize, draw: usize) -> usize {
    (xxh3_64_with_seed(&(draw as u64).to_le_bytes(), SEED) % end as u64) as usize
}

struct Contrast {
    /// Infinite if only one rate is zero.
    log_ratio: f64,
    standard_error: f64,
}

impl Contrast {
    fn between(a: &[Sample], b: &[Sample]) -> Self {
        let a = Estimate::of(a);
        let b = Estimate::of(b);
        let log_ratio = if a.rate == b.rate { 0.0 } else { (b.rate / a.rate).ln() };
        Self { log_ratio, standard_error: (a.relative_variance + b.relative_variance).sqrt() }
    }

    fn distance(&self) -> f64 {
        if self.log_ratio.abs() < ROUNDING {
            return 0.0;
        }
        let distance = self.log_ratio.abs() / self.standard_error;
        // A group whose counts are all zero has no rate.
        if distance.is_nan() { f64::INFINITY } else { distance }
    }
}

struct Estimate {
    rate: f64,
    /// The variance of `ln(rate)`.
    relative_variance: f64,
}

impl Estimate {
    /// `relative variance = n / (n − 1) × Σ (amount − rate × count)² / (Σ amount)²`
    fn of(samples: &[Sample]) -> Self {
        let total = total(samples);
        if total.amount <= 0.0 {
            return Self { rate: 0.0, relative_variance: 0.0 };
        }
        let rate = total.amount / total.count;
        let mut squares = 0.0;
        for sample in samples {
            let residual = sample.amount - rate * sample.count;
            squares += residual * residual;
        }
        let sessions = samples.len() as f64;
        let correction = sessions / (sessions - 1.0);
        Self { rate, relative_variance: correction * squares / (total.amount * total.amount) }
    }
}

pub fn total(samples: &[Sample]) -> Sample {
    let mut total = Sample { amount: 0.0, count: 0.0 };
    for sample in samples {
        total.amount += sample.amount;
        total.count += sample.count;
    }
    total
}
