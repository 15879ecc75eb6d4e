//! Works out what `usage` and `audit` say of a period, and again when the logs have changed.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use jiff::Span;
use jiff::civil::Date;

use super::setup::WorkerSetup;
use crate::across::audit::digest::SessionDigest;
use crate::across::audit::report::{AuditSettings, audit};
use crate::across::audit::subagent_use::used_by_subagents;
use crate::across::calendar::Calendar;
use crate::across::deleted_logs::{DeletionQuery, deleted_logs, session_ends};
use crate::across::filter::SessionFilter;
use crate::across::recordings::Recordings;
use crate::across::spending::{Spending, SpendingQuery};
use crate::across::stretch::Boundaries;
use crate::across::summed_spending;
use crate::across::usage::{UsageQuery, usage_report};
use crate::model::time::{Period, SECONDS_PER_DAY, Time};
use crate::model::units::Usd;
use crate::read::catalog::{Catalog, SearchPlaces};
use crate::render::dashboard::message::DashboardMessage;
use crate::render::dashboard::summary::figures::{
    PeriodSpending, RECENT_DAYS, SummaryPart, SummarySpan, TrendBar,
};
use crate::report::audit::Audit;
use crate::report::usage::{Breakdown, UsageReport};

/// The pause after a summary is this many times as long as it took, and at least the least pause.
const PAUSE_PER_SUMMARY: u32 = 50;
const LEAST_PAUSE: Duration = Duration::from_secs(2);
/// A trend of more days, or more weeks, than this goes by the next larger unit.
const MOST_BARS: f64 = 56.0;

/// Does nothing until the first span is asked for.
pub fn keep_summary_current(
    setup: &WorkerSetup,
    places: &SearchPlaces,
    calendar: &Calendar,
    requests: &Receiver<SummarySpan>,
) -> ControlFlow<()> {
    let Ok(mut span) = requests.recv() else { return ControlFlow::Break(()) };
    let mut summarised: Option<Catalog> = None;
    let mut pause = LEAST_PAUSE;
    loop {
        span = requests.try_iter().last().unwrap_or(span);
        let started = Instant::now();
        let send = |part| setup.send(DashboardMessage::Summary(span, part));
        match Catalog::search(places) {
            Ok(catalog) if summarised.as_ref().is_some_and(|old| has_same_logs(old, &catalog)) => {}
            Ok(catalog) => {
                Summariser { setup, catalog: &catalog, calendar }.summarise(span, send)?;
                pause = (started.elapsed() * PAUSE_PER_SUMMARY).max(LEAST_PAUSE);
                summarised = Some(catalog);
            }
            Err(error) => {
                summarised = None;
                send(SummaryPart::Failed(error.to_string()))?;
            }
        }
        match requests.recv_timeout(pause) {
            Ok(wanted) => {
                span = wanted;
                summarised = None;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return ControlFlow::Break(()),
        }
    }
}

fn has_same_logs(old: &Catalog, new: &Catalog) -> bool {
    old.logs == new.logs && old.side_logs == new.side_logs
}

struct Summariser<'a> {
    setup: &'a WorkerSetup,
    catalog: &'a Catalog,
    calendar: &'a Calendar,
}

