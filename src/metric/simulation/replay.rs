//! One pass over the turns under one policy.
//!
//! A turn can read from the cache what the real turn read, less what the policy has removed, and
//! only up to the first item that the policy changed for this turn.

use std::collections::VecDeque;

use super::stack::Stack;
use super::{MaskTiming, PhaseStart, Policy, Saving, Simulator};
use crate::metric::advice::{AFTER_COMPACTION, SUMMARY};
use crate::model::units::{Tokens, Usd};
use crate::session::item::{Item, Source};
use crate::session::turn::Turn;

/// What is left in place of a masked result, or of one that is given by reference.
const PLACEHOLDER: Tokens = Tokens(20);

pub struct Replay<'a> {
    of: &'a Simulator<'a>,
    policy: Policy,
    real: Stack,
    simulated: Stack,
    /// What the policy may still drop or mask, oldest first.
    droppable: VecDeque<usize>,
    images: VecDeque<usize>,
    unmasked: VecDeque<usize>,
    /// Results that are old enough to mask, and their size.
    maskable: (Vec<usize>, Tokens),
    /// The summary of a simulated compaction.
    summary: Tokens,
    startup: Tokens,
    first_changed: Option<usize>,
    saving: Saving,
}

impl<'a> Replay<'a> {
    pub fn new(of: &'a Simulator<'a>, policy: Policy) -> Self {
        Self {
            of,
            policy,
            real: Stack::new(of.lives.len()),
            simulated: Stack::new(of.lives.len()),
            droppable: VecDeque::new(),
            images: VecDeque::new(),
            unmasked: VecDeque::new(),
            maskable: Default::default(),
            summary: Tokens::ZERO,
            startup: Tokens::ZERO,
            first_changed: None,
            saving: Saving::default(),
        }
    }

    pub fn run(mut self) -> Saving {
        let (lives, turns) = (&self.of.lives, &self.of.timeline.turns);
        let (mut entering, mut leaving) =
            (self.of.by_entry.iter().peekable(), self.of.by_exit.iter().peekable());
        for (before, entry) in turns.iter().enumerate() {
            let turn = &entry.turn;
            while let Some(&index) = leaving.next_if(|&&index| lives[index].last_turn < turn.number)
            {
                self.leave(index);
            }
            let carried_over = self.real.total();
            while let Some(&index) =
                entering.next_if(|&&index| lives[index].item.turn < turn.number)
            {
                self.enter(index);
            }
            if before > 0 && turns[before - 1].phase != entry.phase {
                self.start_phase(entry.phase);
            }
            let is_cold =
                self.of.cache.in_use() && turn.own.usage.cache_read.times(2.0) < carried_over;
            self.trim(turn, is_cold);
            self.price(turn);
        }
        self.saving
    }

