//! Sizes in a row, with the sum of any prefix in logarithmic time (a Fenwick tree).

use crate::model::units::Tokens;

pub struct PrefixSums {
    sizes: Vec<Tokens>,
    /// Node `n`, from 1, holds the sum of the `lowest_bit(n)` sizes that end with the `n`th.
    nodes: Vec<u64>,
    total: u64,
}

fn lowest_bit(node: usize) -> usize {
    1 << node.trailing_zeros()
}

impl PrefixSums {
    /// `length` sizes, all zero.
    pub fn new(length: usize) -> Self {
        Self { sizes: vec![Tokens::ZERO; length], nodes: vec![0; length + 1], total: 0 }
    }

    /// Zero past the end.
    pub fn get(&self, index: usize) -> Tokens {
        self.sizes.get(index).copied().unwrap_or_default()
    }

    pub fn set(&mut self, index: usize, size: Tokens) {
        // A fall wraps around here, and back again when it is added.
        let change = size.0.wrapping_sub(self.sizes[index].0);
        if change == 0 {
            return;
        }
        self.sizes[index] = size;
        self.total = self.total.wrapping_add(change);
        let mut node = index + 1;
        while node < self.nodes.len() {
            self.nodes[node] = self.nodes[node].wrapping_add(change);
            node += lowest_bit(node);
        }
    }

    /// The sum of the sizes before `index`.
    pub fn before(&self, index: usize) -> Tokens {
        let mut sum = 0;
        let mut node = index;
        while node > 0 {
            sum += self.nodes[node];
            node -= lowest_bit(node);
        }
        Tokens(sum)
    }

    pub fn total(&self) -> Tokens {
        Tokens(self.total)
    }

    /// How many sizes fit whole in `tokens`, and the tokens that are left.
    pub fn locate(&self, tokens: Tokens) -> (usize, Tokens) {
        let mut whole = 0;
        let mut left = tokens.0;
        for bit in (0..=self.nodes.len().ilog2()).rev() {
            let node = whole + (1 << bit);
            if node < self.nodes.len() && self.nodes[node] <= left {
                whole = node;
                left -= self.nodes[node];
            }
        }
        (whole, Tokens(left))
    }
}
