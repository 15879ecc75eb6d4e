//! The reason for the advice, and its assumptions, in words.

use super::decision::LEAST_SAVING_DOLLARS;
use super::options::{PricedOptions, usual_size_after_compaction};
use super::situation::Situation;
use crate::metric::loops::what_repeated;
use crate::metric::regrowth::{AFTER_COMPACTION, NOTE, REGROWTH, SUMMARY};
use crate::model::event::TerminalState;
use crate::model::figures::{counted, tokens, usd};
use crate::model::units::Usd;
use crate::report::advice::{Action, Basis, Choice};

/// A smaller difference rounds to no cents.
const LEAST_DIFFERENCE_DOLLARS: f64 = 0.005;

/// `choice` is the advised option or, if that is to carry on, compacting.
pub fn reason(situation: &Situation<'_>, basis: Basis, choice: Option<&Choice>) -> String {
    let session = &situation.profile.session;
    let horizon = situation.horizon;
    let gainful = choice.filter(|choice| choice.saving_usd > Usd::ZERO);
    let with_gain = |lead: String| match gainful {
        Some(choice) => format!("{lead}; this {}", gain(choice, horizon)),
        None => lead,
    };
    match basis {
        Basis::NoTurns => "there are no turns to judge yet".to_owned(),
        Basis::Ended if session.facts.terminal_state == Some(TerminalState::Errored) => {
            "the run ended in an error, so there is nothing to decide".to_owned()
        }
        Basis::Ended => "the run has ended, so there is nothing to decide".to_owned(),
        Basis::Looping => match situation.loops.iter().rfind(|found| found.in_progress) {
            Some(found) => format!("{}, from line {}", what_repeated(found), found.line),
            None => String::new(),
        },
        Basis::JustCompacted => "the context has just been compacted".to_owned(),
        Basis::NearTrigger => match situation.turns_left {
            Some(0) | None => {
                "the context is at its limit, so compact at a point of your choosing".to_owned()
            }
            Some(left) => {
                let left = counted(left, "turn");
                format!("only ~{left} left, so compact at a point of your choosing")
            }
        },
        Basis::PaysBack => {
            gainful.map(|choice| format!("it {}", gain(choice, horizon))).unwrap_or_default()
        }
        Basis::Worn | Basis::Noisy => {
            let compactions = counted(session.compactions.len() as u64, "compaction");
            let why = with_gain(format!("{compactions} have worn the history thin"));
            format!("{why}. Start from the note that `ctxrot handoff` writes")
        }
        Basis::Unpriced => "the model has no price, so the options cannot be compared".to_owned(),
        Basis::NotWorthIt => match gainful {
            Some(choice) if choice.saving_usd.dollars() >= LEAST_SAVING_DOLLARS => {
                let turns = counted(choice.break_even_turns.unwrap_or(horizon), "turn");
                format!("compacting loses detail, and pays back only after ~{turns}")
            }
            Some(choice) => {
                let saving = usd(choice.saving_usd);
                format!("compacting loses detail, and saves only ~{saving} in {horizon} turns")
            }
            None => format!("compacting would not pay back within {}", counted(horizon, "turn")),
        },
    }
}

/// Why the advice is not the cheapest option, unless it is, or [`reason`] has already said.
pub fn why_not_cheapest(action: Action, basis: Basis, options: &PricedOptions) -> Option<String> {
    let all = [&options.carry_on, &options.compact, &options.restart];
    let advised = all.into_iter().find(|choice| choice.action == action)?;
    let cheapest = all.into_iter().min_by_key(|choice| choice.total_usd)?;
    let less = advised.total_usd - cheapest.total_usd;
    if less.dollars() < LEAST_DIFFERENCE_DOLLARS || basis == Basis::Ended {
        return None;
    }
    let less = usd(less);
    match (cheapest.action, basis) {
        (Action::Restart, _) => {
            Some(format!("A restart with `ctxrot handoff` is ~{less} cheaper, but keeps less"))
        }
        (Action::Continue, _) => {
            Some(format!("Going on looks ~{less} cheaper, but the host will soon compact anyway"))
        }
        (_, Basis::NotWorthIt) => None,
        _ => Some(format!("Compacting is ~{less} cheaper, but would lose more detail")),
    }
}

fn gain(choice: &Choice, horizon: u64) -> String {
    let when = match choice.break_even_turns {
        Some(0) | None => "at once".to_owned(),
        Some(turns) => format!("in ~{}", counted(turns, "turn")),
    };
    format!("pays back {when}, and saves ~{} over the next {horizon} turns", usd(choice.saving_usd))
}

pub fn assumptions(situation: &Situation<'_>) -> Vec<String> {
    let cache = if !situation.profile.cache.in_use() {
        "no cache"
    } else if situation.is_cold {
        "a cold cache"
    } else {
        "a warm cache"
    };
    let compacted = match usual_size_after_compaction(&situation.profile.session) {
        Some(_) => "compacting to this session's usual size".to_owned(),
        None => format!("compacting to the opening + {}", tokens(AFTER_COMPACTION)),
    };
    vec![
        cache.to_owned(),
        format!("a {} summary", tokens(SUMMARY)),
        compacted,
        format!("a usual hand-off note of {}", tokens(NOTE)),
        format!("{} fetched again (after a restart, at least the recent files)", tokens(REGROWTH)),
        "no automatic compaction meanwhile".to_owned(),
        format!("{} more, which is a bet", counted(situation.horizon, "turn")),
    ]
}
