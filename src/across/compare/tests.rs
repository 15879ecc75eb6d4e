//! The test of a difference, on made-up sessions.

use super::resampling::{Difference, Interval, Sample, difference, random_below};

fn of_one_turn(amounts: &[f64]) -> Vec<Sample> {
    amounts.iter().map(|&amount| Sample { amount, count: 1.0 }).collect()
}

/// Lengths from 2 to 512 turns, of which the longer cost more a turn.
fn skewed(sessions: usize, first_draw: usize, factor: f64) -> Vec<Sample> {
    let mut samples = Vec::new();
    for draw in first_draw..first_draw + sessions {
        let count = f64::from(2 << random_below(9, 2 * draw));
        let price = (1 + random_below(5, 2 * draw + 1)) as f64 * count.powf(0.2);
        samples.push(Sample { amount: factor * price * count, count });
    }
    samples
}

fn clear_in_100_trials(sessions: usize, factor: f64) -> usize {
    let is_clear = |trial: &usize| {
        let a = skewed(sessions, 100 * trial, 1.0);
        let b = skewed(sessions, 100 * trial + 50, factor);
        difference(&a, &b).unwrap().is_clear
    };
    (0..100).filter(is_clear).count()
}

#[test]
fn chance_is_seldom_taken_for_a_change_and_a_large_change_is_found() {
    assert!(clear_in_100_trials(5, 1.0) <= 10);
    assert!(clear_in_100_trials(12, 1.0) <= 10);
    assert!(clear_in_100_trials(12, 0.25) >= 80);
}

#[test]
fn the_interval_is_near_students_for_even_sessions() {
    let a = of_one_turn(&[96.0, 98.0, 99.0, 100.0, 100.0, 101.0, 102.0, 104.0]);
    let b = of_one_turn(&[98.0, 100.0, 101.0, 102.0, 102.0, 103.0, 104.0, 106.0]);
    // Student's interval of the difference is 2 ± 2.63.
    let Interval { low, high } = difference(&a, &b).unwrap().interval.unwrap();
    assert!((low - 0.994).abs() < 0.004 && (high - 1.046).abs() < 0.004, "{low} {high}");
}

#[test]
fn swapping_the_groups_inverts_the_interval() {
    let a = skewed(6, 0, 1.0);
    let b = skewed(9, 50, 2.0);
    let forward = difference(&a, &b).unwrap().interval.unwrap();
    let backward = difference(&b, &a).unwrap().interval.unwrap();
    assert!((forward.low * backward.high - 1.0).abs() < 1e-9);
}

#[test]
fn equal_sessions_and_rates_of_zero_have_an_answer() {
    let zeros = of_one_turn(&[0.0; 5]);
    let tenths = of_one_turn(&[0.1; 5]);
    let is_clear = |a: &[Sample], b: &[Sample]| difference(a, b).unwrap().is_clear;
    assert!(!is_clear(&zeros, &zeros));
    assert!(!is_clear(&tenths, &of_one_turn(&[0.1; 7])));
    assert!(is_clear(&tenths, &of_one_turn(&[0.2; 5])));
    assert!(!is_clear(&zeros, &of_one_turn(&[0.0, 0.0, 0.0, 0.0, 0.9])));
    let from_nothing = Some(Difference { is_clear: true, interval: None });
    assert_eq!(difference(&zeros, &tenths), from_nothing);
    assert_eq!(difference(&tenths, &zeros), from_nothing);
    assert_eq!(difference(&tenths, &tenths[..3]), None);
}
