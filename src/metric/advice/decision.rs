//! Chooses what to do. The first rule that holds decides.

use super::options::{PricedOptions, size_after_compaction};
use super::situation::Situation;
use crate::report::advice::{Action, Basis, Choice};

/// An option pays if it breaks even within this many turns, and saves at least this much.
pub const PAYBACK_TURNS: u64 = 10;
pub const LEAST_SAVING_DOLLARS: f64 = 3.0;
const NEAR_TRIGGER_TURNS: u64 = 10;
/// A restart loses more than a compaction, so being cheaper is not enough. But a summary of this
/// many summaries has lost enough for a fresh start to be better.
const WORN_AFTER_COMPACTIONS: usize = 3;

pub fn decide(situation: &Situation<'_>, options: Option<&PricedOptions>) -> (Action, Basis) {
    let session = &situation.profile.session;
    if session.turns() == 0 {
        return (Action::Continue, Basis::NoTurns);
    }
    if session.facts.terminal_state.is_some() {
        return (Action::Continue, Basis::Ended);
    }
    if situation.loops.iter().any(|found| found.in_progress) {
        return (Action::Intervene, Basis::Looping);
    }
    if session.is_provisional() {
        return (Action::Continue, Basis::JustCompacted);
    }
    if let Some(options) = options
        && session.compactions.len() >= WORN_AFTER_COMPACTIONS
        && pays(&options.restart)
        && options.restart.total_usd < options.compact.total_usd
    {
        return (Action::Restart, Basis::Worn);
    }
    let is_near_trigger = situation.turns_left.is_some_and(|left| left < NEAR_TRIGGER_TURNS);
    if is_near_trigger && size_after_compaction(situation) < situation.context.tokens {
        return (Action::Compact, Basis::NearTrigger);
    }
    match options {
        Some(options) if pays(&options.compact) => (Action::Compact, Basis::PaysBack),
        Some(_) => (Action::Continue, Basis::NotWorthIt),
        None => (Action::Continue, Basis::Unpriced),
    }
}

pub fn pays(choice: &Choice) -> bool {
    choice.break_even_turns.is_some_and(|turns| turns <= PAYBACK_TURNS)
        && choice.saving_usd.dollars() >= LEAST_SAVING_DOLLARS
}
