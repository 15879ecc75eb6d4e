//! The advice, with its reason and assumptions in words.

use schemars::JsonSchema;
use serde::Serialize;

use crate::metric::advice::{AFTER_COMPACTION, Action, Basis, Choice, SUMMARY, Situation};
use crate::metric::loops::{Loop, LoopKind};
use crate::metric::noise::Grade;
use crate::model::event::TerminalState;
use crate::model::figures::{counted, tokens, usd};
use crate::model::units::Usd;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Advice {
    pub action: Action,
    pub reason: String,
    pub basis: Basis,
    /// Of the advised option, if that is to compact or restart.
    pub saving_usd: Option<Usd>,
    pub break_even_turns: Option<u64>,
    pub horizon_turns: u64,
    /// Continue, compact and restart. Empty if the model has no price.
    pub options: Vec<Choice>,
    pub assumptions: Vec<String>,
}

impl Advice {
    pub fn of(situation: &Situation<'_>) -> Self {
        let options = situation.choices();
        let (action, basis) = situation.decide(&options);
        let advised = options.iter().skip(1).find(|choice| choice.action == action);
        Self {
            action,
            reason: reason(situation, basis, advised.or(options.get(1))),
            basis,
            saving_usd: advised.map(|choice| choice.saving_usd),
            break_even_turns: advised.and_then(|choice| choice.break_even_turns),
            horizon_turns: situation.horizon,
            assumptions: if options.is_empty() { Vec::new() } else { assumptions(situation) },
            options,
        }
    }
}

/// Such as `Bash gave the same error 3 times`.
pub fn what_repeated(found: &Loop) -> String {
    let what = match found.kind {
        LoopKind::SameError => "gave the same error",
        LoopKind::SameResult => "gave the same result",
        LoopKind::SameText => "wrote much the same",
    };
    format!("{} {what} {} times", found.tool.as_deref().unwrap_or("the model"), found.repeats)
}

fn reason(situation: &Situation<'_>, basis: Basis, choice: Option<&Choice>) -> String {
    let horizon = situation.horizon;
    let gainful = choice.filter(|choice| choice.saving_usd > Usd::ZERO);
    let gain = gainful.map(|choice| {
        let when = match choice.break_even_turns {
            Some(0) | None => "at once".to_owned(),
            Some(turns) => format!("in ~{}", counted(turns, "turn")),
        };
        format!(
            "pays back {when}, and saves ~{} over the next {horizon} turns",
            usd(choice.saving_usd)
        )
    });
    let with_gain =
        |lead: String| gain.as_ref().map_or(lead.clone(), |gain| format!("{lead}; this {gain}"));
    match basis {
        Basis::NoTurns => "there are no turns to judge yet".to_owned(),
        Basis::Ended if situation.session.facts.terminal_state == Some(TerminalState::Errored) => {
            "the run ended in an error, so there is nothing to decide".to_owned()
        }
        Basis::Ended => "the run has ended, so there is nothing to decide".to_owned(),
        Basis::Looping => {
            let found = situation.loops.iter().rfind(|found| found.in_progress);
            found
                .map(|found| format!("{}, from line {}", what_repeated(found), found.line))
                .unwrap_or_default()
        }
        Basis::JustCompacted => "the context has just been compacted".to_owned(),
        Basis::NearTrigger => match situation.turns_left {
            Some(0) | None => {
                "the context is at its limit, so compact at a point of your choosing".to_owned()
            }
            Some(left) => format!(
                "only ~{} left, so compact at a point of your choosing",
                counted(left, "turn")
            ),
        },
        Basis::PaysBack => gain.unwrap_or_default(),
        Basis::Noisy => with_gain("much of the context is noise".to_owned()),
        Basis::Worn => with_gain(format!(
            "{} have worn the history thin",
            counted(situation.session.compactions.len() as u64, "compaction")
        )),
        Basis::Unpriced => "the model has no price, so the options cannot be compared".to_owned(),
        Basis::NotWorthIt if situation.grade >= Some(Grade::D) => {
            "much of the context is noise, but it costs too little to act on yet".to_owned()
        }
        Basis::NotWorthIt => match gainful {
            Some(choice) => format!(
                "compacting loses detail, and saves only ~{} in {horizon} turns",
                usd(choice.saving_usd)
            ),
            None => format!("compacting would not pay back within {}", counted(horizon, "turn")),
        },
    }
}

fn assumptions(situation: &Situation<'_>) -> Vec<String> {
    let cache = match (situation.cache.in_use(), situation.is_cold) {
        (false, _) => "no cache",
        (true, true) => "a cold cache",
        (true, false) => "a warm cache",
    };
    let compacted = if situation.has_own_compactions() {
        "compacting to this session's usual size".to_owned()
    } else {
        format!("compacting to startup + {}", tokens(AFTER_COMPACTION))
    };
    let fixed = ["a restart that re-reads recent files", "no automatic compaction meanwhile"];
    [cache.to_owned(), format!("a {} summary", tokens(SUMMARY)), compacted]
        .into_iter()
        .chain(fixed.map(Into::into))
        .collect()
}
