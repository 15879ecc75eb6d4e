//! What a compaction leaves, and what the agent then fetches again. `docs/methodology.md` says how
//! these were measured.

use serde::{Deserialize, Serialize};

use crate::model::time::SECONDS_PER_HOUR;
use crate::model::units::Tokens;

/// The output of the request that writes a compaction's summary.
pub const SUMMARY: Tokens = Tokens(5500);
/// The summary and what hosts send again with it, on top of the opening.
pub const AFTER_COMPACTION: Tokens = Tokens(12_900);
/// What the agent fetches again. It comes evenly over `REGROWTH_TURNS` turns.
pub const REGROWTH: Tokens = Tokens(12_600);
const REGROWTH_TURNS: u64 = 20;

/// The most that a hand-off note holds by default, in UTF-16 units. Claude Code cuts what a hook
/// adds at about 10,000.
pub const NOTE_CHARACTERS: usize = 9500;
/// The median size of a hand-off note.
pub const NOTE: Tokens = Tokens(1400);

/// A cold context of this size costs more to send again than a fresh start does.
pub const LARGE_COLD_CONTEXT: Tokens = Tokens(100_000);

/// Tokens that the agent fetches again, turn by turn.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Regrowth {
    total: Tokens,
    turns: u64,
}

impl Regrowth {
    pub fn of(total: Tokens) -> Self {
        Self { total, turns: 0 }
    }

    pub fn is_over(&self) -> bool {
        self.total.is_zero() || self.turns >= REGROWTH_TURNS
    }

    /// Lets one turn pass, and returns what was fetched in it.
    pub fn next_turn(&mut self) -> Tokens {
        if self.is_over() {
            return Tokens::ZERO;
        }
        self.turns += 1;
        after(self.total, self.turns) - after(self.total, self.turns - 1)
    }
}

/// A history of under twice what a compaction leaves is not worth compacting.
pub fn is_worth_summarising(history: Tokens) -> bool {
    history >= AFTER_COMPACTION + AFTER_COMPACTION
}

/// Whether a turn comes back to a large, cold context after a break of over an hour.
pub fn is_cold_return(size: Tokens, gap_seconds: f64, is_cold: bool) -> bool {
    is_cold && gap_seconds > SECONDS_PER_HOUR && size >= LARGE_COLD_CONTEXT
}

/// What a compaction leaves beside the opening and the `newest` items, which it keeps.
/// [`AFTER_COMPACTION`] was measured with those in it.
pub fn left_beside(newest: Tokens) -> Tokens {
    (AFTER_COMPACTION - newest).max(SUMMARY)
}

/// How much of `total` has been fetched once `turns` turns have passed.
pub fn after(total: Tokens, turns: u64) -> Tokens {
    total.times(turns.min(REGROWTH_TURNS) as f64 / REGROWTH_TURNS as f64)
}

/// How much of `total` each of the next `turns` turns carries, on average.
pub fn mean_over(total: Tokens, turns: u64) -> Tokens {
    let growing = turns.min(REGROWTH_TURNS);
    let while_growing: Tokens = (0..growing).map(|turn| after(total, turn)).sum();
    let afterwards = total.0 as f64 * (turns - growing) as f64;
    Tokens(((while_growing.0 as f64 + afterwards) / turns.max(1) as f64).round() as u64)
}