    fn item(&self, index: usize) -> &'a Item {
        self.of.lives[index].item
    }

    fn size(&self) -> Tokens {
        self.simulated.total() + self.summary
    }

    fn leave(&mut self, index: usize) {
        self.real.set(index, Tokens::ZERO);
        self.simulated.set(index, Tokens::ZERO);
        if self.item(index).source == Source::Startup {
            self.startup -= self.item(index).tokens;
            // The real session has compacted or started again, which replaces any summary.
            self.summary = Tokens::ZERO;
        }
    }

    fn enter(&mut self, index: usize) {
        let (item, policy) = (self.item(index), self.policy);
        let is_result = item.source == Source::ToolResult;
        let is_large =
            |from: u64| item.source == Source::Image || is_result && u64::from(item.bytes) >= from;
        let size = match policy.max_result_bytes {
            _ if policy.reference_from_bytes.is_some_and(is_large) => item.tokens.min(PLACEHOLDER),
            Some(most) if is_result && u64::from(item.bytes) > most => {
                item.tokens.times(most as f64 / f64::from(item.bytes))
            }
            _ => item.tokens,
        };
        self.real.set(index, item.tokens);
        self.simulated.set(index, size);
        match item.source {
            Source::Startup => return self.startup += size,
            Source::Image => self.images.push_back(index),
            Source::ToolResult => self.unmasked.push_back(index),
            _ => {}
        }
        self.droppable.push_back(index);
    }

    fn shrink(&mut self, index: usize, to: Tokens) {
        if self.simulated.get(index) > to {
            self.simulated.set(index, to);
            self.first_changed = Some(self.first_changed.map_or(index, |first| first.min(index)));
        }
    }

    fn drop_oldest_while(&mut self, goes: impl Fn(&Self, &Item) -> bool) {
        while let Some(&index) =
            self.droppable.front().filter(|&&index| goes(self, self.item(index)))
        {
            self.droppable.pop_front();
            self.shrink(index, Tokens::ZERO);
        }
    }

    fn start_phase(&mut self, phase: usize) {
        let Some(start) = self.policy.phases else { return };
        let first = self.of.timeline.phases[phase].first_serial;
        let mut earlier = self
            .droppable
            .iter()
            .copied()
            .take_while(|&index| self.item(index).serial < first)
            .collect::<Vec<_>>();
        let reply = earlier.iter().rposition(|&index| self.item(index).source == Source::Reply);
        self.droppable.drain(..earlier.len());
        if let Some(reply) = reply.filter(|_| start == PhaseStart::WithLastReply) {
            self.droppable.push_front(earlier.remove(reply));
        }
        earlier.into_iter().for_each(|index| self.shrink(index, Tokens::ZERO));
        self.summary = Tokens::ZERO;
    }

    fn trim(&mut self, turn: &Turn, is_cold: bool) {
        let (policy, age) = (self.policy, |item: &Item| turn.number - item.turn);
        if let Some(turns) = policy.keep_turns {
            self.drop_oldest_while(|_, item| age(item) > turns);
        }
        while policy.keep_images.is_some_and(|kept| self.images.len() as u64 > kept) {
            self.images.pop_front().into_iter().for_each(|index| self.shrink(index, Tokens::ZERO));
        }
        if let Some((turns, timing)) = policy.mask {
            while let Some(index) =
                self.unmasked.pop_front_if(|&mut index| age(self.of.lives[index].item) > turns)
            {
                self.maskable.0.push(index);
                self.maskable.1 += self.simulated.get(index) - PLACEHOLDER;
            }
            let is_due = match timing {
                MaskTiming::EveryTurn => true,
                MaskTiming::InBatches(batch) => self.maskable.1 >= batch,
                MaskTiming::WhenCold => is_cold,
            };
            if is_due {
                std::mem::take(&mut self.maskable)
                    .0
                    .into_iter()
                    .for_each(|index| self.shrink(index, PLACEHOLDER));
            }
        }
        // What has just been added is needed for this turn, whatever its size.
        if let Some(budget) = policy.token_budget {
            self.drop_oldest_while(|replay, item| age(item) > 1 && replay.size() > budget);
        }
        if policy.compact_at.is_some_and(|limit| self.size() > limit) {
            self.compact(turn, is_cold);
        }
    }

    fn compact(&mut self, turn: &Turn, is_cold: bool) {
        let is_new = |index: &&usize| self.item(**index).turn + 1 == turn.number;
        let new: Tokens = self
            .droppable
            .iter()
            .rev()
            .take_while(is_new)
            .map(|&index| self.simulated.get(index))
            .sum();
        let summarised = self.size() - new;
        if summarised - self.startup < AFTER_COMPACTION.times(2.0) {
            return;
        }
        self.drop_oldest_while(|_, item| item.turn + 1 < turn.number);
        self.summary = AFTER_COMPACTION;
        self.saving.tokens -= summarised.0 as i64;
        if let Some(rates) = turn.rates(&self.of.session.models) {
            let rate = if is_cold { rates.input } else { self.of.cache.carry_rate(&rates) };
            self.saving.net -= Usd::of(summarised, rate) + Usd::of(SUMMARY, rates.output);
        }
    }

    fn price(&mut self, turn: &Turn) {
        let (usage, size, changed) = (turn.own.usage, self.size(), self.first_changed.take());
        // A turn of several requests is replayed as one, and scaled back up.
        let requests = usage.prompt().share_of(turn.context).max(1.0);
        let [real_read, real_input] =
            [usage.cache_read, usage.input].map(|tokens| tokens.times(1.0 / requests));
        let (index, into) = self.real.locate(real_read);
        let mut read = self.simulated.before(index) + into.min(self.simulated.get(index));
        if read > self.startup {
            read += self.summary;
        }
        if let Some(changed) = changed {
            read = read.min(self.simulated.before(changed));
        }
        self.saving.tokens += (turn.context.since(size) as f64 * requests).round() as i64;

        let Some(price) = self.of.session.models[turn.own.model].price else { return };
        let listed = |size: Tokens, read: Tokens| {
            let rates = price.rates(size, turn.modifiers);
            let write_rate = match usage.cache_write {
                Tokens::ZERO => self.of.cache.write_rate(&rates),
                written => rates.cost(&usage, 0).cache_write_usd.dollars() * 1e6 / written.0 as f64,
            };
            let input = real_input.min(size - read);
            Usd::of(read, rates.cache_read)
                + Usd::of(input, rates.input)
                + Usd::of(size - read - input, write_rate)
        };
        let real = listed(turn.context, real_read);
        self.saving.net += turn.input_side().times((real - listed(size, read)).share_of(real));
    }
}
