//! Replays the main thread under a context policy, with the agent's behaviour held fixed.

mod replay;
mod stack;

use self::replay::Replay;
use super::cache::Cache;
use super::timeline::{Life, Timeline};
use crate::model::units::{Tokens, Usd};
use crate::session::Session;
use crate::session::item::Source;

/// Rules that apply together. The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Policy {
    pub keep_turns: Option<u64>,
    pub keep_images: Option<u64>,
    pub max_result_bytes: Option<u64>,
    /// Results of at least this many bytes, and all images, enter as a reference.
    pub reference_from_bytes: Option<u64>,
    /// Results are masked once they are older than this many turns.
    pub mask: Option<(u64, MaskTiming)>,
    pub phases: Option<PhaseStart>,
    pub token_budget: Option<Tokens>,
    pub compact_at: Option<Tokens>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaskTiming {
    EveryTurn,
    /// Once this much can be masked together.
    InBatches(Tokens),
    WhenCold,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PhaseStart {
    Fresh,
    WithLastReply,
}

/// What a policy changes. Both are negative if it makes things worse.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Saving {
    pub tokens: i64,
    pub net: Usd,
    /// The removed tokens at the session's average price, as if the cache were never disturbed.
    pub naive: Usd,
}

pub struct Simulator<'a> {
    session: &'a Session,
    timeline: &'a Timeline,
    cache: &'a Cache,
    /// In the order in which they stand in a request.
    lives: Vec<Life<'a>>,
    /// Indexes into `lives`, by the turn that they enter and by the turn that they leave.
    by_entry: Vec<usize>,
    by_exit: Vec<usize>,
}

impl<'a> Simulator<'a> {
    pub fn new(session: &'a Session, timeline: &'a Timeline, cache: &'a Cache) -> Self {
        let mut lives = timeline.lives(&session.context);
        lives.retain(|life| life.item.turn < life.last_turn && !life.item.tokens.is_zero());
        lives.sort_by_key(|life| life.item.source != Source::Startup);
        let ordered = |key: fn(&Life<'_>) -> u64| {
            let mut indexes: Vec<_> = (0..lives.len()).collect();
            indexes.sort_by_key(|&index| key(&lives[index]));
            indexes
        };
        let (by_entry, by_exit) = (ordered(|life| life.item.turn), ordered(|life| life.last_turn));
        Self { session, timeline, cache, lives, by_entry, by_exit }
    }

    pub fn run(&self, policy: Policy) -> Saving {
        let mut saving = Replay::new(self, policy).run();
        let turns = self.timeline.turns.iter().map(|entry| &entry.turn);
        let sent: Tokens = turns.clone().map(|turn| turn.context).sum();
        saving.naive = turns
            .map(|turn| turn.input_side())
            .sum::<Usd>()
            .times(saving.tokens as f64 / sent.0.max(1) as f64);
        saving
    }
}
