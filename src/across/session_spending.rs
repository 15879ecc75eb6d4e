//! Every billed call of one session, as its log shows it.

use super::dedup::Seniority;
use super::gap::{Gap, GapAgent};
use super::runs::Run;
use super::spent_call::SpentCall;
use crate::metric::waste::{Waste, waste};
use crate::metric::{cost, shortfalls};
use crate::model::id::Digest;
use crate::read::session::ReadSession;
use crate::report::cost::ShortfallReason;
use crate::session::history::History;
use crate::session::state::Session;
use crate::session::turn::Turn;

/// What sessions are grouped and filtered by.
pub struct SpendingSession {
    pub format: &'static str,
    pub project: Option<String>,
    pub run: Run,
    pub(super) id: Digest,
}

/// One session's part, before de-duplication.
pub struct SessionSpending {
    pub seniority: Seniority,
    pub session: SpendingSession,
    pub calls: Vec<(Digest, SpentCall)>,
    /// What the host's own totals hold beyond `calls`.
    pub remainders: Vec<(Digest, SpentCall)>,
    pub waste: Vec<(Digest, Waste)>,
    pub gap: Option<Gap>,
}

impl SessionSpending {
    pub fn of(read: &ReadSession<'_, History>, with_waste: bool, run: Run) -> Self {
        let project = read.profile.session.facts.project().map(str::to_owned);
        let waste = if with_waste { waste(read.profile, read.history) } else { Vec::new() };
        let id = Digest::of(read.profile.session.facts.id_or_empty());
        let subagent_turns = read.profile.session.subagent_turns();
        let lacks = Lacks::of(read, &subagent_turns);
        let mut calls = spent_calls(read, &subagent_turns, lacks);
        // What could not be read may lie in a period in which the session has no other call.
        let has_gap = lacks.calls && (calls.is_empty() || read.log.unreadable > 0);
        let gap = has_gap.then(|| Gap {
            agent: GapAgent::Known(read.log.format),
            project: project.clone(),
            earliest: read.profile.session.facts.started,
            latest: read.profile.session.facts.ended,
        });
        let remainders = take_remainders(&mut calls, &read.profile.session);
        Self {
            seniority: Seniority::of(read),
            session: SpendingSession { format: read.log.format, project, run, id },
            calls,
            remainders,
            waste: waste.into_iter().map(|waste| (waste.id, waste)).collect(),
            gap,
        }
    }
}

/// What a session's own total lacks, by the reasons that `stats` gives.
#[derive(Clone, Copy, Default)]
struct Lacks {
    /// Whole calls, of any time and model.
    calls: bool,
    /// The output of the turns whose counts are placeholders.
    output: bool,
}

impl Lacks {
    fn of(read: &ReadSession<'_, History>, subagent_turns: &[&Turn]) -> Self {
        let session = &read.profile.session;
        let bill = cost::whole_bill(session, subagent_turns);
        let mut lacks = Self::default();
        for shortfall in shortfalls::all(session, subagent_turns, &bill, read.log.unreadable) {
            match shortfall.reason {
                // A call without a price, or without its fast price, shows that by itself.
                ShortfallReason::UnpricedModels | ShortfallReason::UnpricedFastMode => {}
                ShortfallReason::PlaceholderOutput => lacks.output = true,
                _ => lacks.calls = true,
            }
        }
        lacks
    }
}

fn take_remainders(
    calls: &mut Vec<(Digest, SpentCall)>,
    session: &Session,
) -> Vec<(Digest, SpentCall)> {
    let ids: Vec<Digest> = session.remainder.iter().map(|turn| call_id(session, turn, 0)).collect();
    calls.extract_if(.., |(id, _)| ids.contains(id)).collect()
}

/// The id, among all sessions, of a turn's call with this `number`.
pub(super) fn call_id(session: &Session, turn: &Turn, number: usize) -> Digest {
    session.global_id(turn).and_number(number as u64)
}

fn spent_calls(
    read: &ReadSession<'_, History>,
    subagent_turns: &[&Turn],
    lacks: Lacks,
) -> Vec<(Digest, SpentCall)> {
    let session = &read.profile.session;
    let mut calls = Vec::with_capacity(read.history.turns.len() + subagent_turns.len());
    let mut add = |turn: &Turn, is_turn: bool| {
        let has_unfinished_output = lacks.output && turn.placeholder_output;
        for (number, call) in turn.calls().enumerate() {
            let spent = SpentCall {
                count: 1,
                time: turn.time.or(session.facts.started),
                model: session.models[call.model].name.clone(),
                usage: call.usage,
                cost: call.cost,
                is_turn: is_turn && number == 0,
                context: turn.context,
                has_unfinished_output,
                is_lower_bound: lacks.calls || call.lacks_fast_price || has_unfinished_output,
                subagent_turns: subagent_turns.len() as u32,
            };
            calls.push((call_id(session, turn, number), spent));
        }
    };
    for turn in read.history.main_turns().chain(subagent_turns.iter().copied()) {
        add(turn, true);
    }
    for call in session.non_turn_calls() {
        add(call, false);
    }
    calls
}