impl Summariser<'_> {
    fn summarise(
        &self,
        span: SummarySpan,
        send: impl Fn(SummaryPart) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(now) = (self.setup.report_settings)().now else {
            return send(SummaryPart::Failed("The clock is out of range.".to_owned()));
        };
        let spending = self.spending(span, now);
        let period = Period { start: Some(spending.since), end: None };
        send(SummaryPart::Spending(Box::new(spending)))?;
        send(SummaryPart::Audit(Box::new(self.audit(period))))
    }

    fn spending(&self, span: SummarySpan, now: Time) -> PeriodSpending {
        let recent_start = now.plus_seconds(-f64::from(RECENT_DAYS) * SECONDS_PER_DAY);
        if span == SummarySpan::Recent {
            let recent =
                self.summed(&self.read(Some(recent_start), recent_start), span, recent_start, now);
            if !recent.usage.rows.is_empty() {
                return recent;
            }
        }
        let all = self.read(None, recent_start);
        let first_call = all.calls.distinct().filter_map(|(_, call)| call.time).min();
        match first_call.and_then(|time| self.calendar.midnight(self.calendar.day(time))) {
            Some(since) => self.summed(&all, SummarySpan::Everything, since, now),
            None => self.summed(&all, SummarySpan::Recent, recent_start, now),
        }
    }

    /// The result can be summed from any midnight on, or from `recent_start`.
    fn read(&self, since: Option<Time>, recent_start: Time) -> Spending {
        let query = SpendingQuery { since, with_waste: false };
        let recent = Period { start: Some(recent_start), end: None };
        let boundaries = Boundaries::new(self.calendar.clone(), vec![recent]);
        summed_spending::read(self.catalog, self.setup.read_settings.clone(), query, &boundaries)
    }

    fn summed(
        &self,
        spending: &Spending,
        span: SummarySpan,
        since: Time,
        now: Time,
    ) -> PeriodSpending {
        let last_call = spending.calls.distinct().filter_map(|(_, call)| call.time).max();
        let days = last_call.unwrap_or(since).seconds_since(since) / SECONDS_PER_DAY;
        let by = if days < MOST_BARS {
            Breakdown::Day
        } else if days / 7.0 < MOST_BARS {
            Breakdown::Week
        } else {
            Breakdown::Month
        };
        let period = Period { start: Some(since), end: None };
        let filter = SessionFilter::default();
        let query = UsageQuery { by, calendar: self.calendar.clone(), period, filter };
        let mut usage = usage_report(spending, &query);
        let env = &self.setup.read_settings.env;
        let deletion = DeletionQuery { env, period, filter: &query.filter, now };
        if span == SummarySpan::Recent {
            usage.deleted_logs = deleted_logs(self.catalog, &session_ends(spending), &deletion);
        }

        let first_day = match by {
            Breakdown::Day => self.calendar.day(since),
            Breakdown::Week => self.calendar.first_day_of_week(since),
            _ => self.calendar.day(since).first_of_month(),
        };
        PeriodSpending { since, span, trend: trend(&usage, first_day), usage }
    }

    fn audit(&self, period: Period) -> Audit {
        let read_settings = &self.setup.read_settings;
        let report = (self.setup.report_settings)();
        let filter = SessionFilter::default();
        let read = Recordings::read(self.catalog, read_settings, period, &filter, |read| {
            SessionDigest::of(read, &report)
        });
        let settings = AuditSettings {
            env: &read_settings.env,
            report: &report,
            threads: read_settings.strategy.threads,
            used_by_subagents: &|| used_by_subagents(self.catalog, period.start, read_settings),
        };
        let about_logs = read.warnings.len();
        let mut found = audit(read, &settings);
        found.warnings.drain(..about_logs);
        found
    }
}

/// A bar for each day, week or month from `first_day` to the last row of `usage`.
fn trend(usage: &UsageReport, first_day: Date) -> Vec<TrendBar> {
    let step = match usage.by {
        Breakdown::Day => Span::new().days(1),
        Breakdown::Week => Span::new().weeks(1),
        _ => Span::new().months(1),
    };
    let mut rows = usage.rows.iter().peekable();
    let mut bars = Vec::new();
    for day in first_day.series(step) {
        if rows.peek().is_none() {
            break;
        }
        // A row's key is its first day, or for a month the start of that.
        let row = rows.next_if(|row| day.to_string().starts_with(&row.key));
        bars.push(TrendBar {
            first_day: day,
            cost: row.map_or(Some(Usd::ZERO), |row| row.totals.cost_usd),
            is_lower_bound: row.is_some_and(|row| row.totals.lower_bound),
        });
    }
    bars
}
