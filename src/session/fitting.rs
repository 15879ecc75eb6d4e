//! Fits the context's items to what a turn measured, so that they add up to it exactly.
//!
//! A log gives the size of the whole context at each turn, and never that of one item. So each new
//! item is estimated from its bytes, and the estimates are then scaled to the measured growth.
//!
//! Say that the context was 20,000 tokens, two results are estimated at 300 and 100, and the next
//! turn measures:
//!
//! | Measured | The results | The rest |
//! |---|---|---|
//! | 20,600 | 450 and 150: they share the growth | Nothing |
//! | 29,000 | 300 and 100: they cannot explain that much | 8,600 enter as `unattributed` |
//! | 19,000 | 300 and 100 | 1,400 are taken from older items |
//!
//! New items can explain a growth of up to `3 × their estimates + 500` (the method's tolerance).
//!
//! What a fall took is put back if the context grows back (`dips.rs`).
//!
//! On a first turn, or the first after a compaction, the rest is the system prompt and the tools,
//! and enters as `startup`.
//!
//! Subtracting [`Tokens`] stops at zero, so `a - b` here is by how much `a` exceeds `b`, if it
//! does.

use super::change::Change;
use super::context::{Context, Dip, TakenPart};
use super::dips::{self, Rise};
use super::item::{Departure, Item};
use crate::model::method::GrowthTolerance;
use crate::model::source::ItemSource;
use crate::model::units::Tokens;
use crate::pricing::sizing::Sizing;

/// The median `startup` of 486 public sessions.
const USUAL_STARTUP: Tokens = Tokens(40_000);
/// Only Codex says when it hides history, and this is its own `startup` in version 0.177.
const USUAL_STARTUP_BEFORE_HIDDEN_HISTORY: Tokens = Tokens(12_000);

/// What a turn says of the context, and how to fit items to it.
pub struct Measurement {
    /// The size of the whole context.
    pub tokens: Tokens,
    pub line: u64,
    /// How many turns came before this one.
    pub turns_before: u64,
    /// How many of the pending items, from the oldest, the turn was sent.
    pub pending_sent: usize,
    /// The exact output count of the turn before, whose output is among the pending items.
    pub previous_output: Option<Tokens>,
    /// The size of `startup`, where `tokens` is an estimate that is built on it, or the host has
    /// kept it through a compaction.
    pub known_startup: Option<Tokens>,
    /// The log has said that its history starts in another file.
    pub hides_history: bool,
    /// The turn before was another model's.
    pub changes_model: bool,
    pub sizing: Sizing,
    pub tolerance: GrowthTolerance,
}

/// Afterwards, `context.tokens` equals `measured.tokens`. All that leaves is told in `changes`.
pub fn fit(context: &mut Context, measured: &Measurement, changes: &mut Vec<Change>) {
    let mut new_items = take_estimated(context, measured);
    remove_marked(context, &mut new_items, measured, changes);
    if context.has_startup && !context.dips.is_empty() {
        dips::put_back(context, &rise(context, &new_items, measured), changes);
    }

    let explained = tokens_of_new_items(context, &new_items, measured);
    share_among(explained, &mut new_items, |_| true);
    let starts_mid_conversation =
        measured.turns_before == 0 && new_items.iter().any(|item| item.missing.is_some());
    for item in new_items {
        enter(context, item);
    }

    if !context.has_startup {
        let unexplained = measured.tokens - context.tokens;
        context.startup = startup_size(unexplained, starts_mid_conversation);
        if measured.hides_history && measured.turns_before == 0 {
            context.startup = unexplained.min(USUAL_STARTUP_BEFORE_HIDDEN_HISTORY);
        }
        context.has_startup = true;
        enter_unlogged(context, ItemSource::Startup, context.startup, measured);
    }
    if context.tokens < measured.tokens {
        let unexplained = measured.tokens - context.tokens;
        enter_unlogged(context, ItemSource::Unattributed, unexplained, measured);
    }
    if context.tokens > measured.tokens {
        shrink(context, measured, changes);
    }

    if measured.turns_before == 0 {
        let notices = tokens_from(&context.items, |source| source == ItemSource::Notice);
        context.opening = context.startup + notices;
    }
}

