//! What each item has cost to carry, up to any turn.
//!
//! A turn's input-side cost is shared among the items that it was sent, by size. So an item costs
//! `tokens × Σ (input-side cost / context)`, over the turns that carried it. The fold keeps the
//! same sum for the items now in context, in `session/context.rs`.

use crate::model::units::{Tokens, Usd};
use crate::report::health::NoiseKind;
use crate::session::context::Context;
use crate::session::history::{History, ItemSpan};
use crate::session::item::Item;

pub struct ItemCosts<'a> {
    /// In the order of the log.
    pub spans: Vec<ItemSpan<'a>>,
    /// What one token, carried from the start, had cost after each number of turns, in dollars.
    running_prices: Vec<f64>,
}

/// An item as of some turn, with the parts in which it left put back together.
#[derive(Clone, Copy)]
pub struct CarriedItem<'a> {
    pub item: &'a Item,
    pub tokens: Tokens,
    pub turns_carried: u64,
    pub cost: Usd,
    pub in_context: bool,
    /// `None` until the items have been judged.
    pub noise: Option<NoiseKind>,
}

impl<'a> ItemCosts<'a> {
    pub fn new(history: &'a History, context: &'a Context) -> Self {
        let mut price = 0.0;
        let mut running_prices = vec![price];
        for turn in history.main_turns() {
            if !turn.context.is_zero() {
                price += turn.input_side().dollars() / turn.context.0 as f64;
            }
            running_prices.push(price);
        }
        Self { spans: history.spans(context), running_prices }
    }

    /// The cost of `span` in the turns up to and including `turn`.
    pub fn cost(&self, span: &ItemSpan<'_>, turn: u64) -> Usd {
        let entered = span.item.entered_after();
        let last = span.last_turn.min(turn).max(entered);
        let per_token = self.running_prices[last as usize] - self.running_prices[entered as usize];
        Usd::from_dollars(span.item.tokens.0 as f64 * per_token)
    }

    /// The items that `turn` carried.
    pub fn carried_by(&self, turn: u64) -> Vec<CarriedItem<'a>> {
        self.items(turn, |span| span.is_carried_by(turn))
    }

    /// The items that entered before `turn`, those that have left included.
    pub fn entered_before(&self, turn: u64) -> Vec<CarriedItem<'a>> {
        self.items(turn, |span| span.item.entered_after() < turn)
    }

    /// Those of the items that [`entered_before`](Self::entered_before) `turn` whose first turn is one
    /// of `first_turns`.
    pub fn first_carried_by(&self, first_turns: &[u64], turn: u64) -> Vec<CarriedItem<'a>> {
        self.items(turn, |span| {
            first_turns.contains(&(span.item.turn + 1)) && span.item.entered_after() < turn
        })
    }

    fn items(&self, turn: u64, is_counted: impl Fn(&ItemSpan<'a>) -> bool) -> Vec<CarriedItem<'a>> {
        let mut items: Vec<CarriedItem<'a>> =
            Vec::with_capacity(self.spans.iter().filter(|span| is_counted(span)).count());
        for span in self.spans.iter().filter(|span| is_counted(span)) {
            let part = CarriedItem {
                item: span.item,
                tokens: span.item.tokens,
                turns_carried: span.last_turn.min(turn).saturating_sub(span.item.turn),
                cost: self.cost(span, turn),
                in_context: span.is_carried_by(turn),
                noise: None,
            };
            match items.last_mut() {
                Some(whole) if whole.item.serial == part.item.serial => whole.add_part(&part),
                _ => items.push(part),
            }
        }
        items
    }
}

impl CarriedItem<'_> {
    fn add_part(&mut self, part: &Self) {
        // An item that came back after a dip is the same tokens again.
        if part.item.returned_after == self.item.returned_after {
            self.tokens += part.tokens;
        }
        self.cost += part.cost;
        self.turns_carried = self.turns_carried.max(part.turns_carried);
        self.in_context = self.in_context || part.in_context;
    }
}
