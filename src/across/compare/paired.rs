//! Whether a rate differs between two sides that did the same tasks.
//!
//! This is the test of `resampling.rs`, with two changes. A deal swaps each task's two samples or
//! leaves them, and the standard error is that of the differences within tasks. So what makes one
//! task cost more than another drops out.

use super::resampling::{
    DEALS, DEALS_WITHIN_LIMIT, Difference, Interval, ROUNDING, Sample, random_below, total,
};
use crate::model::order::Order;

/// Fewer tasks cannot be swapped in enough ways for one deal to be a 1 in 20 event.
pub const LEAST_PAIRS: usize = 6;

/// `None` with too few pairs, or if either rate is zero or unknown.
pub fn paired_difference(pairs: &[[Sample; 2]]) -> Option<Difference> {
    if pairs.len() < LEAST_PAIRS {
        return None;
    }
    let observed = Contrast::within(pairs)?;
    let mut dealt = pairs.to_vec();
    let mut distances = Vec::with_capacity(DEALS);
    for deal in 0..DEALS {
        for (place, pair) in dealt.iter_mut().enumerate() {
            pair.swap(0, random_below(2, deal * pairs.len() + place));
        }
        distances.push(Contrast::within(&dealt).map_or(f64::INFINITY, |dealt| dealt.distance()));
    }
    distances.order_by(f64::total_cmp);
    let limit = distances[DEALS_WITHIN_LIMIT - 1];
    let margin = limit * observed.standard_error;
    let low = (observed.log_ratio - margin).exp();
    let high = (observed.log_ratio + margin).exp();
    Some(Difference {
        is_clear: observed.distance() > limit * (1.0 + ROUNDING),
        interval: (low > 0.0 && high.is_finite()).then_some(Interval { low, high }),
    })
}

struct Contrast {
    log_ratio: f64,
    standard_error: f64,
}

impl Contrast {
    /// ```text
    /// influence = amount / Σ amount − count / Σ count
    /// variance  = n / (n − 1) × Σ (influence in b − influence in a)²
    /// ```
    fn within(pairs: &[[Sample; 2]]) -> Option<Self> {
        let [total_a, total_b] =
            [0, 1].map(|side| total(&pairs.iter().map(|pair| pair[side]).collect::<Vec<_>>()));
        let influence = |one: &Sample, all: Sample| one.amount / all.amount - one.count / all.count;
        let mut squares = 0.0;
        for [a, b] in pairs {
            squares += (influence(b, total_b) - influence(a, total_a)).powi(2);
        }
        let tasks = pairs.len() as f64;
        let standard_error = (tasks / (tasks - 1.0) * squares).sqrt();
        let log_ratio = (total_b.amount / total_b.count / (total_a.amount / total_a.count)).ln();
        log_ratio.is_finite().then_some(Self { log_ratio, standard_error })
    }

    fn distance(&self) -> f64 {
        if self.log_ratio.abs() < ROUNDING {
            return 0.0;
        }
        self.log_ratio.abs() / self.standard_error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tasks that differ a hundredfold in cost, and runs of one task that differ by up to a half.
    fn pairs(trial: usize, factor: f64) -> Vec<[Sample; 2]> {
        let mut pairs = Vec::new();
        for task in 0..20 {
            let draw =
                |which: usize| random_below(100, 1_000_000 + (trial * 20 + task) * 3 + which);
            let run = |which: usize| (1 + draw(0)) as f64 * (1.0 + draw(which) as f64 / 200.0);
            pairs.push([run(1), factor * run(2)].map(|amount| Sample { amount, count: 1.0 }));
        }
        pairs
    }

    #[test]
    fn chance_is_seldom_called_a_change_and_a_fifth_less_usually_is() {
        let claims = |factor: f64| {
            let is_claimed =
                |&trial: &usize| paired_difference(&pairs(trial, factor)).unwrap().is_clear;
            (0..60).filter(is_claimed).count()
        };
        assert!(claims(1.0) <= 7);
        assert!(claims(0.8) >= 54);
    }
}
