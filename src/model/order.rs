//! Stable sorts that share one compiled routine.
//!
//! The standard sorts are compiled anew for each call, which for a hundred calls is a large part of
//! the build. These are slower to run, so a loop that spends its time sorting uses the standard ones.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Works out each key once.
    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = sorting_swaps(self.len(), &|a, b| compare(&self[a], &self[b]));
        apply(&swaps, self);
    }

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let mut keys = Vec::with_capacity(self.len());
        for item in &*self {
            keys.push(key(item));
        }
        apply(&sorting_swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b])), self);
    }
}

/// For each place in turn, the place to swap it with. `compare` takes places in the unsorted list.
#[inline(never)]
fn sorting_swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut swaps: Vec<usize> = (0..length).collect();
    swaps.sort_by(|&a, &b| compare(a, b));
    for place in 0..length {
        // An item that stood before this place has been swapped on, perhaps several times.
        let mut source = swaps[place];
        while source < place {
            source = swaps[source];
        }
        swaps[place] = source;
    }
    swaps
}

fn apply<T>(swaps: &[usize], items: &mut [T]) {
    for (place, &source) in swaps.iter().enumerate() {
        items.swap(place, source);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::quick_and_seeded())]

        #[test]
        fn the_order_is_that_of_the_standard_stable_sort(items: Vec<(u8, u32)>) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0 % 8);
            let mut by_key = items.clone();
            by_key.order_by_key(|item| item.0 % 8);
            let mut by_comparison = items;
            by_comparison.order_by(|a, b| (a.0 % 8).cmp(&(b.0 % 8)));
            prop_assert_eq!(&by_key, &expected);
            prop_assert_eq!(&by_comparison, &expected);
        }
    }
}
