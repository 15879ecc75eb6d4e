//! What really happened on a session's main thread, put in order once for every policy's replay. A
//! recording holds no text and borrows nothing, so those of a whole history fit in memory.

use super::prefix_sums::PrefixSums;
use crate::metric::composition;
use crate::metric::profile::Profile;
use crate::metric::recorded_turn::{RecordedTurn, Terms, Tier, price_of};
use crate::model::collections::{Map, Set};
use crate::model::content::Size;
use crate::model::controls::OutputCap;
use crate::model::dialect::ReplyStyle;
use crate::model::id::{Digest, Serial};
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::model::time::Time;
use crate::model::units::{Tokens, Usd};
use crate::pricing::rates::ModelPrice;
use crate::session::history::{History, ItemSpan};
use crate::session::item::Item;
use crate::session::state::Session;

#[derive(Clone)]
pub struct Recording {
    /// Turn `n` is at index `n - 1`.
    pub turns: Vec<RecordedTurn>,
    /// The items that a turn carried, in the order in which they stand in a request.
    pub items: Vec<RecordedItem>,
    /// The compactions that a turn followed.
    pub compactions: Vec<RecordedCompaction>,
    /// Subagents' turns on the premium tier, which are replayed in no other way.
    pub premium_subagent_turns: Vec<PremiumTurn>,
    /// The log names its phases, as a framework's does.
    pub has_named_phases: bool,
    /// The user writes the agent, and so can give it any policy.
    pub is_own_agent: bool,
    pub uses_cache: bool,
    /// The size of items is known in dollars.
    pub is_priced: bool,
    /// The rate at which the part of a result that the host cut off is sized.
    pub(super) result_tokens_per_byte: f64,
    /// For each turn, how it stood to the items.
    pub(super) places: Vec<TurnPlace>,
    /// Indexes into `items`, by the turn after which they enter.
    pub(super) by_entry: Vec<u32>,
    /// Indexes into `items`, by the last turn that carries them.
    pub(super) by_exit: Vec<u32>,
    /// The first item of each phase.
    pub(super) phase_starts: Vec<Serial>,
    prices: Vec<ModelPrice>,
}

/// One stay of an item, or of a part of one, in the context.
#[derive(Clone, Copy, Debug)]
pub struct RecordedItem {
    pub serial: Serial,
    pub line: u64,
    pub source: ItemSource,
    pub tokens: Tokens,
    pub bytes: u32,
    /// The size of a result before the host cut it. Zero if it was not cut.
    pub uncut_bytes: u32,
    pub is_shell: bool,
    pub has_failed: bool,
    /// The turn that the item followed.
    pub turn: u32,
    /// The stay is from the turn after this one, up to `last_turn`.
    pub entered_after: u32,
    pub last_turn: u32,
    /// The host opened a context with it: `startup`, and the notices that came with that. A host
    /// sends these again in any new context.
    pub is_opening: bool,
    /// The item leaves in a dip, and has another stay.
    pub(super) comes_back: bool,
}

impl RecordedItem {
    pub fn is_over(&self, cap: OutputCap) -> bool {
        self.cut_by(cap, u64::from(self.bytes)).is_some()
    }

