//! Keeps a run's reported totals from counting what another log of its session shows.
//!
//! A stream ends with the host's totals, and what they hold beyond the stream's own calls is its
//! remainder. The session's transcript has fuller counts of the same calls, and its subagents'
//! calls too. So across logs, for each model:
//!
//! ```text
//! remainder = the host's total − the run's calls, as they are counted from any log
//! ```

use std::cmp::Reverse;

use super::dedup::Deduplicator;
use super::spent_call::SpentCall;
use crate::model::collections::{Map, Set};
use crate::model::id::Digest;
use crate::model::order::Order;
use crate::model::units::Tokens;
use crate::model::usage::{Cost, Tally};
use crate::pricing::model_id;

/// A log with the host's totals, as it reads by itself. Each call is under its id.
pub struct ReportedRun {
    /// The index of the log's session.
    pub session: usize,
    pub calls: Vec<(Digest, SpentCall)>,
    /// One for each model.
    pub remainders: Vec<(Digest, SpentCall)>,
}

/// Adds what is left of each run's remainders to `all`, which holds every other call.
/// `session_ids` has a hash of each session's id, by the session's index.
pub fn add_remainders(
    mut runs: Vec<ReportedRun>,
    session_ids: &[Digest],
    all: &mut Deduplicator<SpentCall>,
) {
    if runs.is_empty() {
        return;
    }
    let mut calls_by_session: Map<Digest, Vec<Digest>> =
        runs.iter().map(|run| (session_ids[run.session], Vec::new())).collect();
    for id in all.ids() {
        if let Some((owner, _)) = all.get(id)
            && let Some(calls) = calls_by_session.get_mut(&session_ids[owner])
        {
            calls.push(id);
        }
    }
    // The totals of a larger run can cover a smaller one, as they do a copy that was cut short.
    runs.order_by_key(|run| Reverse(sum(run.reported()).usage.total()));
    let mut covered = Set::default();
    for run in runs {
        let first_call = run.calls.first().map(|(id, _)| *id);
        if first_call.is_some_and(|id| covered.contains(&id)) {
            continue;
        }
        let mut of_session = calls_by_session[&session_ids[run.session]].clone();
        of_session.retain(|id| !covered.contains(id));
        let ids = run.covered_calls(&of_session, all);
        for (owner, id, remainder) in run.reduced_remainders(&ids, all) {
            // Two runs of one session give their remainders the same id.
            let is_of_other_run = covered.contains(&id);
            let id =
                if is_of_other_run { id.and_digest(first_call.unwrap_or_default()) } else { id };
            all.add(owner, id, remainder);
            if first_call.is_some() {
                covered.insert(id);
            }
        }
        covered.extend(ids);
    }
}

impl ReportedRun {
    /// The calls that add up to the host's totals.
    fn reported(&self) -> impl Iterator<Item = &SpentCall> {
        self.calls.iter().chain(&self.remainders).map(|(_, call)| call)
    }

    /// The ids of the calls that the totals cover: the run's own, and those of its session that
    /// were made meanwhile. A resumed run's totals may go on from the earlier runs', which shows in
    /// their being large enough to hold those too.
    fn covered_calls(&self, of_session: &[Digest], all: &Deduplicator<SpentCall>) -> Set<Digest> {
        if self.calls.is_empty() {
            return of_session.iter().copied().collect();
        }
        let mut covered: Set<Digest> = self.calls.iter().map(|(id, _)| *id).collect();
        let times = || kept(&covered, all).filter_map(|call| call.time);
        let start = times().min();
        let end = times().max();
        let mut earlier = Set::default();
        for &id in of_session {
            let time = all.get(id).and_then(|(_, call)| call.time);
            if covered.contains(&id) || (end.is_some() && time > end) {
                continue;
            }
            if start.is_some() && time >= start {
                covered.insert(id);
            } else {
                earlier.insert(id);
            }
        }
        let prompt_of = |ids| -> Tokens { sum(kept(ids, all)).usage.prompt() };
        if prompt_of(&covered) + prompt_of(&earlier) <= sum(self.reported()).usage.prompt() {
            covered.extend(earlier);
        }
        covered
    }

    /// Each remainder that the `covered` calls leave something of, with its session's index and its
    /// id. It goes with the run's last call, whose transcript may know more of where and when.
    fn reduced_remainders(
        &self,
        covered: &Set<Digest>,
        all: &Deduplicator<SpentCall>,
    ) -> Vec<(usize, Digest, SpentCall)> {
        let last = self.calls.last().and_then(|(id, _)| all.get(*id));
        let owner = last.map_or(self.session, |(owner, _)| owner);
        let mut reduced = Vec::new();
        for (id, remainder) in &self.remainders {
            let model = model_id::canonical(&remainder.model);
            let is_of_model = |call: &&SpentCall| {
                call.model == remainder.model || model_id::canonical(&call.model) == model
            };
            let reported = sum(self.reported().filter(is_of_model));
            let counted = sum(kept(covered, all).filter(is_of_model));
            let dollars = reported.cost.total() - counted.cost.total();

            let mut left = remainder.clone();
            left.time = left.time.or(last.and_then(|(_, call)| call.time));
            left.usage = reported.usage;
            left.usage -= counted.usage;
            if left.cost.is_some_and(|cost| cost.total() != dollars) {
                left.cost = Some(Cost { other_usd: dollars, ..Cost::default() });
            }
            if !left.usage.total().is_zero() || !dollars.is_zero() {
                reduced.push((owner, *id, left));
            }
        }
        reduced
    }
}

/// The copies that are counted of the calls `ids`.
fn kept<'a>(
    ids: &'a Set<Digest>,
    all: &'a Deduplicator<SpentCall>,
) -> impl Iterator<Item = &'a SpentCall> {
    ids.iter().filter_map(|&id| all.get(id)).map(|(_, call)| call)
}

fn sum<'a>(calls: impl Iterator<Item = &'a SpentCall>) -> Tally {
    let mut total = Tally::default();
    for call in calls {
        total += Tally::of_call(call.usage, call.cost);
    }
    total
}
