//! The rows of `usage --by window`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::kept::KeptWindow;
use super::known::{KnownWindow, KnownWindows, WindowKind};
use super::placing::Placer;
use super::session::SessionLimits;
use crate::across::gap::{Gap, GapAgent};
use crate::across::spending::{Spending, SpentSum};
use crate::across::usage::{UsageQuery, usage_sum};
use crate::model::figures;
use crate::model::order::Order;
use crate::model::time::Time;
use crate::report::usage::{UsageReport, UsageRow};
use crate::report::window::{LimitWindow, WindowSession};

const NO_WINDOW: &str = "(no known window)";

/// By each session's index, what it spent.
type SessionSums = BTreeMap<usize, SpentSum>;

struct WindowRows<'a> {
    spending: &'a Spending,
    sessions: &'a [SessionLimits],
    windows: KnownWindows,
    query: &'a UsageQuery,
}

/// Gives `report` its rows of both kinds. `sessions` are in step with those of `spending`.
pub fn add_window_rows(
    report: &mut UsageReport,
    spending: &Spending,
    mut sessions: Vec<SessionLimits>,
    kept: &[KeptWindow],
    query: &UsageQuery,
) {
    drop_copied_readings(&mut sessions, spending);
    let logged = sessions
        .iter()
        .flat_map(|session| session.readings.iter().map(|reading| (session.info.format, reading)));
    let rows = WindowRows {
        spending,
        sessions: &sessions,
        windows: KnownWindows::new(logged, kept),
        query,
    };
    report.rows = rows.of_kind(WindowKind::Short);
    report.weekly_rows = Some(rows.of_kind(WindowKind::Long));
}

/// A fork opens with a copy of its parent's readings, under the time of the copying. So a session
/// keeps only the readings from its first own call on.
fn drop_copied_readings(sessions: &mut [SessionLimits], spending: &Spending) {
    let mut first_calls: Vec<Option<Time>> = vec![None; sessions.len()];
    for (session, call) in spending.calls.distinct() {
        first_calls[session] = first_calls[session].into_iter().chain(call.time).min();
    }
    for (session, first_call) in sessions.iter_mut().zip(first_calls) {
        session.readings.retain(|reading| first_call.is_some_and(|first| first <= reading.time));
    }
}

impl WindowRows<'_> {
    /// The windows in order, and last the spending that is in none.
    fn of_kind(&self, kind: WindowKind) -> Vec<UsageRow> {
        let mut placers = Vec::new();
        for (limits, session) in self.sessions.iter().zip(&self.spending.sessions) {
            let is_admitted = self.query.filter.admits(session.format, session.project.as_deref());
            placers.push(is_admitted.then(|| Placer::new(&self.windows, limits, kind)));
        }
        let mut by_window = BTreeMap::<Option<usize>, SessionSums>::new();
        for (session, call) in self.spending.calls.distinct() {
            if let Some(placer) = &placers[session]
                && self.query.period.contains(call.time)
            {
                let window = call.time.and_then(|time| placer.window_at(time));
                by_window.entry(window).or_default().entry(session).or_default().add(call);
            }
        }
        let mut rows = Vec::new();
        for (window, sums) in by_window {
            rows.push(self.row(window.map(|index| &self.windows.list[index]), sums));
        }
        rows.order_by_key(|row| {
            (row.window.is_none(), row.window.as_ref().map(|window| window.starts_at))
        });
        rows
    }

    fn row(&self, window: Option<&KnownWindow>, sums: SessionSums) -> UsageRow {
        let mut total = SpentSum::default();
        let mut sessions = Vec::new();
        for (index, sum) in sums {
            total.add_sum(sum);
            let info = &self.sessions[index].info;
            sessions.push(WindowSession {
                id: info.id.clone(),
                path: info.path.clone(),
                project: self.spending.sessions[index].project.clone(),
                title: info.title.clone(),
                turns: sum.tally.turns,
                cost_usd: sum.tally.dollars(),
                lower_bound: sum.is_lower_bound(),
            });
        }
        sessions.order_by_key(|session| (Reverse(session.cost_usd), session.path.clone()));
        if window.is_some_and(|window| self.spending.gaps.iter().any(|gap| self.is_in(gap, window)))
        {
            total.add_gap();
        }
        let key = window.map_or(NO_WINDOW.to_owned(), key_of);
        let mut row = UsageRow::new(key, usage_sum(&total));
        row.is_remainder = window.is_none();
        row.sessions = Some(sessions.len() as u64);
        row.window = window.map(|window| describe(window, sessions));
        row
    }

    /// Whether the session that left `gap` is known to have run while `window` was open.
    fn is_in(&self, gap: &Gap, window: &KnownWindow) -> bool {
        let Some((first, last)) = gap.earliest.zip(gap.latest) else { return false };
        matches!(gap.agent, GapAgent::Known(format) if window.key.agent == format)
            && first < window.ends_at()
            && window.starts_at() <= last
            && gap.may_be_in(self.query.period)
            && gap.may_pass(&self.query.filter)
    }
}

/// Such as `codex 2026-06-17T06:50:07Z`.
fn key_of(window: &KnownWindow) -> String {
    let start = figures::clock(window.starts_at(), &jiff::tz::TimeZone::UTC, "%FT%TZ");
    match &window.key.limit {
        Some(limit) => format!("{} {limit} {start}", window.key.agent),
        None => format!("{} {start}", window.key.agent),
    }
}

fn describe(window: &KnownWindow, sessions: Vec<WindowSession>) -> LimitWindow {
    LimitWindow {
        agent: window.key.agent.clone(),
        limit: window.key.limit.clone(),
        minutes: window.key.minutes,
        starts_at: window.starts_at(),
        resets_at: window.resets_at,
        replaced_at: window.replaced_at,
        used_percent: window.used_percent,
        read_at: window.last_read,
        from_status_line: window.is_kept,
        sessions,
    }
}
