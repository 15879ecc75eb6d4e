//! The items now in context, fitted so that they add up to what each turn measured.

use serde::{Deserialize, Serialize};

use super::Change;
use super::item::{Departure, Exit, Item, Source};
use super::model::Sizer;
use crate::model::event::Size;
use crate::model::units::{Tokens, Usd};

/// The median of 486 public sessions.
const USUAL_STARTUP: Tokens = Tokens(40_000);

/// An item that no turn has measured yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pending {
    pub item: Item,
    pub size: Size,
    pub pixels: Option<(u32, u32)>,
}

impl Pending {
    pub fn estimate(&self, sizer: Sizer) -> Tokens {
        match self.item.source {
            Source::Image => sizer.image(self.pixels, self.size.bytes),
            _ => sizer.text(self.size),
        }
    }
}

/// What a turn says of the context.
pub struct Measurement {
    pub tokens: Tokens,
    pub line: u64,
    /// How many turns came before.
    pub turns_before: u64,
    /// How many of the pending items it saw.
    pub seen: usize,
    /// The final output count of the turn before, which is the size of its pending output.
    pub previous_output: Option<Tokens>,
    /// The size of `startup`, where `tokens` is itself an estimate built on it.
    pub startup: Option<Tokens>,
    pub sizer: Sizer,
    pub stretch: (f64, Tokens),
}

impl Measurement {
    fn departure(&self, item: Item) -> Change {
        Change::Left(Departure { item, last_turn: self.turns_before })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Context {
    /// Oldest first. Their tokens add up to `tokens`.
    pub items: Vec<Item>,
    pub pending: Vec<Pending>,
    pub tokens: Tokens,
    /// The size of the latest `startup`.
    pub startup: Tokens,
    /// What the host put in the first turn: `startup` and its notices, such as project instructions.
    pub opening: Tokens,
    /// The context has a `startup` that is not about to leave.
    has_startup: bool,
    /// What one token, carried since the first turn, would have cost by now, in dollars.
    price: f64,
    serials: u64,
    /// The log has shown some content. Without any, nothing can be said of noise.
    pub has_content: bool,
    /// No item before this index is leaving.
    first_leaving: Option<usize>,
}

impl Context {
    pub fn next_serial(&self) -> u64 {
        self.serials
    }

    pub fn add(&mut self, mut pending: Pending) {
        pending.item.serial = self.take_serial();
        self.has_content |= pending.size.bytes > 0;
        self.pending.push(pending);
    }

    fn take_serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials - 1
    }

    /// Measured items, then pending ones.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Item> {
        self.items.iter().chain(self.pending.iter().map(|pending| &pending.item))
    }

    pub fn all_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Item> {
        self.items.iter_mut().chain(self.pending.iter_mut().map(|pending| &mut pending.item))
    }

    pub fn cost_so_far(&self, item: &Item) -> Usd {
        Usd::from_dollars(item.tokens.0 as f64 * (self.price - item.entry_price))
    }

    /// Shares a turn's input-side cost among the items that it carried.
    pub fn charge(&mut self, cost: Usd) {
        if !self.tokens.is_zero() {
            self.price += cost.dollars() / self.tokens.0 as f64;
        }
    }

    /// Marks the items from `serial` on that `leaves` picks.
    pub fn mark(&mut self, serial: u64, exit: Exit, leaves: impl Fn(&Item) -> bool) {
        let mark = |item: &mut Item| {
            let picked = item.leaving.is_none() && leaves(item);
            item.leaving = item.leaving.or(picked.then_some(exit));
            picked
        };
        for pending in
            self.pending.iter_mut().rev().take_while(|pending| pending.item.serial >= serial)
        {
            mark(&mut pending.item);
        }
        for (index, item) in
            self.items.iter_mut().enumerate().rev().take_while(|(_, item)| item.serial >= serial)
        {
            if mark(item) {
                self.first_leaving =
                    Some(self.first_leaving.map_or(index, |first| first.min(index)));
                self.has_startup &= item.source != Source::Startup;
            }
        }
    }