/// Takes the pending items that the turn was sent, each with an estimate of its tokens.
fn take_estimated(context: &mut Context, measured: &Measurement) -> Vec<Item> {
    let mut items = Vec::with_capacity(measured.pending_sent);
    for pending in context.pending.drain(..measured.pending_sent) {
        let tokens = pending.estimate(measured.sizing);
        items.push(Item { tokens, turn: measured.turns_before, ..pending.item });
    }
    if let Some(output) = measured.previous_output {
        correct_output_estimates(&mut items, output);
    }
    items
}

/// Makes the estimates of the model's own output add up to its exact count. They stay estimates,
/// and are scaled to the growth with all the others: output is not always sent back as written.
///
/// Thinking is often logged without its text. So if the count is more than the estimates, and
/// there was thinking, the thinking gets `output − the visible output`.
fn correct_output_estimates(items: &mut [Item], output: Tokens) {
    let is_thinking = |source| source == ItemSource::Thinking;
    let thinking = tokens_from(items, is_thinking);
    let visible = tokens_from(items, ItemSource::is_model_output) - thinking;
    if !thinking.is_zero() && output > visible + thinking {
        share_among(output - visible, items, is_thinking);
    } else {
        share_among(output, items, ItemSource::is_model_output);
    }
}

/// Takes out the items that the log has said are gone.
fn remove_marked(
    context: &mut Context,
    new_items: &mut Vec<Item>,
    measured: &Measurement,
    changes: &mut Vec<Change>,
) {
    // No turn was ever sent these, so they leave with no size and no cost.
    for item in new_items.extract_if(.., |item| item.leaving.is_some()) {
        let item = Item { tokens: Tokens::ZERO, entry_price: context.running_price, ..item };
        changes.push(departure(item, measured));
    }
    let Some(first_marked) = context.first_marked.take() else { return };
    for item in context.items.extract_if(first_marked.., |item| item.leaving.is_some()) {
        context.tokens -= item.tokens;
        changes.push(departure(item, measured));
    }
}

fn rise(context: &Context, new_items: &[Item], measured: &Measurement) -> Rise {
    let estimated = tokens_from(new_items, |_| true);
    let growth = measured.tokens - context.tokens;
    Rise {
        turns_before: measured.turns_before,
        growth,
        estimated,
        is_unexplained: growth > measured.tolerance.most_growth(estimated),
        changes_model: measured.changes_model,
    }
}

/// How many tokens the new items get in all, where `growth = measured − the items that stay`.
///
/// - If `startup` is still to be sized, it is part of the growth. The new items get
///   `min(estimates, growth)`, or `growth − startup` if its size is known.
/// - If the context fell, or grew by more than the tolerance allows, something happened that the
///   log does not show. The new items keep their estimates.
/// - Otherwise they are all that was added, and get the whole growth.
fn tokens_of_new_items(context: &Context, new_items: &[Item], measured: &Measurement) -> Tokens {
    let Rise { growth, estimated, is_unexplained, .. } = rise(context, new_items, measured);
    if !context.has_startup {
        return match measured.known_startup {
            Some(startup) => growth - startup,
            None => estimated.min(growth),
        };
    }
    let has_fallen = measured.tokens < context.tokens;
    if has_fallen || is_unexplained {
        return estimated;
    }
    growth
}

/// `startup` is whatever a first turn's items leave unexplained. A log that starts in
/// mid-conversation hides history too, so there a rest of over twice the usual size counts as a
/// usual `startup`, and what remains is unattributed.
fn startup_size(unexplained: Tokens, starts_mid_conversation: bool) -> Tokens {
    if starts_mid_conversation && unexplained > USUAL_STARTUP.times(2.0) {
        return USUAL_STARTUP;
    }
    unexplained
}

