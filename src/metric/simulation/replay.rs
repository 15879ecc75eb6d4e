//! One pass over a recording under one policy.
//!
//! A policy with its own point of compaction *undoes* the compactions that the host made at another:
//! their requests are not paid for, what they removed stays, and what the agent then fetched again
//! is taken off the growth that followed.

use std::collections::VecDeque;
use std::ops::{AddAssign, Sub};

use super::policy::{ContextPolicy, MaskTiming, Masking, PhaseStart};
use super::recording::{RecordedCompaction, RecordedItem, Recording, TurnPlace};
use super::simulated_context::SimulatedContext;
use crate::metric::recorded_turn::{CacheChange, RecordedTurn, SentPrompt, Terms, Tier};
use crate::metric::regrowth::{self, REGROWTH, Regrowth};
use crate::model::collections::Map;
use crate::model::id::Serial;
use crate::model::source::ItemSource;
use crate::model::units::{Tokens, Usd};
use crate::pricing::rates::ModelPrice;

/// What is left in place of a masked result, or of one that is given by reference.
const PLACEHOLDER: Tokens = Tokens(20);

/// The share of each of some items that is never sent.
pub type Trims = Map<Serial, f64>;

/// What a policy saves in the counted turns. A saving is negative if it makes things worse.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PolicySaving {
    pub tokens: i64,
    /// With the cache priced in.
    pub net: Usd,
    /// How many more compactions there are than there really were.
    pub compactions: i64,
    pub restarts: i64,
    pub cut_results: i64,
}

impl AddAssign for PolicySaving {
    fn add_assign(&mut self, other: Self) {
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.net += other.net;
        self.compactions += other.compactions;
        self.restarts += other.restarts;
        self.cut_results += other.cut_results;
    }
}

impl Sub for PolicySaving {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.saturating_sub(other.tokens),
            net: self.net - other.net,
            compactions: self.compactions - other.compactions,
            restarts: self.restarts - other.restarts,
            cut_results: self.cut_results - other.cut_results,
        }
    }
}

pub fn replay(recording: &Recording, policy: &ContextPolicy) -> PolicySaving {
    replay_trimmed(recording, policy, &Trims::default())
}

pub fn replay_trimmed(
    recording: &Recording,
    policy: &ContextPolicy,
    trims: &Trims,
) -> PolicySaving {
    let mut replay = Replay::new(recording, policy, trims);
    let mut undone = recording.compactions.iter().filter(|real| policy.undoes(real)).peekable();
    let mut total = PolicySaving::default();
    for (number, (turn, place)) in (1..).zip(recording.turns.iter().zip(&recording.places)) {
        let step = Step { number, turn, place, price: recording.price_at(place) };
        let just_undone = undone.next_if(|real| real.turn == number);
        let is_undone_request =
            undone.peek().is_some_and(|real| real.is_request_a_turn && real.turn == number + 1);
        replay.saving = PolicySaving::default();
        replay.follow_items(&step, just_undone);
        if is_undone_request {
            replay.saving.tokens += turn.usage.prompt().since(Tokens::ZERO);
            replay.saving.net += turn.cost;
        } else {
            replay.send(&step, just_undone);
        }
        if turn.is_counted {
            total += replay.saving;
        }
    }
    if policy.terms.tier == Some(Tier::Standard) {
        let counted = recording.premium_subagent_turns.iter().filter(|turn| turn.is_counted);
        total.net += counted.map(|turn| turn.premium).sum();
    }
    total
}

/// The turn that is being replayed.
struct Step<'a> {
    number: u32,
    turn: &'a RecordedTurn,
    place: &'a TurnPlace,
    price: Option<&'a ModelPrice>,
}

impl Step<'_> {
    /// An item that this turn is the first to carry has the age 1.
    fn age_of(&self, item: &RecordedItem) -> u64 {
        u64::from(self.number - item.turn)
    }
}

