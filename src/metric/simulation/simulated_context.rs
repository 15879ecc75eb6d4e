//! The context that a policy leaves, and how much of it the cache holds.
//!
//! Each item is known by its index in the recording. A turn can read from the cache what the real
//! turn read, less what the policy has removed, and only up to the first thing that the policy
//! changed for this turn.

use std::collections::VecDeque;

use super::prefix_sums::PrefixSums;
use super::recording::{ItemPlace, RecordedItem};
use crate::metric::regrowth::Regrowth;
use crate::model::collections::Map;
use crate::model::id::Serial;
use crate::model::source::ItemSource;
use crate::model::units::Tokens;

pub struct SimulatedContext<'a> {
    items: &'a [RecordedItem],
    /// Zero for an item that is not there.
    sizes: PrefixSums,
    /// `startup` and the opening notices, which no policy drops.
    opening: Tokens,
    /// The other items, oldest first. Some may have left already.
    droppable: VecDeque<usize>,
    /// What follows the opening and is no real item: a summary and what the agent fetched again, or
    /// what a real compaction removed and the policy keeps.
    unlisted: Tokens,
    /// How much of `unlisted` the last turn was sent.
    cached_unlisted: Tokens,
    /// What the agent has yet to fetch again.
    regrowth: Regrowth,
    /// The first item that the policy has changed for the current turn.
    first_changed: Option<usize>,
    /// All after the opening has been replaced for the current turn.
    is_replaced: bool,
    /// The size to which the policy has cut each item that comes back after a dip.
    cut_to: Map<Serial, Tokens>,
}

impl<'a> SimulatedContext<'a> {
    pub fn new(items: &'a [RecordedItem]) -> Self {
        Self {
            items,
            sizes: PrefixSums::new(items.len()),
            opening: Tokens::ZERO,
            droppable: VecDeque::new(),
            unlisted: Tokens::ZERO,
            cached_unlisted: Tokens::ZERO,
            regrowth: Regrowth::default(),
            first_changed: None,
            is_replaced: false,
            cut_to: Map::default(),
        }
    }

    pub fn size(&self) -> Tokens {
        self.sizes.total() + self.unlisted
    }

    pub fn opening(&self) -> Tokens {
        self.opening
    }

    pub fn size_of(&self, index: usize) -> Tokens {
        self.sizes.get(index)
    }

    /// The size of the items that turn `number` is the first to carry.
    pub fn newest(&self, number: u32) -> Tokens {
        let is_new = |index: &&usize| self.items[**index].turn + 1 == number;
        self.droppable.iter().rev().take_while(is_new).map(|&index| self.sizes.get(index)).sum()
    }

    pub fn enter(&mut self, index: usize, mut size: Tokens) {
        let item = &self.items[index];
        if item.comes_back
            && let Some(&cut) = self.cut_to.get(&item.serial)
        {
            size = size.min(cut);
        }
        self.sizes.set(index, size);
        if item.is_opening {
            self.opening += size;
        } else if item.entered_after > item.turn {
            // An item that comes back after a dip is among the oldest.
            self.droppable.push_front(index);
        } else {
            self.droppable.push_back(index);
        }
    }

    /// Removes an item because it left the real context.
    pub fn leave(&mut self, index: usize) {
        if self.items[index].is_opening {
            self.opening -= self.sizes.get(index);
        }
        self.sizes.set(index, Tokens::ZERO);
    }

    /// Follows a real session that has compacted or started again, which replaces any summary.
    pub fn forget_unlisted(&mut self) {
        self.unlisted = Tokens::ZERO;
        self.cached_unlisted = Tokens::ZERO;
        self.regrowth = Regrowth::default();
    }

    /// Keeps `tokens` that the real context has lost.
    pub fn keep_unlisted(&mut self, tokens: Tokens) {
        self.unlisted += tokens;
    }

    pub fn shrink(&mut self, index: usize, to: Tokens) {
        if self.items[index].comes_back {
            self.cut_to.insert(self.items[index].serial, to);
        }
        if self.sizes.get(index) > to {
            self.sizes.set(index, to);
            self.first_changed = Some(self.first_changed.map_or(index, |first| first.min(index)));
        }
    }

    /// Drops the oldest items for as long as `goes` holds of the next, and of the context's size.
    pub fn drop_oldest_while(&mut self, goes: impl Fn(&RecordedItem, Tokens) -> bool) {
        while let Some(&index) = self.droppable.front() {
            if !goes(&self.items[index], self.size()) {
                break;
            }
            self.droppable.pop_front();
            self.shrink(index, Tokens::ZERO);
        }
    }

    /// Drops the items before `first_kept`, except for the last reply if `keeps_reply`.
    pub fn drop_before(&mut self, first_kept: Serial, keeps_reply: bool) {
        let is_earlier = |index: &&usize| self.items[**index].serial < first_kept;
        let count = self.droppable.iter().take_while(is_earlier).count();
        let mut earlier: Vec<usize> = self.droppable.drain(..count).collect();
        let is_reply = |index: &usize| self.items[*index].source == ItemSource::Reply;
        if keeps_reply && let Some(position) = earlier.iter().rposition(is_reply) {
            let reply = earlier.remove(position);
            self.droppable.push_front(reply);
        }
        for index in earlier {
            self.shrink(index, Tokens::ZERO);
        }
    }

    /// Puts a summary of `size` after the opening. The agent then fetches `regrowth` again.
    pub fn replace_unlisted(&mut self, size: Tokens, regrowth: Tokens) {
        if !size.is_zero() || !self.unlisted.is_zero() {
            self.is_replaced = true;
        }
        self.unlisted = size;
        self.cached_unlisted = Tokens::ZERO;
        self.regrowth = Regrowth::of(regrowth);
    }

    /// What the cache holds of this context, if it held the real one up to `place`.
    pub fn cached_up_to(&self, place: ItemPlace) -> Tokens {
        let ItemPlace { whole_items, tokens, is_past_opening } = place;
        let mut cached = self.sizes.before(whole_items) + self.cached_part(whole_items, tokens);
        if is_past_opening {
            cached += self.cached_unlisted;
        }
        self.unchanged_part(cached)
    }

    /// What the cache holds of an item, if it held `tokens` of the real one. Of an item that the
    /// policy has made larger it holds the same share.
    fn cached_part(&self, index: usize, tokens: Tokens) -> Tokens {
        let size = self.sizes.get(index);
        match self.items.get(index) {
            Some(real) if size > real.tokens => size.times(tokens.share_of(real.tokens)),
            _ => tokens.min(size),
        }
    }

    /// How much of `cached` lies before the first change.
    pub fn unchanged_part(&self, cached: Tokens) -> Tokens {
        if self.is_replaced {
            return cached.min(self.opening);
        }
        match self.first_changed {
            Some(changed) => cached.min(self.sizes.before(changed) + self.cached_unlisted),
            None => cached,
        }
    }

    /// Notes that the context has been sent, and lets the agent fetch the next part of the regrowth.
    pub fn end_turn(&mut self) {
        self.first_changed = None;
        self.is_replaced = false;
        self.cached_unlisted = self.unlisted;
        self.unlisted += self.regrowth.next_turn();
    }
}
