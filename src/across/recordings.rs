//! Reads many sessions once, into recordings that any number of policies can be replayed on.

use std::collections::BTreeSet;

use super::deleted_logs::{SessionEnd, session_ends};
use super::filter::SessionFilter;
use super::spending::{Spending, SpendingQuery, SpentSum};
use super::usage::usage_sum;
use crate::metric::simulation::recording::Recording;
use crate::model::order::Order;
use crate::model::time::{Period, Time};
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::report::period::PeriodTotals;
use crate::report::stats::SessionInfo;
use crate::session::history::History;

pub struct Recordings<T> {
    /// Those with a call of their own in the period, oldest first.
    pub sessions: Vec<RecordedSession<T>>,
    pub totals: PeriodTotals,
    /// Of all the sessions that were read, in the period or not.
    pub ends: Vec<SessionEnd>,
    pub warnings: Vec<String>,
}

pub struct RecordedSession<T> {
    pub info: SessionInfo,
    /// A turn is counted if it lies in the period, and is no copy of another session's.
    pub recording: Recording,
    /// The session's own calls in the period, its subagents' included.
    pub spent: SpentSum,
    /// What the caller made of the session.
    pub summary: T,
}

impl<T: Send> Recordings<T> {
    pub fn read(
        catalog: &Catalog,
        settings: &ReadSettings,
        period: Period,
        filter: &SessionFilter,
        summarise: impl Fn(&ReadSession<'_, History>) -> T + Sync,
    ) -> Self {
        let record = |read: &ReadSession<'_, History>| {
            let is_admitted = filter.admits(read.log.format, read.profile.session.facts.project());
            is_admitted.then(|| RecordedSession {
                info: read.info(),
                recording: Recording::new(read.profile, read.history),
                spent: SpentSum::default(),
                summary: summarise(read),
            })
        };
        let query = SpendingQuery { since: period.start, with_waste: false };
        let (spending, mut recorded) = Spending::read_with(catalog, settings, query, record);

        let mut total = SpentSum::default();
        let mut unpriced_models = BTreeSet::new();
        let mut first_call_at: Option<Time> = None;
        let mut last_call_at = None;
        for (index, call) in spending.calls.distinct() {
            let Some(session) = &mut recorded[index] else { continue };
            if !period.contains(call.time) {
                continue;
            }
            session.spent.add(call);
            total.add(call);
            first_call_at = [first_call_at, call.time].into_iter().flatten().min();
            last_call_at = last_call_at.max(call.time);
            if call.cost.is_none() {
                unpriced_models.insert(call.model.clone());
            }
        }
        if spending.gaps.iter().any(|gap| gap.may_be_in(period) && gap.may_pass(filter)) {
            total.add_gap();
        }

        let mut sessions = Vec::new();
        for (index, session) in recorded.into_iter().enumerate() {
            let Some(mut session) = session else { continue };
            let is_counted = |id, time| period.contains(time) && spending.is_counted_for(index, id);
            session.recording.count_only(is_counted);
            if session.spent.tally.priced_calls + session.spent.tally.unpriced_calls > 0 {
                sessions.push(session);
            }
        }
        sessions.order_by(|a, b| a.place_in_time().cmp(&b.place_in_time()));
        let totals = PeriodTotals {
            since: period.start,
            until: period.end,
            first_call_at,
            last_call_at,
            sessions: sessions.len(),
            totals: usage_sum(&total),
            unpriced_models: unpriced_models.into_iter().collect(),
        };
        Self { sessions, totals, ends: session_ends(&spending), warnings: spending.warnings }
    }
}

impl<T> RecordedSession<T> {
    /// The time of the last counted turn, and then what tells any two sessions apart.
    fn place_in_time(&self) -> (Option<Time>, &str, &str) {
        let last = self.recording.turns.iter().rfind(|turn| turn.is_counted);
        (last.and_then(|turn| turn.time), &self.info.path, &self.info.id)
    }
}