struct Replay<'a> {
    recording: &'a Recording,
    policy: &'a ContextPolicy,
    trims: &'a Trims,
    context: SimulatedContext<'a>,
    /// How many of the recording's items have entered, and how many have left.
    entered: usize,
    left: usize,
    /// What the policy may still drop or mask, oldest first.
    images: VecDeque<usize>,
    unmasked: VecDeque<usize>,
    /// Results that are old enough to mask, and what masking them would remove.
    maskable: Vec<usize>,
    maskable_tokens: Tokens,
    /// What the real agent fetched again after an undone compaction, and how much of that is due to
    /// be taken off the next items.
    undone_regrowth: Regrowth,
    undone_regrowth_due: Tokens,
    last_phase: Option<u32>,
    last_sent: Tokens,
    /// A prompt has entered since the last turn.
    has_new_prompt: bool,
    /// The current turn's saving.
    saving: PolicySaving,
}

impl<'a> Replay<'a> {
    fn new(recording: &'a Recording, policy: &'a ContextPolicy, trims: &'a Trims) -> Self {
        Self {
            recording,
            policy,
            trims,
            context: SimulatedContext::new(&recording.items),
            entered: 0,
            left: 0,
            images: VecDeque::new(),
            unmasked: VecDeque::new(),
            maskable: Vec::new(),
            maskable_tokens: Tokens::ZERO,
            undone_regrowth: Regrowth::default(),
            undone_regrowth_due: Tokens::ZERO,
            last_phase: None,
            last_sent: Tokens::ZERO,
            has_new_prompt: false,
            saving: PolicySaving::default(),
        }
    }

    /// Lets the items leave and enter that really did before this turn.
    fn follow_items(&mut self, step: &Step<'_>, undone: Option<&RecordedCompaction>) {
        let Recording { items, by_entry, by_exit, .. } = self.recording;
        let size_before = self.context.size();
        let opening_before = self.context.opening();
        while let Some(index) = by_exit.get(self.left).map(|&index| index as usize)
            && items[index].last_turn < step.number
        {
            self.left += 1;
            self.context.leave(index);
            if items[index].source == ItemSource::Startup && undone.is_none() {
                self.context.forget_unlisted();
                self.undone_regrowth = Regrowth::default();
            }
        }
        let lost = size_before - self.context.size();
        let opening_kept = self.context.opening();

        self.undone_regrowth_due += self.undone_regrowth.next_turn();
        while let Some(index) = by_entry.get(self.entered).map(|&index| index as usize)
            && items[index].entered_after < step.number
        {
            self.entered += 1;
            let item = &items[index];
            let mut size = self.size_on_entry(item);
            if undone.is_some() && item.is_opening {
                size = size.min(opening_before - self.context.opening());
            } else if undone.is_some() && is_left_by_compaction(item) {
                size = Tokens::ZERO;
            } else if !item.is_opening {
                let not_fetched = size.min(self.undone_regrowth_due);
                self.undone_regrowth_due -= not_fetched;
                size -= not_fetched;
            }
            self.enter(index, size);
        }
        if self.undone_regrowth.is_over() {
            self.undone_regrowth_due = Tokens::ZERO;
        }
        if let Some(real) = undone {
            let opened_again = self.context.opening() - opening_kept;
            self.context.keep_unlisted(lost + real.unsent - opened_again);
            self.take_back(real, step);
        }
    }

    /// Takes back the price of a real compaction, and the regrowth that followed it.
    fn take_back(&mut self, real: &RecordedCompaction, step: &Step<'_>) {
        self.saving.compactions -= 1;
        self.undone_regrowth = Regrowth::of(REGROWTH);
        if real.is_request_a_turn {
            return;
        }
        let summarised = self.recording.turns[step.number as usize - 2].prompt.size;
        self.saving.tokens += summarised.since(Tokens::ZERO);
        if let Some(price) = step.price {
            let as_ran = Terms::default();
            let was_cold = real.idle_seconds > step.turn.lifetime_seconds(as_ran);
            self.saving.net += step.turn.summary_cost(summarised, was_cold, as_ran, price);
        }
    }