    /// The size to which `cap` cuts this item if it has `bytes`. `None` if it passes whole.
    pub(super) fn cut_by(&self, cap: OutputCap, bytes: u64) -> Option<u64> {
        // A host that sends a preview in place of long output still sends the cap's worth of an error.
        let kept = if self.has_failed { cap.kept_bytes.max(cap.bytes) } else { cap.kept_bytes };
        let is_covered =
            self.source == ItemSource::ToolResult && (self.is_shell || !cap.shell_only);
        (is_covered && bytes > cap.bytes.max(kept)).then_some(kept)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RecordedCompaction {
    /// The number of the first turn after it.
    pub turn: u32,
    pub before: Tokens,
    /// The host made it because the context had reached its point of compaction.
    pub is_for_size: bool,
    /// The turn before it is the request that wrote its summary.
    pub(super) is_request_a_turn: bool,
    pub(super) idle_seconds: f64,
    /// An estimate of what came after the last turn and was compacted before any turn saw it.
    pub unsent: Tokens,
}

#[derive(Clone)]
pub struct PremiumTurn {
    pub id: Digest,
    pub time: Option<Time>,
    pub is_counted: bool,
    /// What the turn cost beyond the standard rates.
    pub premium: Usd,
}

#[derive(Clone, Copy, Default)]
pub(super) struct TurnPlace {
    pub phase: u32,
    /// An index into the prices.
    price: Option<u16>,
    /// The turn read under half of what it carried over from the turn before.
    pub is_cold: bool,
    /// How far the turn read from the cache.
    pub read: ItemPlace,
    /// How far it would have read, had nothing expired.
    pub unexpired_read: ItemPlace,
}

/// A place in a request: after so many whole items, and so many tokens into the next.
#[derive(Clone, Copy, Default)]
pub(super) struct ItemPlace {
    pub whole_items: usize,
    pub tokens: Tokens,
    pub is_past_opening: bool,
}

impl Recording {
    pub fn new(profile: &Profile, history: &History) -> Self {
        let session = &profile.session;
        let mut spans = history.spans(&session.context);
        let compactions = recorded_compactions(session, history, &spans);
        // `startup` marks the opening of a context, even if the other items leave it no tokens.
        let matters = |item: &Item| !item.tokens.is_zero() || item.source == ItemSource::Startup;
        spans.retain(|span| span.was_ever_carried() && matters(span.item));
        let items = recorded_items(&spans);
        let mut by_entry: Vec<u32> = (0..items.len() as u32).collect();
        let mut by_exit = by_entry.clone();
        by_entry.order_by_key(|&index| items[index as usize].entered_after);
        by_exit.order_by_key(|&index| items[index as usize].last_turn);
        let mut recording = Self {
            turns: Vec::with_capacity(history.turns.len()),
            result_tokens_per_byte: result_tokens_per_byte(&items),
            items,
            compactions,
            premium_subagent_turns: premium_subagent_turns(profile),
            has_named_phases: session.facts.phase.is_some(),
            is_own_agent: session.facts.phase.is_some()
                || session.facts.framework.is_some()
                || session.dialect.reply_style == ReplyStyle::Recorded,
            uses_cache: profile.cache.in_use(),
            is_priced: composition::is_priced(session),
            places: Vec::with_capacity(history.turns.len()),
            by_entry,
            by_exit,
            phase_starts: history.phases.iter().map(|phase| phase.first_item).collect(),
            prices: Vec::new(),
        };
        recording.add_turns(profile, history);
        recording.locate_reads();
        recording
    }

    pub fn counted_turns(&self) -> impl Iterator<Item = &RecordedTurn> + Clone {
        self.turns.iter().filter(|turn| turn.is_counted)
    }

    /// The largest context of any turn.
    pub fn peak(&self) -> Tokens {
        self.turns.iter().map(|turn| turn.prompt.size).max().unwrap_or_default()
    }

    /// Whether the first turn that carried `item` is counted.
    pub fn is_counted(&self, item: &RecordedItem) -> bool {
        self.turns[item.entered_after as usize].is_counted
    }

    /// Counts only the turns for whose id and time `is_counted` holds.
    pub fn count_only(&mut self, is_counted: impl Fn(Digest, Option<Time>) -> bool) {
        for turn in &mut self.turns {
            turn.is_counted = is_counted(turn.id, turn.time);
        }
        for turn in &mut self.premium_subagent_turns {
            turn.is_counted = is_counted(turn.id, turn.time);
        }
    }

    /// What each item cost to carry in the counted turns, by the rule of `metric/item_cost.rs`.
    pub fn carried_costs(&self) -> Map<Serial, Usd> {
        let mut price = 0.0;
        let mut running_prices = vec![price];
        for turn in &self.turns {
            if turn.is_counted {
                price += turn.input_cost.dollars() / turn.prompt.size.0.max(1) as f64;
            }
            running_prices.push(price);
        }
        let mut costs = Map::<Serial, Usd>::default();
        for item in &self.items {
            let per_token = running_prices[item.last_turn as usize]
                - running_prices[item.entered_after as usize];
            *costs.entry(item.serial).or_default() +=
                Usd::from_dollars(item.tokens.0 as f64 * per_token);
        }
        costs
    }

    pub(super) fn price_at(&self, place: &TurnPlace) -> Option<&ModelPrice> {
        Some(&self.prices[usize::from(place.price?)])
    }

    fn add_turns(&mut self, profile: &Profile, history: &History) {
        let Profile { session, cache, .. } = profile;
        let mut misses = cache.misses().iter().peekable();
        let mut before = None;
        for past in &history.turns {
            let turn = &past.turn;
            let miss = misses.next_if(|miss| miss.turn == turn.number);
            let price = price_of(turn, session);
            self.turns.push(RecordedTurn::new(turn, before, miss, price, session, cache));
            let price = price.and_then(|price| self.index_of_price(price));
            self.places.push(TurnPlace { phase: past.phase as u32, price, ..TurnPlace::default() });
            before = Some(turn);
        }
    }

    fn index_of_price(&mut self, price: &ModelPrice) -> Option<u16> {
        if let Some(known) = self.prices.iter().rposition(|known| known == price) {
            return u16::try_from(known).ok();
        }
        self.prices.push(*price);
        u16::try_from(self.prices.len() - 1).ok()
    }

    /// Goes through the real context turn by turn, to find where each turn's cache read ended.
    fn locate_reads(&mut self) {
        let mut context = PrefixSums::new(self.items.len());
        let opening_items = self.items.partition_point(|item| item.is_opening);
        let mut entering = self.by_entry.iter().map(|&index| index as usize).peekable();
        let mut leaving = self.by_exit.iter().map(|&index| index as usize).peekable();
        for (number, (turn, place)) in (1..).zip(self.turns.iter().zip(&mut self.places)) {
            while let Some(index) = leaving.next_if(|&index| self.items[index].last_turn < number) {
                context.set(index, Tokens::ZERO);
            }
            place.is_cold = self.uses_cache && turn.usage.cache_read.times(2.0) < context.total();
            while let Some(index) =
                entering.next_if(|&index| self.items[index].entered_after < number)
            {
                context.set(index, self.items[index].tokens);
            }
            let opening = context.before(opening_items);
            let place_after = |read| {
                let (whole_items, tokens) = context.locate(read);
                ItemPlace { whole_items, tokens, is_past_opening: read > opening }
            };
            place.read = place_after(turn.prompt.read);
            if !turn.expired.is_zero() {
                place.unexpired_read = place_after(turn.prompt.read + turn.expired);
            }
        }
    }
}

/// The least-squares rate, `Σ(tokens × bytes) / Σ(bytes²)`. That goes by the large results, since
/// much of a small one, such as a preview, is the wrapping that every result has.
fn result_tokens_per_byte(items: &[RecordedItem]) -> f64 {
    let mut products = 0.0;
    let mut squares = 0.0;
    for item in items.iter().filter(|item| item.source == ItemSource::ToolResult) {
        let bytes = f64::from(item.bytes);
        products += item.tokens.0 as f64 * bytes;
        squares += bytes * bytes;
    }
    products / squares.max(1.0)
}

fn premium_subagent_turns(profile: &Profile) -> Vec<PremiumTurn> {
    let Profile { session, cache, .. } = profile;
    let standard = Terms { lifetime: None, tier: Some(Tier::Standard) };
    let mut premium_turns = Vec::new();
    for turn in session.subagent_turns().into_iter().filter(|turn| turn.modifiers.fast) {
        let Some(price) = price_of(turn, session) else { continue };
        let recorded = RecordedTurn::new(turn, None, None, Some(price), session, cache);
        let premium = recorded.saving(recorded.prompt, standard, price);
        premium_turns.push(PremiumTurn {
            id: recorded.id,
            time: recorded.time,
            is_counted: true,
            premium,
        });
    }
    premium_turns
}

fn recorded_items(spans: &[ItemSpan<'_>]) -> Vec<RecordedItem> {
    let mut first_turns = Set::default();
    let mut returning = Set::default();
    for ItemSpan { item, .. } in spans {
        if item.source == ItemSource::Startup {
            first_turns.insert(item.turn);
        }
        if item.returned_after > 0 {
            returning.insert(item.serial);
        }
    }
    let mut items = Vec::with_capacity(spans.len());
    for ItemSpan { item, last_turn } in spans {
        items.push(RecordedItem {
            serial: item.serial,
            line: item.line,
            source: item.source,
            tokens: item.tokens,
            bytes: item.bytes,
            uncut_bytes: item.uncut_bytes,
            is_shell: item.tool.is_some_and(|tool| tool.is_shell),
            has_failed: item.tool.is_some_and(|tool| tool.failed),
            turn: item.turn as u32,
            entered_after: item.entered_after() as u32,
            last_turn: *last_turn as u32,
            is_opening: item.source == ItemSource::Startup
                || (item.source == ItemSource::Notice && first_turns.contains(&item.turn)),
            comes_back: returning.contains(&item.serial),
        });
    }
    // A request opens with `startup`, though the fold adds it after a first turn's other items.
    items.order_by_key(|item| (item.source != ItemSource::Startup, !item.is_opening));
    items
}

fn recorded_compactions(
    session: &Session,
    history: &History,
    spans: &[ItemSpan<'_>],
) -> Vec<RecordedCompaction> {
    let mut unsent_bytes = Map::<u64, u64>::default();
    for span in spans.iter().filter(|span| !span.was_ever_carried()) {
        if span.item.source != ItemSource::Image {
            *unsent_bytes.entry(span.last_turn).or_default() += u64::from(span.item.bytes);
        }
    }
    let mut recorded = Vec::new();
    for (compaction, epoch) in session.compactions.iter().zip(&session.epochs[1..]) {
        let Some(last) = history.turn(epoch.turns_before) else { continue };
        if epoch.turns == 0 {
            continue;
        }
        let mut unsent = Tokens::ZERO;
        if !compaction.is_request_a_turn
            && let Some(&bytes) = unsent_bytes.get(&last.number)
        {
            unsent = session.model_of(last).traits.sizing.text(Size { bytes, tokens: None });
        }
        recorded.push(RecordedCompaction {
            turn: last.number as u32 + 1,
            before: compaction.before.unwrap_or(last.context),
            is_for_size: compaction.is_for_size,
            is_request_a_turn: compaction.is_request_a_turn,
            idle_seconds: compaction.idle_seconds,
            unsent,
        });
    }
    recorded
}
