//! A session's avoidable cost: what the cheapest of a few standard settings would have saved.
//!
//! This is the replay of `simulation/` on the turns' totals alone, so that it runs as the log goes
//! by. The session is priced on the standard tier in four ways: with each lifetime of the cache, and
//! with its context as it ran or *kept small*. A small context is compacted at [`COMPACT_AT`], and
//! is left for a new one when it is large and cold after a long break.

use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::outlook::Outlook;
use super::recorded_turn::{CacheChange, RecordedTurn, SentPrompt, Terms, Tier, price_of};
use super::regrowth::{self, REGROWTH, Regrowth};
use super::step::FoldStep;
use crate::model::controls::CacheLifetime;
use crate::model::units::{Tokens, Usd};
use crate::pricing::rates::ModelPrice;
use crate::session::change::Change;
use crate::session::epoch::Compaction;
use crate::session::state::Session;

/// In public histories this point gets most of the saving, with few compactions.
pub const COMPACT_AT: Tokens = Tokens(140_000);
const LIFETIMES: [CacheLifetime; 2] = [CacheLifetime::FiveMinutes, CacheLifetime::Hour];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Avoidable {
    /// By lifetime, in the order of `LIFETIMES`.
    saved_as_ran: [Usd; 2],
    saved_kept_small: [Usd; 2],
    /// The last turn's context, as it ran and kept small.
    real: Tokens,
    small: Tokens,
    /// What the agent fetches again after a compaction that is added, or after one that is undone.
    added_regrowth: Regrowth,
    undone_regrowth: Regrowth,
    /// The last turn, and what it saved, which a later line of it replaces.
    last: Option<LastTurn>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct LastTurn {
    number: u64,
    sizes: TurnSizes,
    saved_as_ran: [Usd; 2],
    saved_kept_small: [Usd; 2],
}

/// What keeping the context small does at one turn.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct TurnSizes {
    sent: Tokens,
    /// The most that the cache can hold of what is sent.
    cached: Tokens,
    /// The context of the turn before, as it ran.
    real_before: Tokens,
    /// The context that an added compaction summarises.
    summarised: Option<Tokens>,
    /// The context that was paid for in the request of a real compaction, which is undone.
    undone: Option<Tokens>,
}

impl Avoidable {
    pub(super) fn observe(&mut self, step: &FoldStep<'_>, cache: &Cache) {
        let session = step.session;
        match step.change {
            Change::Turn { .. } => {
                let Some((turn, price)) = last_turn(session, cache) else { return };
                let sizes = self.next_sizes(&turn, session);
                self.add(&turn, price, sizes, session);
            }
            Change::Amended { turn: number, .. } if *number == session.turns() => {
                let Some(last) = self.last.filter(|last| last.number == *number) else { return };
                let Some((turn, price)) = last_turn(session, cache) else { return };
                for index in 0..LIFETIMES.len() {
                    self.saved_as_ran[index] -= last.saved_as_ran[index];
                    self.saved_kept_small[index] -= last.saved_kept_small[index];
                }
                self.add(&turn, price, last.sizes, session);
            }
            _ => {}
        }
    }

    /// Never negative, since the session as it ran is among the choices.
    pub fn dollars(&self) -> Usd {
        let savings = self.saved_as_ran.into_iter().chain(self.saved_kept_small);
        savings.max().unwrap_or_default().max(Usd::ZERO)
    }

