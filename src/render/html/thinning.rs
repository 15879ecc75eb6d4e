//! Cuts a long series down to the points that a chart can show.

/// At most `most` of `values`: the first, the last, and the peak of each equal run between.
pub fn thinned<T, K: PartialOrd>(values: &[T], most: usize, height: impl Fn(&T) -> K) -> Vec<&T> {
    let [first, between @ .., last] = values else { return values.iter().collect() };
    let run_length = between.len().div_ceil(most.max(3) - 2).max(1);
    let mut kept = vec![first];
    for run in between.chunks(run_length) {
        let mut peak = &run[0];
        for value in run {
            if height(value) > height(peak) {
                peak = value;
            }
        }
        kept.push(peak);
    }
    kept.push(last);
    kept
}
