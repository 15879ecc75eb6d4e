//! The reason for the advice, and its assumptions, in words.

use super::options::{AFTER_COMPACTION, SUMMARY, usual_size_after_compaction};
use super::situation::Situation;
use crate::metric::loops::what_repeated;
use crate::model::event::TerminalState;
use crate::model::figures::{counted, tokens, usd};
use crate::model::units::Usd;
use crate::report::advice::{Basis, Choice};
use crate::report::health::Grade;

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
        Basis::PaysBack => gainful.map(|choice| gain(choice, horizon)).unwrap_or_default(),
        Basis::Noisy => with_gain("much of the context is noise".to_owned()),
        Basis::Worn => {
            let compactions = counted(session.compactions.len() as u64, "compaction");
            with_gain(format!("{compactions} have worn the history thin"))
        }
        Basis::Unpriced => "the model has no price, so the options cannot be compared".to_owned(),
        Basis::NotWorthIt if matches!(situation.grade, Some(Grade::D | Grade::F)) => {
            "much of the context is noise, but it costs too little to act on yet".to_owned()
        }
        Basis::NotWorthIt => match gainful {
            Some(choice) => {
                let saving = usd(choice.saving_usd);
                format!("compacting loses detail, and saves only ~{saving} in {horizon} turns")
            }
            None => format!("compacting would not pay back within {}", counted(horizon, "turn")),
        },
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
        None => format!("compacting to startup + {}", tokens(AFTER_COMPACTION)),
    };
    vec![
        cache.to_owned(),
        format!("a {} summary", tokens(SUMMARY)),
        compacted,
        "a restart that re-reads recent files".to_owned(),
        "no automatic compaction meanwhile".to_owned(),
    ]
}