    /// Moves the small context on to `turn`.
    fn next_sizes(&mut self, turn: &RecordedTurn, session: &Session) -> TurnSizes {
        let real = turn.prompt.size;
        let mut sizes = TurnSizes { real_before: self.real, ..TurnSizes::default() };
        let compaction = compaction_before_last_turn(session);
        let undone = compaction.filter(|real| real.is_for_size && real.before > Some(COMPACT_AT));
        let mut carried = self.small;
        let mut new = Tokens::ZERO;
        if let Some(undone) = undone {
            // A request that is a turn has been priced at the small size.
            sizes.undone = Some(if undone.is_request_a_turn { self.small } else { self.real });
            self.undone_regrowth = Regrowth::of(REGROWTH);
        } else if compaction.is_some() {
            carried = real;
            self.added_regrowth = Regrowth::default();
            self.undone_regrowth = Regrowth::default();
        } else {
            // What the real context loses is taken from the small one in proportion.
            if real < self.real {
                carried = carried.times(real.share_of(self.real));
            }
            new = (real - self.real) - self.undone_regrowth.next_turn();
            new += self.added_regrowth.next_turn();
        }
        sizes.sent = carried + new;
        sizes.cached = carried;

        let opening = session.context.opening;
        let is_cold = turn.prompt.read.times(2.0) < self.real && compaction.is_none();
        let restarts = regrowth::is_cold_return(sizes.sent, turn.gap_seconds, is_cold);
        if (restarts || sizes.sent > COMPACT_AT)
            && regrowth::is_worth_summarising(carried - opening)
        {
            sizes.summarised = (!restarts).then_some(carried);
            sizes.sent = opening + regrowth::left_beside(new) + new;
            sizes.cached = opening;
            self.added_regrowth = Regrowth::of(REGROWTH);
        }
        self.real = real;
        self.small = sizes.sent;
        sizes
    }

    fn add(
        &mut self,
        turn: &RecordedTurn,
        price: Option<&ModelPrice>,
        sizes: TurnSizes,
        session: &Session,
    ) {
        let mut last = LastTurn {
            number: session.turns(),
            sizes,
            saved_as_ran: Default::default(),
            saved_kept_small: Default::default(),
        };
        for (index, lifetime) in LIFETIMES.into_iter().enumerate() {
            let Some(price) = price else { break };
            let terms = Terms { lifetime: Some(lifetime), tier: Some(Tier::Standard) };
            let read = match turn.cache_change(terms, Outlook::Expected) {
                CacheChange::None => turn.prompt.read,
                CacheChange::Kept => turn.prompt.read + turn.expired,
                CacheChange::Lost => Tokens::ZERO,
            };
            let as_ran = turn.saving(SentPrompt { read, ..turn.prompt }, terms, price);
            last.saved_as_ran[index] = as_ran;
            last.saved_kept_small[index] = as_ran;
            if sizes.sent != turn.prompt.size || sizes.undone.is_some() {
                last.saved_kept_small[index] = saving_when_small(turn, read, sizes, terms, price);
            }
            self.saved_as_ran[index] += last.saved_as_ran[index];
            self.saved_kept_small[index] += last.saved_kept_small[index];
        }
        self.last = Some(last);
    }
}

/// `real_read` is what the turn would have read from the cache on these terms, at its real size.
fn saving_when_small(
    turn: &RecordedTurn,
    real_read: Tokens,
    sizes: TurnSizes,
    terms: Terms,
    price: &ModelPrice,
) -> Usd {
    let readable = sizes.real_before.min(turn.prompt.size);
    let is_cold = sizes.undone.is_none() && real_read.times(2.0) < readable;
    let mut read = sizes.cached - (readable - real_read);
    if is_cold {
        read = real_read.min(sizes.cached);
    } else if sizes.undone.is_some() || sizes.summarised.is_some() {
        read = sizes.cached;
    }
    let mut saving = turn.saving(SentPrompt { size: sizes.sent, read }, terms, price);
    if let Some(summarised) = sizes.summarised {
        saving -= turn.summary_cost(summarised, is_cold, terms, price);
    }
    if let Some(summarised) = sizes.undone {
        saving += turn.summary_cost(summarised, false, Terms::default(), price);
    }
    saving
}

fn last_turn<'a>(
    session: &'a Session,
    cache: &Cache,
) -> Option<(RecordedTurn, Option<&'a ModelPrice>)> {
    let turn = session.last_turn()?;
    let miss = cache.latest_miss().filter(|miss| miss.turn == turn.number);
    let price = price_of(turn, session);
    Some((RecordedTurn::new(turn, session.turn_before_last(), miss, price, session, cache), price))
}

fn compaction_before_last_turn(session: &Session) -> Option<&Compaction> {
    session.compactions.last().filter(|last| last.after.is_some() && session.epoch().turns == 1)
}