fn enter(context: &mut Context, item: Item) {
    context.tokens += item.tokens;
    // A tool call or result of no size can still make an earlier one stale.
    if !item.tokens.is_zero() || item.tool.is_some() || item.source == ItemSource::Startup {
        context.items.push(Item { entry_price: context.running_price, ..item });
    }
}

/// Adds an item for tokens that were measured, and are in no record.
fn enter_unlogged(context: &mut Context, source: ItemSource, tokens: Tokens, at: &Measurement) {
    let serial = context.take_serial();
    let item =
        Item { serial, line: at.line, turn: at.turns_before, source, tokens, ..Item::default() };
    enter(context, item);
}

/// The items that a host is taken to have dropped when the context fell without a word in the log.
#[derive(Clone, Copy)]
enum Droppable {
    OldThinking,
    OldResultsAndImages,
    Unattributed,
    AllButStartup,
    All,
}

impl Droppable {
    const LIKELIEST_FIRST: [Self; 5] = [
        Self::OldThinking,
        Self::OldResultsAndImages,
        Self::Unattributed,
        Self::AllButStartup,
        Self::All,
    ];

    /// An item is old if an earlier turn than this one was sent it.
    fn includes(self, item: &Item, measured: &Measurement) -> bool {
        let is_old = item.turn < measured.turns_before;
        match self {
            Self::OldThinking => is_old && item.source == ItemSource::Thinking,
            Self::OldResultsAndImages => {
                is_old && matches!(item.source, ItemSource::ToolResult | ItemSource::Image)
            }
            Self::Unattributed => item.source == ItemSource::Unattributed,
            Self::AllButStartup => item.source != ItemSource::Startup,
            Self::All => true,
        }
    }
}

/// Takes tokens from items, by [`Droppable`] kind and then oldest first, until the context is as
/// small as was measured. The last item may lose only a part.
fn shrink(context: &mut Context, measured: &Measurement, changes: &mut Vec<Change>) {
    let mut parts = Vec::new();
    for droppable in Droppable::LIKELIEST_FIRST {
        for item in &mut context.items {
            let excess = context.tokens - measured.tokens;
            if excess.is_zero() {
                break;
            }
            if item.tokens.is_zero() || !droppable.includes(item, measured) {
                continue;
            }
            let taken = excess.min(item.tokens);
            item.tokens -= taken;
            context.tokens -= taken;
            if item.source == ItemSource::Startup {
                context.startup = item.tokens;
            }
            // The record's bytes go with the last of its tokens.
            let record_bytes = if item.tokens.is_zero() { item.record_bytes } else { 0 };
            let part = Item { tokens: taken, record_bytes, ..item.clone() };
            changes.push(departure(part.clone(), measured));
            let paid_per_token = context.running_price - part.entry_price;
            parts.push(TakenPart { item: part, paid_per_token });
        }
    }
    context.items.retain(|item| !item.tokens.is_zero() || item.source == ItemSource::Startup);
    let Measurement { turns_before, changes_model, .. } = *measured;
    dips::remember(context, Dip { turns_before, changes_model, parts });
}

fn departure(item: Item, measured: &Measurement) -> Change {
    Change::Left(Departure { item, last_turn: measured.turns_before })
}

fn tokens_from(items: &[Item], is_wanted: impl Fn(ItemSource) -> bool) -> Tokens {
    items.iter().filter(|item| is_wanted(item.source)).map(|item| item.tokens).sum()
}

/// Scales the tokens of the wanted items so that they add up to `total`.
fn share_among(total: Tokens, items: &mut [Item], is_wanted: impl Fn(ItemSource) -> bool) {
    let mut shares: Vec<Tokens> =
        items.iter().filter(|item| is_wanted(item.source)).map(|item| item.tokens).collect();
    total.apportion(&mut shares);
    let wanted = items.iter_mut().filter(|item| is_wanted(item.source));
    for (item, share) in wanted.zip(shares) {
        item.tokens = share;
    }
}
