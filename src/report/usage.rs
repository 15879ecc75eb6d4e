//! Tokens and cost over many sessions, with each response counted once.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;
use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;

use super::SchemaVersion;
use super::account::{Account, Response};
use crate::metric::budget::Budget;
use crate::metric::cost::UsageTotals;
use crate::metric::waste::Category;
use crate::model::units::{Map, Name, Period, Time, Usd};
use crate::pricing::model_id;
use crate::session::bill::Tally;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Breakdown {
    Day,
    Week,
    Month,
    Project,
    Model,
    /// The program that wrote the log
    Agent,
}

#[derive(Clone)]
pub struct Calendar {
    pub zone: TimeZone,
    pub week_start: Weekday,
}

impl Calendar {
    fn day(&self, time: Time) -> Date {
        self.zone.to_datetime(time.timestamp()).date()
    }

    fn week(&self, time: Time) -> Date {
        let day = self.day(time);
        day.saturating_sub(jiff::Span::new().days(day.weekday().since(self.week_start)))
    }

    pub fn start_of_week(&self, time: Time) -> Option<Time> {
        Time::from_timestamp(self.week(time).to_zoned_datetime(self.zone.clone()).ok()?.timestamp())
    }
}

/// The output of `ctxrot usage --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct UsageReport {
    pub schema_version: SchemaVersion,
    pub by: Breakdown,
    /// Dates in order, and other groups costliest first.
    pub rows: Vec<Row>,
    pub totals: Totals,
    pub unpriced_models: Vec<Name>,
    /// With `--waste`, costliest first. A turn can be in more than one category.
    pub waste: Option<Vec<WasteRow>>,
    /// With the `weekly-budget` setting.
    pub budget: Option<Budget>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Row {
    /// A day, the first day of a week, a month, or a name; or `unknown`.
    pub key: String,
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Totals {
    #[serde(flatten)]
    pub usage: UsageTotals,
    pub cost_usd: Option<Usd>,
    /// Something is left out, for one of the reasons that `stats` gives.
    pub lower_bound: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WasteRow {
    pub category: Category,
    pub cause: String,
    pub count: u64,
    pub cost_usd: Usd,
}

impl UsageReport {
    /// `admits` is given a session's format and project.
    pub fn of(
        account: &Account,
        by: Breakdown,
        calendar: &Calendar,
        period: Period,
        admits: impl Fn(&str, Option<&str>) -> bool,
    ) -> Self {
        let admitted: Vec<_> = account
            .origins
            .iter()
            .map(|origin| admits(origin.format, origin.project.as_deref()))
            .collect();
        let (mut groups, mut all, mut unpriced) =
            (Map::<Key<'_>, Sum>::default(), Sum::default(), BTreeSet::new());
        for (origin, response) in account
            .responses
            .iter()
            .filter(|(origin, response)| admitted[*origin] && period.contains(response.time))
        {
            let (origin, time) = (&account.origins[origin], response.time);
            let key = match by {
                Breakdown::Day => time.map(|time| Key::Day(calendar.day(time))),
                Breakdown::Week => time.map(|time| Key::Day(calendar.week(time))),
                Breakdown::Month => {
                    time.map(|time| Key::Month(calendar.day(time).first_of_month()))
                }
                Breakdown::Project => origin.project.as_deref().map(Key::Name),
                Breakdown::Model => Some(Key::Model(&response.model)),
                Breakdown::Agent => Some(Key::Name(origin.format)),
            };
            groups.entry(key.unwrap_or(Key::Name("unknown"))).or_default().add(response);
            all.add(response);
            unpriced.extend(response.call.cost.is_none().then_some(&response.model));
        }
        let mut named = BTreeMap::<String, Sum>::new();
        for (key, sum) in groups {
            let total = named.entry(key.text()).or_default();
            total.tally += sum.tally;
            total.is_short |= sum.is_short;
        }
        let mut rows: Vec<_> =
            named.into_iter().map(|(key, sum)| Row { key, totals: sum.totals() }).collect();
        if matches!(by, Breakdown::Project | Breakdown::Model | Breakdown::Agent) {
            rows.sort_by_key(|row| std::cmp::Reverse(row.totals.cost_usd));
        }
        let mut causes = BTreeMap::<_, (u64, Usd)>::new();
        for (_, waste) in account
            .waste
            .iter()
            .filter(|(origin, waste)| admitted[*origin] && period.contains(waste.time))
        {
            let (count, cost) = causes.entry((waste.category, &waste.cause)).or_default();
            (*count, *cost) = (*count + 1, *cost + waste.cost);
        }
        let mut waste: Vec<_> = causes
            .into_iter()
            .map(|((category, cause), (count, cost_usd))| WasteRow {
                category,
                cause: cause.clone(),
                count,
                cost_usd,
            })
            .collect();
        waste.sort_by_key(|row| std::cmp::Reverse(row.cost_usd));
        Self {
            schema_version: SchemaVersion::default(),
            by,
            rows,
            totals: all.totals(),
            unpriced_models: unpriced.into_iter().cloned().collect(),
            waste: Some(waste),
            budget: None,
            warnings: account.warnings.clone(),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Day(Date),
    Month(Date),
    Name(&'a str),
    Model(&'a str),
}

impl Key<'_> {
    fn text(&self) -> String {
        match self {
            Self::Day(day) => day.to_string(),
            Self::Month(month) => month.strftime("%Y-%m").to_string(),
            Self::Name(name) => (*name).to_owned(),
            Self::Model(model) => model_id::canonical(model),
        }
    }
}

#[derive(Default)]
struct Sum {
    tally: Tally,
    is_short: bool,
}

impl Sum {
    fn add(&mut self, response: &Response) {
        self.tally.turns += u64::from(response.is_turn);
        self.tally.add_call(&response.call);
        self.is_short |= response.is_short;
    }

    fn totals(&self) -> Totals {
        Totals {
            usage: (&self.tally).into(),
            cost_usd: self.tally.dollars(),
            lower_bound: self.is_short || self.tally.unpriced_calls > 0,
        }
    }
}
