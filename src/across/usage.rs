//! Sums many sessions' spending by day, week, month, project, model or agent.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;

use super::calendar::Calendar;
use super::filter::SessionFilter;
use super::gap::{Gap, GapAgent};
use super::session_spending::SpendingSession;
use super::spending::{Spending, SpentSum};
use super::spent_call::SpentCall;
use crate::metric::waste::Waste;
use crate::model::collections::Map;
use crate::model::id::Digest;
use crate::model::order::Order;
use crate::model::paths;
use crate::model::time::{Period, Time};
use crate::model::units::Usd;
use crate::pricing::model_id;
use crate::report::cache::LikelyCause;
use crate::report::schema_version::SchemaVersion;
use crate::report::usage::{Breakdown, LikelyWaste, UsageReport, UsageRow, UsageSum, WasteRow};

pub struct UsageQuery {
    pub by: Breakdown,
    pub calendar: Calendar,
    pub period: Period,
    pub filter: SessionFilter,
}

impl UsageQuery {
    /// Whether the filter admits each session.
    fn admitted(&self, spending: &Spending) -> Vec<bool> {
        let admits = |session: &SpendingSession| {
            self.filter.admits(session.format, session.project.as_deref())
        };
        spending.sessions.iter().map(admits).collect()
    }

    /// The calls of the report's total, in no order, each with its id and its session's index.
    pub(super) fn wanted_calls<'a>(
        &self,
        spending: &'a Spending,
    ) -> Vec<(Digest, usize, &'a SpentCall)> {
        let admitted = self.admitted(spending);
        let mut wanted = Vec::new();
        for id in spending.calls.ids() {
            if let Some((owner, call)) = spending.calls.get(id)
                && admitted[owner]
                && self.period.contains(call.time)
            {
                wanted.push((id, owner, call));
            }
        }
        wanted
    }
}

/// Leaves the budget out.
pub fn usage_report(spending: &Spending, query: &UsageQuery) -> UsageReport {
    let admitted = query.admitted(spending);
    let is_wanted = |session: usize, time| admitted[session] && query.period.contains(time);

    let projects = project_names(&spending.sessions);
    let mut groups = Map::<GroupKey<'_>, SpentSum>::default();
    let mut total = SpentSum::default();
    let mut unpriced_models = BTreeSet::new();
    for (session, call) in spending.calls.distinct() {
        if !is_wanted(session, call.time) {
            continue;
        }
        let key = GroupKey::of(call, &spending.sessions[session], projects[session], query);
        groups.entry(key).or_default().add(call);
        total.add(call);
        if call.cost.is_none() {
            unpriced_models.insert(&call.model);
        }
    }
    for gap in &spending.gaps {
        if !gap.may_be_in(query.period) || !gap.may_pass(&query.filter) {
            continue;
        }
        total.add_gap();
        for (key, sum) in &mut groups {
            if key.has_session_of(gap, query) {
                sum.add_gap();
            }
        }
    }
    let waste = spending.waste.as_ref().map(|all| {
        let wanted = all.distinct().filter(|(session, waste)| is_wanted(*session, waste.time));
        waste_rows(wanted.map(|(_, waste)| waste))
    });
    UsageReport {
        schema_version: SchemaVersion::default(),
        by: query.by,
        rows: rows(groups, query.by),
        weekly_rows: None,
        totals: usage_sum(&total),
        unpriced_models: unpriced_models.into_iter().cloned().collect(),
        waste,
        budget: None,
        deleted_logs: None,
        warnings: spending.warnings.clone(),
    }
}

/// Each session's project, in the shortest of the spellings that any session has for it.
fn project_names(sessions: &[SpendingSession]) -> Vec<Option<&str>> {
    let projects = sessions.iter().map(|session| session.project.as_deref());
    let mut shortest = Map::default();
    for project in projects.clone().flatten() {
        let known = shortest.entry(paths::folder_key(project)).or_insert(project);
        if (project.len(), project) < (known.len(), *known) {
            *known = project;
        }
    }
    projects.map(|project| Some(shortest[&paths::folder_key(project?)])).collect()
}