    fn enter(&mut self, index: usize, size: Tokens) {
        let item = &self.recording.items[index];
        self.context.enter(index, size);
        let is_returning = item.entered_after > item.turn;
        let push = if is_returning { VecDeque::push_front } else { VecDeque::push_back };
        match item.source {
            ItemSource::Image => push(&mut self.images, index),
            ItemSource::ToolResult if self.policy.mask.is_some() => push(&mut self.unmasked, index),
            ItemSource::Prompt => self.has_new_prompt = true,
            _ => {}
        }
    }

    /// An item's size once the policy has trimmed it, replaced it by a reference or cut it short.
    fn size_on_entry(&mut self, item: &RecordedItem) -> Tokens {
        let policy = self.policy;
        let is_result = item.source == ItemSource::ToolResult;
        let mut bytes = u64::from(item.bytes);
        let mut size = item.tokens;
        if policy.undoes_output_cap && item.uncut_bytes > item.bytes {
            bytes = u64::from(item.uncut_bytes);
            size +=
                Tokens(bytes - u64::from(item.bytes)).times(self.recording.result_tokens_per_byte);
        }
        if let Some(least) = policy.reference_from_bytes
            && (item.source == ItemSource::Image || is_result && bytes >= least)
        {
            return size.min(PLACEHOLDER);
        }
        let mut share_removed = self.trims.get(&item.serial).copied().unwrap_or(0.0);
        if let Some(kept) = policy.output_cap.and_then(|cap| item.cut_by(cap, bytes)) {
            share_removed = share_removed.max(1.0 - kept as f64 / bytes as f64);
            if item.entered_after == item.turn {
                self.saving.cut_results += 1;
            }
        }
        if share_removed <= 0.0 {
            return size;
        }
        size.times(1.0 - share_removed * (1.0 - policy.outlook.share_fetched_anyway()))
    }

    /// Applies the rules that act before a turn, and prices the turn.
    fn send(&mut self, step: &Step<'_>, undone: Option<&RecordedCompaction>) {
        let ContextPolicy { terms, outlook, .. } = *self.policy;
        let change = step.turn.cache_change(terms, outlook);
        let is_cold = match (undone, change) {
            (Some(real), _) => real.idle_seconds > step.turn.lifetime_seconds(terms),
            (None, CacheChange::None) => step.place.is_cold,
            (None, CacheChange::Kept) => false,
            (None, CacheChange::Lost) => true,
        };
        self.apply_rules(step, is_cold);

        let mut read = self.context.cached_up_to(step.place.read);
        if undone.is_some() && !is_cold && !step.turn.prompt.read.is_zero() {
            read = self.context.unchanged_part(self.last_sent);
        } else if undone.is_none() && change == CacheChange::Lost {
            read = Tokens::ZERO;
        } else if change == CacheChange::Kept {
            let unexpired = self.context.cached_up_to(step.place.unexpired_read);
            read += (unexpired - read).times(outlook.share_kept());
        }
        let sent = SentPrompt { size: self.context.size(), read };
        let saved_each = step.turn.prompt.size.since(sent.size);
        self.saving.tokens += (saved_each as f64 * step.turn.requests()).round() as i64;
        if let Some(price) = step.price {
            self.saving.net += step.turn.saving(sent, terms, price);
            if self.saving.cut_results > 0 {
                let extra_turn = step.turn.extra_turn_cost(sent.size, terms, price);
                self.saving.net -= extra_turn.times(outlook.share_fetched_anyway());
            }
        }
        self.context.end_turn();
        self.last_sent = sent.size;
        self.has_new_prompt = false;
    }

