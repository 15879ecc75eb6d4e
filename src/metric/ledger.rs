//! What each item has cost, up to any turn.

use super::timeline::{Life, Timeline};
use crate::model::units::{Tokens, Usd};
use crate::session::context::Context;
use crate::session::item::Item;

pub struct Ledger<'a> {
    /// In the order of the log.
    pub lives: Vec<Life<'a>>,
    /// What one token, carried from the start, had cost after each number of turns.
    prices: Vec<f64>,
}

/// An item with its parts put back together.
#[derive(Clone, Copy)]
pub struct Holding<'a> {
    pub item: &'a Item,
    pub tokens: Tokens,
    pub turns_carried: u64,
    pub cost: Usd,
    pub in_context: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(timeline: &'a Timeline, context: &'a Context) -> Self {
        let mut prices = vec![0.0];
        for turn in timeline.turns.iter().map(|entry| &entry.turn) {
            let per_token = if turn.context.is_zero() {
                0.0
            } else {
                turn.input_side().dollars() / turn.context.0 as f64
            };
            prices.push(prices[prices.len() - 1] + per_token);
        }
        Self { lives: timeline.lives(context), prices }
    }

    /// Its cost in the turns up to and including `turn`.
    pub fn cost(&self, life: &Life<'_>, turn: u64) -> Usd {
        let last = life.last_turn.min(turn).max(life.item.turn);
        Usd::from_dollars(
            life.item.tokens.0 as f64
                * (self.prices[last as usize] - self.prices[life.item.turn as usize]),
        )
    }

    /// The items that `turn` carried or, `with_departed`, that any turn up to it did.
    pub fn holdings(&self, turn: u64, with_departed: bool) -> Vec<Holding<'a>> {
        let whole = |parts: &[Life<'a>]| {
            let counted = parts
                .iter()
                .filter(|life| life.is_carried_by(turn) || with_departed && life.item.turn < turn);
            let item = counted.clone().next()?.item;
            Some(Holding {
                item,
                tokens: counted.clone().map(|life| life.item.tokens).sum(),
                turns_carried: counted
                    .clone()
                    .map(|life| life.last_turn.min(turn))
                    .max()?
                    .saturating_sub(item.turn),
                cost: counted.clone().map(|life| self.cost(life, turn)).sum(),
                in_context: counted.clone().any(|life| life.is_carried_by(turn)),
            })
        };
        self.lives.chunk_by(|a, b| a.item.serial == b.item.serial).filter_map(whole).collect()
    }
}
