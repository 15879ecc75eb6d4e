//! Why a session's total may be too low, and so is marked `≥`.

use crate::model::collections::{Name, Set};
use crate::model::order::Order;
use crate::model::thread::Thread;
use crate::report::cost::{Shortfall, ShortfallReason};
use crate::session::bill::Bill;
use crate::session::state::Session;
use crate::session::subagents::by_subagent;
use crate::session::turn::Turn;

/// Every reason that holds, with its count. `bill` is the whole bill.
pub fn all(
    session: &Session,
    subagent_turns: &[&Turn],
    bill: &Bill,
    unreadable: u64,
) -> Vec<Shortfall> {
    let unpriced = bill.by_model.values().filter(|tally| tally.unpriced_calls > 0).count();
    let mut found = unlogged_calls(session, subagent_turns, unreadable);
    let undercounts = [
        (ShortfallReason::UnpricedModels, unpriced as u64),
        (ShortfallReason::UnpricedFastMode, bill.total().calls_without_fast_price),
        (ShortfallReason::PlaceholderOutput, bill.placeholder_turns),
    ];
    found.extend(those_that_hold(session, &undercounts));
    found.order_by_key(|shortfall| shortfall.reason as u8);
    found
}

/// The calls that the session is known to have made, and that its files do not show.
pub fn unlogged_calls(
    session: &Session,
    subagent_turns: &[&Turn],
    unreadable: u64,
) -> Vec<Shortfall> {
    let found = SubagentLogs::of(subagent_turns);
    let unlogged_compactions =
        session.unlogged_compactions.saturating_sub(found.compaction_requests);
    let counts = [
        (ShortfallReason::MissingSubagents, found.missing(session)),
        (ShortfallReason::UnloggedCompactions, unlogged_compactions),
        (ShortfallReason::UnreadableCounts, unreadable + session.uncounted_calls()),
        (
            ShortfallReason::UnloggedRequests,
            (session.facts.has_unlogged_request && session.turns() > 0).into(),
        ),
        (ShortfallReason::IncompleteOriginal, session.facts.is_incomplete.into()),
    ];
    let explained = those_that_hold(session, &counts);
    if !explained.is_empty() || session.facts.host_prompts.is_zero() {
        return explained;
    }
    let turns = subagent_turns.iter().copied().chain(session.non_turn_calls());
    let logged =
        session.bill.total().usage.prompt() + turns.map(|turn| turn.usage().prompt()).sum();
    let has_more = session.facts.host_prompts > logged;
    those_that_hold(session, &[(ShortfallReason::UnloggedRequests, has_more.into())])
}

/// None holds once the host's own totals have accounted for everything.
fn those_that_hold(session: &Session, counts: &[(ShortfallReason, u64)]) -> Vec<Shortfall> {
    if session.reconciled_at == Some(session.turns()) {
        return Vec::new();
    }
    let found = counts.iter().filter(|(_, count)| *count > 0);
    found.map(|&(reason, count)| Shortfall { reason, count }).collect()
}

/// What the logs hold of each subagent.
#[derive(Default)]
struct SubagentLogs<'a> {
    /// The subagents whose own records were found.
    found: Set<&'a Name>,
    /// How many of those only wrote a compaction's summary.
    compaction_requests: u64,
    /// How many others are known only from copies in their parent's log.
    only_copied: u64,
}

impl<'a> SubagentLogs<'a> {
    fn of(subagent_turns: &[&'a Turn]) -> Self {
        let mut logs = Self::default();
        for turns in by_subagent(subagent_turns) {
            let thread = &turns[0].thread;
            if turns.iter().all(|turn| turn.is_copy) {
                logs.only_copied += 1;
            } else if let Thread::Subagent(name) = thread {
                logs.found.insert(name);
                if thread.is_compaction_request() {
                    logs.compaction_requests += 1;
                }
            }
        }
        logs
    }

    /// How many subagents ran without leaving a transcript: those started by name and not found,
    /// and those started without a name beyond the transcripts that nobody named. Each that is
    /// known only from copies is one of them, so there are at least that many.
    fn missing(&self, session: &Session) -> u64 {
        let spawned = &session.subagents.spawned;
        let named = spawned.keys().filter(|name| !self.found.contains(name)).count() as u64;
        let never_named = self.found.iter().filter(|name| !spawned.contains_key(**name)).count();
        let unclaimed = (never_named as u64).saturating_sub(self.compaction_requests);
        let unnamed = session.subagents.unnamed_spawns.saturating_sub(unclaimed);
        (named + unnamed).max(self.only_copied)
    }
}
