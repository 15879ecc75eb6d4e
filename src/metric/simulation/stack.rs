//! Sizes in a row, with the sum of any prefix in logarithmic time (a Fenwick tree).

use crate::model::units::Tokens;

pub struct Stack {
    sizes: Vec<Tokens>,
    sums: Vec<u64>,
}

impl Stack {
    pub fn new(length: usize) -> Self {
        Self { sizes: vec![Tokens::ZERO; length], sums: vec![0; length + 1] }
    }

    pub fn get(&self, index: usize) -> Tokens {
        self.sizes.get(index).copied().unwrap_or_default()
    }

    pub fn set(&mut self, index: usize, size: Tokens) {
        let change = size.0.wrapping_sub(std::mem::replace(&mut self.sizes[index], size).0);
        let mut node = index + 1;
        while let Some(sum) = self.sums.get_mut(node) {
            *sum = sum.wrapping_add(change);
            node += 1 << node.trailing_zeros();
        }
    }

    /// The sum of the sizes before `index`.
    pub fn before(&self, mut index: usize) -> Tokens {
        let mut sum = 0;
        while index > 0 {
            sum += self.sums[index];
            index &= index - 1;
        }
        Tokens(sum)
    }

    pub fn total(&self) -> Tokens {
        self.before(self.sizes.len())
    }

    /// How many sizes fit whole in `tokens`, and the tokens that are left.
    pub fn locate(&self, tokens: Tokens) -> (usize, Tokens) {
        let (mut index, mut left) = (0, tokens.0);
        for step in (0..=self.sums.len().ilog2()).rev().map(|bit| 1 << bit) {
            if let Some(sum) = self.sums.get(index + step).filter(|sum| **sum <= left) {
                (index, left) = (index + step, left - sum);
            }
        }
        (index, Tokens(left))
    }
}