/// What a call is grouped under. Its text is made once for each group, and not for each call.
#[derive(PartialEq, Eq, PartialOrd, Hash)]
enum GroupKey<'a> {
    Day(Date),
    Month(Date),
    Name(&'a str),
    /// As the log spells it. Several spellings can have one text.
    Model(&'a str),
    Unknown,
}

impl<'a> GroupKey<'a> {
    fn of(
        call: &'a SpentCall,
        session: &'a SpendingSession,
        project: Option<&'a str>,
        query: &UsageQuery,
    ) -> Self {
        let key = match query.by {
            Breakdown::Day | Breakdown::Week | Breakdown::Month => {
                call.time.map(|time| Self::of_time(time, query))
            }
            Breakdown::Project => project.map(Self::Name),
            Breakdown::Model => Some(Self::Model(&call.model)),
            Breakdown::Agent => Some(Self::Name(session.format)),
            Breakdown::Outcome => session.run.outcome_name().map(Self::Name),
            // The other breakdowns make their own rows.
            _ => None,
        };
        key.unwrap_or(Self::Unknown)
    }

    fn of_time(time: Time, query: &UsageQuery) -> Self {
        let calendar = &query.calendar;
        match query.by {
            Breakdown::Week => Self::Day(calendar.first_day_of_week(time)),
            Breakdown::Month => Self::Month(calendar.day(time).first_of_month()),
            _ => Self::Day(calendar.day(time)),
        }
    }

    /// Whether the session that left `gap` is known to belong to this group.
    fn has_session_of(&self, gap: &Gap, query: &UsageQuery) -> bool {
        match (self, query.by) {
            (Self::Day(_) | Self::Month(_), _) => {
                let Some((first, last)) = gap.earliest.zip(gap.latest) else { return false };
                Self::of_time(first, query) <= *self && *self <= Self::of_time(last, query)
            }
            (Self::Name(name), Breakdown::Project) => {
                gap.project.as_deref().map(paths::folder_key) == Some(paths::folder_key(name))
            }
            (Self::Name(_), Breakdown::Outcome) => false,
            (Self::Name(name), _) => {
                matches!(gap.agent, GapAgent::Known(format) if format == *name)
            }
            (Self::Model(_) | Self::Unknown, _) => false,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Day(day) => day.to_string(),
            Self::Month(month) => month.strftime("%Y-%m").to_string(),
            Self::Name(name) => (*name).to_owned(),
            Self::Model(model) => model_id::canonical(model),
            Self::Unknown => "unknown".to_owned(),
        }
    }
}

/// Dates in order, and other groups costliest first.
fn rows(groups: Map<GroupKey<'_>, SpentSum>, by: Breakdown) -> Vec<UsageRow> {
    let mut by_text = BTreeMap::<String, SpentSum>::new();
    for (key, sum) in groups {
        by_text.entry(key.text()).or_default().add_sum(sum);
    }
    let mut rows: Vec<UsageRow> =
        by_text.into_iter().map(|(key, sum)| UsageRow::new(key, usage_sum(&sum))).collect();
    if matches!(by, Breakdown::Project | Breakdown::Model | Breakdown::Agent | Breakdown::Outcome) {
        rows.order_by_key(|row| Reverse(row.totals.cost_usd));
    }
    rows
}

pub(super) fn usage_sum(sum: &SpentSum) -> UsageSum {
    UsageSum {
        usage: (&sum.tally).into(),
        cost_usd: sum.tally.dollars(),
        lower_bound: sum.is_lower_bound(),
    }
}

/// A row for each cause, costliest first.
fn waste_rows<'a>(all: impl Iterator<Item = &'a Waste>) -> Vec<WasteRow> {
    let mut by_cause = BTreeMap::new();
    for Waste { category, cause, likely_cause, cost, .. } in all {
        let row = by_cause.entry((*category, cause)).or_insert_with(|| WasteRow {
            category: *category,
            cause: cause.clone(),
            count: 0,
            cost_usd: Usd::ZERO,
            likely_causes: Vec::new(),
        });
        row.count += 1;
        row.cost_usd += *cost;
        if let Some(likely_cause) = *likely_cause {
            add_likely_cause(&mut row.likely_causes, likely_cause, *cost);
        }
    }
    let mut rows: Vec<WasteRow> = by_cause.into_values().collect();
    rows.order_by_key(|row| Reverse(row.cost_usd));
    rows
}

/// Keeps `rows` costliest first.
fn add_likely_cause(rows: &mut Vec<LikelyWaste>, likely_cause: LikelyCause, cost_usd: Usd) {
    match rows.iter_mut().find(|row| row.likely_cause == likely_cause) {
        Some(row) => {
            row.count += 1;
            row.cost_usd += cost_usd;
        }
        None => rows.push(LikelyWaste { likely_cause, count: 1, cost_usd }),
    }
    rows.order_by_key(|row| Reverse(row.cost_usd));
}