    fn apply_rules(&mut self, step: &Step<'_>, is_cold: bool) {
        let policy = self.policy;
        if let Some(start) = policy.phases
            && self.last_phase.is_some_and(|last| last != step.place.phase)
        {
            self.start_phase(step.place.phase, start);
        }
        self.last_phase = Some(step.place.phase);
        if let Some(turns) = policy.keep_turns {
            self.context.drop_oldest_while(|item, _| step.age_of(item) > turns);
        }
        if let Some(kept) = policy.keep_images {
            let dropped = self.images.len().saturating_sub(kept as usize);
            for oldest in self.images.drain(..dropped) {
                self.context.shrink(oldest, Tokens::ZERO);
            }
        }
        if let Some(masking) = policy.mask {
            self.mask(masking, step, is_cold);
        }
        if let Some(budget) = policy.token_budget {
            // What has just been added is needed for this turn, whatever its size.
            self.context.drop_oldest_while(|item, size| step.age_of(item) > 1 && size > budget);
        }
        let size = self.context.size();
        if policy.restarts_when_cold
            && self.has_new_prompt
            && regrowth::is_cold_return(size, step.turn.gap_seconds, is_cold)
            && self.summarise(step).is_some()
        {
            self.saving.restarts += 1;
        } else if policy.compact_at.is_some_and(|limit| size > limit) {
            self.compact(step, is_cold);
        }
    }

    /// Drops what earlier phases added.
    fn start_phase(&mut self, phase: u32, start: PhaseStart) {
        let before = self.context.size();
        let first_own = self.recording.phase_starts[phase as usize];
        self.context.drop_before(first_own, start == PhaseStart::WithLastReply);
        self.context.replace_unlisted(Tokens::ZERO, Tokens::ZERO);
        // A framework hands each named phase what it needs. A coding agent has to look again.
        if !self.recording.has_named_phases {
            let regrowth = self.policy.outlook.regrowth().min(before - self.context.size());
            self.context.replace_unlisted(Tokens::ZERO, regrowth);
        }
    }

    fn mask(&mut self, masking: Masking, step: &Step<'_>, is_cold: bool) {
        while let Some(&index) = self.unmasked.front() {
            if step.age_of(&self.recording.items[index]) <= masking.after_turns {
                break;
            }
            self.unmasked.pop_front();
            self.maskable.push(index);
            self.maskable_tokens += self.context.size_of(index) - PLACEHOLDER;
        }
        let is_due = match masking.timing {
            MaskTiming::EveryTurn => true,
            MaskTiming::InBatches(batch) => self.maskable_tokens >= batch,
            MaskTiming::WhenCold => is_cold,
        };
        if is_due {
            for index in self.maskable.drain(..) {
                self.context.shrink(index, PLACEHOLDER);
            }
            self.maskable_tokens = Tokens::ZERO;
        }
    }

    /// Summarises, and pays for the request that writes the summary.
    fn compact(&mut self, step: &Step<'_>, is_cold: bool) {
        let Some(summarised) = self.summarise(step) else { return };
        self.saving.compactions += 1;
        self.saving.tokens -= summarised.since(Tokens::ZERO);
        if let Some(price) = step.price {
            self.saving.net -=
                step.turn.summary_cost(summarised, is_cold, self.policy.terms, price);
        }
    }

    /// Replaces all but the newest items by a summary, and returns the size of the context without
    /// those. Does nothing if too little would go.
    fn summarise(&mut self, step: &Step<'_>) -> Option<Tokens> {
        let newest = self.context.newest(step.number);
        let summarised = self.context.size() - newest;
        if !regrowth::is_worth_summarising(summarised - self.context.opening()) {
            return None;
        }
        self.context.drop_oldest_while(|item, _| step.age_of(item) > 1);
        self.context
            .replace_unlisted(regrowth::left_beside(newest), self.policy.outlook.regrowth());
        Some(summarised)
    }
}

/// Whether an item that enters with the first turn after a compaction is there because of it.
fn is_left_by_compaction(item: &RecordedItem) -> bool {
    matches!(item.source, ItemSource::Summary | ItemSource::Unattributed)
}
