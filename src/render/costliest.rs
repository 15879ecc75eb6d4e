//! Chooses which rows of a long list to show.

use std::cmp::Reverse;

use crate::model::order::Order;

/// The `most` costliest of `rows`, in their original order.
pub fn costliest<T, K: Ord>(rows: &[T], most: usize, cost: impl Fn(&T) -> K) -> Vec<&T> {
    let mut indices: Vec<usize> = (0..rows.len()).collect();
    indices.order_by_key(|&index| Reverse(cost(&rows[index])));
    indices.truncate(most);
    indices.order();
    indices.into_iter().map(|index| &rows[index]).collect()
}