    /// Takes out the marked items, moves in the pending ones, and makes the whole add up.
    pub fn fit(&mut self, measured: &Measurement, changes: &mut Vec<Change>) {
        let mut new = self.estimate_pending(measured);
        for item in new.extract_if(.., |item| item.leaving.is_some()) {
            let item = Item { tokens: Tokens::ZERO, entry_price: self.price, ..item };
            changes.push(measured.departure(item));
        }
        if let Some(first) = self.first_leaving.take() {
            let gone: Vec<_> =
                self.items.extract_if(first.., |item| item.leaving.is_some()).collect();
            for item in gone {
                self.tokens -= item.tokens;
                changes.push(measured.departure(item));
            }
        }

        let estimated: Tokens = new.iter().map(|item| item.tokens).sum();
        let growth = measured.tokens - self.tokens;
        let (factor, slack) = measured.stretch;
        let (explained, rest) = if !self.has_startup {
            let explained =
                measured.startup.map_or(estimated.min(growth), |startup| growth - startup);
            (if new.is_empty() { Tokens::ZERO } else { explained }, Source::Startup)
        } else if measured.tokens < self.tokens
            || growth > estimated.times(factor) + slack
            || new.is_empty()
        {
            (estimated, Source::Unattributed)
        } else {
            (growth, Source::Unattributed)
        };
        let lacks_beginning =
            measured.turns_before == 0 && new.iter().any(|item| item.missing.is_some());
        let mut shares: Vec<_> = new.iter().map(|item| item.tokens).collect();
        explained.apportion(&mut shares);
        for (item, tokens) in new.into_iter().zip(shares) {
            self.enter(Item { tokens, ..item });
        }

        if rest == Source::Startup {
            let unexplained = measured.tokens - self.tokens;
            // A log that starts in mid-conversation hides history as well as a system prompt.
            let hides_history = lacks_beginning && unexplained > USUAL_STARTUP.times(2.0);
            (self.startup, self.has_startup) =
                (if hides_history { USUAL_STARTUP } else { unexplained }, true);
            self.enter_unlogged(Source::Startup, self.startup, measured);
        }
        if measured.tokens > self.tokens {
            self.enter_unlogged(Source::Unattributed, measured.tokens - self.tokens, measured);
        }
        if self.tokens > measured.tokens {
            self.shrink(measured, changes);
        }
        if measured.turns_before == 0 {
            let notices = self.items.iter().filter(|item| item.source == Source::Notice);
            self.opening = self.startup + notices.map(|item| item.tokens).sum();
        }
    }

    fn enter_unlogged(&mut self, source: Source, tokens: Tokens, measured: &Measurement) {
        let (serial, line, turn) = (self.take_serial(), measured.line, measured.turns_before);
        self.enter(Item { serial, line, turn, source, tokens, ..Item::default() });
    }

    fn enter(&mut self, item: Item) {
        self.tokens += item.tokens;
        // A weightless call or result can still make an earlier one stale.
        if !item.tokens.is_zero() || item.tool.is_some() || item.source == Source::Startup {
            self.items.push(Item { entry_price: self.price, ..item });
        }
    }

    fn estimate_pending(&mut self, measured: &Measurement) -> Vec<Item> {
        let estimate = |pending: Pending| Item {
            tokens: pending.estimate(measured.sizer),
            turn: measured.turns_before,
            ..pending.item
        };
        let mut items: Vec<_> = self.pending.drain(..measured.seen).map(estimate).collect();
        if let Some(output) = measured.previous_output {
            share_output(&mut items, output);
        }
        items
    }

    /// Removes old thinking, then the oldest tool results, then whatever else is oldest.
    fn shrink(&mut self, measured: &Measurement, changes: &mut Vec<Change>) {
        let likeliest_first: [fn(&Item, bool) -> bool; 5] = [
            |item, is_old| is_old && item.source == Source::Thinking,
            |item, is_old| is_old && matches!(item.source, Source::ToolResult | Source::Image),
            |item, _| item.source == Source::Unattributed,
            |item, _| item.source != Source::Startup,
            |_, _| true,
        ];
        for is_candidate in likeliest_first {
            for index in 0..self.items.len() {
                let excess = self.tokens - measured.tokens;
                if excess.is_zero() {
                    break;
                }
                let item = &mut self.items[index];
                if !item.tokens.is_zero() && is_candidate(item, item.turn < measured.turns_before) {
                    let cut = excess.min(item.tokens);
                    item.tokens -= cut;
                    // The record's bytes go with the last of its tokens.
                    let record_bytes = if item.tokens.is_zero() { item.record_bytes } else { 0 };
                    let part = Item { tokens: cut, record_bytes, ..item.clone() };
                    if item.source == Source::Startup {
                        self.startup = item.tokens;
                    }
                    self.tokens -= cut;
                    changes.push(measured.departure(part));
                }
            }
        }
        self.items.retain(|item| !item.tokens.is_zero() || item.source == Source::Startup);
    }
}

/// Gives a reply's items its exact output count. Thinking is often logged without its text, so it
/// gets whatever the visible items leave over.
fn share_output(items: &mut [Item], output: Tokens) {
    let sum_of = |wanted: fn(Source) -> bool| {
        items.iter().filter(|item| wanted(item.source)).map(|item| item.tokens).sum::<Tokens>()
    };
    let is_thinking: fn(Source) -> bool = |source| source == Source::Thinking;
    let hidden = output - (sum_of(Source::is_model_output) - sum_of(is_thinking));
    let (wanted, total) = if hidden > sum_of(is_thinking) && !sum_of(is_thinking).is_zero() {
        (is_thinking, hidden)
    } else {
        (Source::is_model_output as fn(Source) -> bool, output)
    };
    let mut shares: Vec<_> =
        items.iter().filter(|item| wanted(item.source)).map(|item| item.tokens).collect();
    total.apportion(&mut shares);
    for (item, share) in items.iter_mut().filter(|item| wanted(item.source)).zip(shares) {
        item.tokens = share;
    }
}
