//! Prices continuing, compacting and restarting.
//!
//! An option costs something once, and then its context at the carry rate in each turn:
//!
//! | Option | Context | Once |
//! |---|---|---|
//! | Continue | as now | writing it again, if the cache is cold |
//! | Compact | as after earlier compactions | reading it, the summary, and writing the new one |
//! | Restart | the opening, and the files in use | writing that |

use super::situation::Situation;
use crate::metric::noise;
use crate::metric::profile::Profile;
use crate::model::collections::Set;
use crate::model::content::ToolAction;
use crate::model::id::Digest;
use crate::model::source::ItemSource;
use crate::model::units::{Tokens, Usd};
use crate::report::advice::{Action, Choice};
use crate::report::health::NoiseKind;
use crate::session::item::Item;
use crate::session::state::Session;

pub const DEFAULT_HORIZON: u64 = 50;
/// The output of the request that writes a compaction's summary.
pub const SUMMARY: Tokens = Tokens(5500);
/// The summary, and what hosts send again with it.
pub const AFTER_COMPACTION: Tokens = Tokens(12_000);
/// A restart reads again the files that were used in this many turns.
const WORKING_SET_TURNS: u64 = 20;

pub struct PricedOptions {
    pub carry_on: Choice,
    pub compact: Choice,
    pub restart: Choice,
}

/// What continuing costs, which every option is compared with.
struct Baseline {
    context: Tokens,
    once: Usd,
    carry_rate: f64,
    horizon: u64,
}

/// `None` if the model has no price.
pub fn price_options(situation: &Situation<'_>) -> Option<PricedOptions> {
    let Profile { session, cache, .. } = situation.profile;
    let context = situation.context;
    let rates = session.last_rates()?;
    let carry_rate = cache.carry_rate(&rates);
    // Without a cache, the first sending costs no more than any other.
    let write_rate = if cache.in_use() { cache.write_rate(&rates) } else { 0.0 };

    let rewrite = if situation.is_cold { Usd::of(context.tokens, write_rate) } else { Usd::ZERO };
    let baseline =
        Baseline { context: context.tokens, once: rewrite, carry_rate, horizon: situation.horizon };

    let compacted = size_after_compaction(situation);
    let read_rate = if situation.is_cold { rates.input } else { carry_rate };
    let summarising = Usd::of(context.tokens, read_rate) + Usd::of(SUMMARY, rates.output);
    let compacting = summarising + Usd::of(compacted, write_rate);

    let restarted = context.startup.max(context.opening) + working_set(situation);
    Some(PricedOptions {
        carry_on: baseline.choice(Action::Continue, context.tokens, rewrite),
        compact: baseline.choice(Action::Compact, compacted, compacting),
        restart: baseline.choice(Action::Restart, restarted, Usd::of(restarted, write_rate)),
    })
}

impl Baseline {
    /// `once + context × carry rate × horizon`
    fn total(&self, context: Tokens, once: Usd) -> Usd {
        once + Usd::of(context, self.carry_rate).times(self.horizon as f64)
    }

    /// An option breaks even after `⌈what it costs more at once / what it saves a turn⌉` turns.
    fn choice(&self, action: Action, context: Tokens, once: Usd) -> Choice {
        let extra_at_once = once - self.once;
        let saving_per_turn = Usd::of(self.context - context, self.carry_rate);
        let break_even = extra_at_once.share_of(saving_per_turn).ceil().max(0.0) as u64;
        let total = self.total(context, once);
        Choice {
            action,
            context_tokens: context,
            once_usd: once,
            per_turn_usd: Usd::of(context, self.carry_rate),
            total_usd: total,
            saving_usd: self.total(self.context, self.once) - total,
            break_even_turns: (saving_per_turn > Usd::ZERO).then_some(break_even),
        }
    }
}

/// The mean size after the session's own compactions, or else `startup + 12,000`.
pub fn size_after_compaction(situation: &Situation<'_>) -> Tokens {
    usual_size_after_compaction(&situation.profile.session)
        .unwrap_or(situation.context.startup + AFTER_COMPACTION)
}

/// `None` until a turn has followed a compaction.
pub fn usual_size_after_compaction(session: &Session) -> Option<Tokens> {
    let sizes: Vec<Tokens> = session.compactions.iter().filter_map(|done| done.after).collect();
    if sizes.is_empty() {
        return None;
    }
    Some(sizes.iter().copied().sum::<Tokens>().times(1.0 / sizes.len() as f64))
}

/// The reads in context that are not stale, of the files that were used lately.
fn working_set(situation: &Situation<'_>) -> Tokens {
    let Profile { session, drift, .. } = situation.profile;
    let items: Vec<&Item> = situation.context.all().collect();
    let turns = session.turns();
    let recent = items.iter().rev().take_while(|item| item.turn + WORKING_SET_TURNS > turns);
    let in_use: Set<Digest> = recent.filter_map(|item| item.tool).map(|tool| tool.target).collect();

    let mut tokens = Tokens::ZERO;
    for (item, noise) in items.iter().zip(noise::classify(&items, turns, drift)) {
        let Some(tool) = item.tool else { continue };
        let is_read =
            item.source == ItemSource::ToolResult && matches!(tool.action, ToolAction::Read { .. });
        if is_read && in_use.contains(&tool.target) && noise != Some(NoiseKind::StaleReads) {
            tokens += item.tokens;
        }
    }
    tokens
}
