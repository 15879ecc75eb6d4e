//! Tokens and cost over many sessions, with each response counted once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clap::ValueEnum;
use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;

use super::SchemaVersion;
use crate::metric::budget::Budget;
use crate::metric::cost::UsageTotals;
use crate::metric::waste::{self, Category, Waste};
use crate::pricing::model_id;
use crate::profile::Profile;
use crate::session::bill::Tally;
use crate::session::turn::{Billed, Turn};
use crate::transcript::Reader;
use crate::units::{Id, Map, Name, Period, Time, Usd};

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
    /// A model has no price, or some output counts are placeholders.
    pub lower_bound: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WasteRow {
    pub category: Category,
    pub cause: String,
    pub count: u64,
    pub cost_usd: Usd,
}

/// One session's part in the totals.
pub struct Spending {
    origin: Origin,
    responses: Vec<Response>,
    waste: Vec<Waste>,
}

struct Origin {
    started: Option<Time>,
    path: PathBuf,
    format: &'static str,
    project: Option<String>,
}

struct Response {
    id: Id,
    time: Option<Time>,
    model: Name,
    call: Billed,
    is_turn: bool,
    is_placeholder: bool,
}

impl Spending {
    /// `profile` must have kept its history.
    pub fn of(reader: &Reader, profile: &Profile, with_waste: bool) -> Self {
        let (session, timeline) = (&profile.session, profile.history());
        let is_reconciled = session.reconciled_at.is_some();
        let mut responses = Vec::with_capacity(timeline.turns.len());
        let mut add = |turn: &Turn, is_turn: bool| {
            for (number, call) in turn.calls().enumerate() {
                let (id, model) = (
                    session.global_id(turn.id).and_number(number as u64),
                    session.models[call.model].name.clone(),
                );
                let is_placeholder = turn.placeholder_output && !is_reconciled;
                responses.push(Response {
                    id,
                    time: turn.time.or(session.facts.started),
                    model,
                    call: *call,
                    is_turn: is_turn && number == 0,
                    is_placeholder,
                });
            }
        };
        timeline.turns.iter().for_each(|entry| add(&entry.turn, true));
        session.side_turns().iter().for_each(|side| add(&side.turn, true));
        session.unattributed().for_each(|call| add(call, false));
        let origin = Origin {
            started: session.facts.started,
            path: reader.path().to_owned(),
            format: reader.format_name(),
            project: session.facts.project().map(Into::into),
        };
        let waste = with_waste.then(|| {
            waste::waste(session, timeline, &profile.cache, &profile.loops, &profile.drift)
        });
        Self { origin, responses, waste: waste.unwrap_or_default() }
    }
}

/// Every response of many sessions, each with the session that it belongs to.
#[derive(Default)]
pub struct Account {
    origins: Vec<Origin>,
    responses: Map<Id, (usize, Response)>,
    waste: Map<Id, (usize, Waste)>,
    pub warnings: Vec<String>,
}

impl Account {
    /// A response that is already here goes to the session that started first, then by path, and
    /// keeps its fullest usage. So the order of adding changes nothing.
    pub fn add(&mut self, spending: Spending) {
        let own = self.origins.len();
        self.origins.push(spending.origin);
        let first = |other: usize| {
            [other, own]
                .into_iter()
                .min_by_key(|&index| (self.origins[index].started, &self.origins[index].path))
                .unwrap_or(own)
        };
        for response in spending.responses {
            let kept = match self.responses.remove(&response.id) {
                Some((other, known)) => {
                    let fullness = |response: &Response| {
                        (
                            response.call.usage.total(),
                            response.call.dollars(),
                            std::cmp::Reverse(response.time),
                        )
                    };
                    (first(other), std::cmp::max_by_key(known, response, fullness))
                }
                None => (own, response),
            };
            self.responses.insert(kept.1.id, kept);
        }
        for waste in spending.waste {
            let kept = match self.waste.remove(&waste.id) {
                Some((other, known)) => {
                    (first(other), std::cmp::max_by_key(known, waste, |waste| waste.cost))
                }
                None => (own, waste),
            };
            self.waste.insert(kept.1.id, kept);
        }
    }

    /// `admits` is given a session's format and project.
    pub fn report(
        &self,
        by: Breakdown,
        calendar: &Calendar,
        period: Period,
        admits: impl Fn(&str, Option<&str>) -> bool,
    ) -> UsageReport {
        let admitted: Vec<_> = self
            .origins
            .iter()
            .map(|origin| admits(origin.format, origin.project.as_deref()))
            .collect();
        let (mut groups, mut all, mut unpriced) =
            (Map::<Key<'_>, Sum>::default(), Sum::default(), BTreeSet::new());
        for (origin, response) in self
            .responses
            .values()
            .filter(|(origin, response)| admitted[*origin] && period.contains(response.time))
        {
            let (origin, time) = (&self.origins[*origin], response.time);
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
            total.has_placeholders |= sum.has_placeholders;
        }
        let mut rows: Vec<_> =
            named.into_iter().map(|(key, sum)| Row { key, totals: sum.totals() }).collect();
        if matches!(by, Breakdown::Project | Breakdown::Model | Breakdown::Agent) {
            rows.sort_by_key(|row| std::cmp::Reverse(row.totals.cost_usd));
        }
        let mut causes = BTreeMap::<_, (u64, Usd)>::new();
        for (_, waste) in self
            .waste
            .values()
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
        UsageReport {
            schema_version: SchemaVersion::default(),
            by,
            rows,
            totals: all.totals(),
            unpriced_models: unpriced.into_iter().cloned().collect(),
            waste: Some(waste),
            budget: None,
            warnings: self.warnings.clone(),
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
    has_placeholders: bool,
}

impl Sum {
    fn add(&mut self, response: &Response) {
        self.tally.turns += u64::from(response.is_turn);
        self.tally.add_call(&response.call);
        self.has_placeholders |= response.is_placeholder;
    }

    fn totals(&self) -> Totals {
        Totals {
            usage: (&self.tally).into(),
            cost_usd: self.tally.dollars(),
            lower_bound: self.has_placeholders || self.tally.unpriced_calls > 0,
        }
    }
}
