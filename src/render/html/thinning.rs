//! Cuts a long series down to the points that a chart can show.

use std::collections::BTreeSet;

/// The most points on one chart, unless nearly as many have a finding.
pub const MOST_POINTS: usize = 800;

/// The indexes of at most `most` of `values`: the first, the last, and the peak of each
/// equal run between.
pub fn thinned<T, K: PartialOrd>(
    values: &[T],
    most: usize,
    height: impl Fn(&T) -> K,
) -> BTreeSet<usize> {
    let indexes = Vec::from_iter(0..values.len());
    let [first, between @ .., last] = indexes.as_slice() else {
        return indexes.into_iter().collect();
    };
    let run_length = between.len().div_ceil(most.max(3) - 2).max(1);
    let mut kept = BTreeSet::from([*first, *last]);
    for run in between.chunks(run_length) {
        let mut peak = run[0];
        for &index in run {
            if height(&values[index]) > height(&values[peak]) {
                peak = index;
            }
        }
        kept.insert(peak);
    }
    kept
}
