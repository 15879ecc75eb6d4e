//! Prices continuing, compacting and restarting.
//!
//! An option costs something once, and then its context at the carry rate in each turn. Each
//! context is priced at its own tier.
//!
//! | Option | Context | Once |
//! |---|---|---|
//! | Continue | as now | writing it again, if the cache is cold |
//! | Compact | as after earlier compactions, and the regrowth | reading it, the summary, and writing the new one |
//! | Restart | the opening, a hand-off note, and the files in use or else the regrowth | writing that |

use super::situation::Situation;
use crate::metric::noise;
use crate::metric::profile::Profile;
use crate::metric::regrowth::{self, AFTER_COMPACTION, NOTE, REGROWTH, SUMMARY};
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
/// A restart reads again the files that were used in this many turns.
const WORKING_SET_TURNS: u64 = 20;

pub struct PricedOptions {
    pub carry_on: Choice,
    pub compact: Choice,
    pub restart: Choice,
}

/// What an option costs.
#[derive(Clone, Copy)]
struct Plan {
    /// The mean over the horizon.
    context: Tokens,
    once: Usd,
    per_turn: Usd,
}

/// `None` if the model has no price.
pub fn price_options(situation: &Situation<'_>) -> Option<PricedOptions> {
    let Profile { session, cache, .. } = situation.profile;
    let context = situation.context;
    let horizon = situation.horizon;

    let rewritten = if situation.is_cold { context.tokens } else { Tokens::ZERO };
    let carry_on = plan(context.tokens, rewritten, situation)?;

    let carried = regrowth::mean_over(REGROWTH, horizon);
    let fetched = regrowth::after(REGROWTH, horizon);
    let compacted = size_after_compaction(situation);
    let mut compact = plan(compacted + carried, compacted + fetched, situation)?;
    let rates = session.last_turn()?.rates_at(context.tokens, &session.models)?;
    let read_rate = if situation.is_cold { rates.input } else { cache.carry_rate(&rates) };
    compact.once += Usd::of(context.tokens, read_rate) + Usd::of(SUMMARY, rates.output);

    let files = working_set(situation);
    let start = opening(situation) + NOTE;
    let restart = plan(start + files.max(carried), start + files.max(fetched), situation)?;
    Some(PricedOptions {
        carry_on: carry_on.choice(Action::Continue, carry_on, horizon),
        compact: compact.choice(Action::Compact, carry_on, horizon),
        restart: restart.choice(Action::Restart, carry_on, horizon),
    })
}

/// Carries `context` in each turn, and writes `written` to the cache once.
fn plan(context: Tokens, written: Tokens, situation: &Situation<'_>) -> Option<Plan> {
    let Profile { session, cache, .. } = situation.profile;
    let rates = session.last_turn()?.rates_at(context, &session.models)?;
    // Without a cache, the first sending costs no more than any other.
    let write_rate = if cache.in_use() { cache.write_rate(&rates) } else { 0.0 };
    let per_turn = Usd::of(context, cache.carry_rate(&rates));
    Some(Plan { context, once: Usd::of(written, write_rate), per_turn })
}

impl Plan {
    /// `once + each turn × horizon`
    fn total(self, horizon: u64) -> Usd {
        self.once + self.per_turn.times(horizon as f64)
    }

    /// An option breaks even after `⌈what it costs more at once / what it saves a turn⌉` turns.
    fn choice(self, action: Action, carry_on: Self, horizon: u64) -> Choice {
        let extra_at_once = self.once - carry_on.once;
        let saving_per_turn = carry_on.per_turn - self.per_turn;
        let break_even = extra_at_once.share_of(saving_per_turn).ceil().max(0.0) as u64;
        Choice {
            action,
            context_tokens: self.context,
            once_usd: self.once,
            per_turn_usd: self.per_turn,
            total_usd: self.total(horizon),
            saving_usd: carry_on.total(horizon) - self.total(horizon),
            break_even_turns: (saving_per_turn > Usd::ZERO).then_some(break_even),
        }
    }
}

/// What a new session starts with: `startup`, and the host's opening notices.
fn opening(situation: &Situation<'_>) -> Tokens {
    situation.context.startup.max(situation.context.opening)
}

/// The mean size after the session's own compactions, or else `the opening + 12,900`.
pub fn size_after_compaction(situation: &Situation<'_>) -> Tokens {
    usual_size_after_compaction(&situation.profile.session)
        .unwrap_or(opening(situation) + AFTER_COMPACTION)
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
    let mut in_use = Set::<Digest>::default();
    for item in recent {
        in_use.extend(item.tool.map(|tool| tool.target));
        in_use.extend(item.reads.iter().map(|read| read.file));
    }

    let mut tokens = Tokens::ZERO;
    for (item, noise) in items.iter().zip(noise::classify(&items, turns, drift)) {
        let Some(tool) = item.tool else { continue };
        let is_read =
            item.source == ItemSource::ToolResult && matches!(tool.action, ToolAction::Read { .. });
        let is_in_use = in_use.contains(&tool.target)
            || item.reads.iter().any(|read| in_use.contains(&read.file));
        if (is_read || tool.is_mostly_reads) && is_in_use && noise != Some(NoiseKind::StaleReads) {
            tokens += item.tokens;
        }
    }
    tokens
}
