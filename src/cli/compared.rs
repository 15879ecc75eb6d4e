//! What the arguments of `compare` name: a session, a folder or a period.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, anyhow, ensure};

use super::app::App;
use super::moment::Moment;
use super::session_args::SessionArgs;
use crate::input::store::location::Location;
use crate::model::figures;
use crate::model::time::{Period, Time};
use crate::read::stores::sessions_in_database;

const OUT_OF_RANGE: &str = "that date is out of range";

/// One side, before its logs are read.
pub struct NamedSide {
    pub label: String,
    pub source: Source,
    pub period: Period,
}

#[derive(PartialEq)]
pub enum Source {
    /// The agents' own folders, or those of `--dir`.
    UsualFolders,
    Folder(PathBuf),
    Log(Location),
}

impl NamedSide {
    /// A name that exists as a path is one. The side has only what is also `within` that period.
    pub fn parse(name: &Path, within: Period, app: &App) -> anyhow::Result<Self> {
        let text = name.to_string_lossy();
        if !name.exists()
            && let Some(period) = period_named(&text, app)?
        {
            return Ok(Self::of_period(overlap(period, within), app));
        }
        let source = if name.is_dir() || !sessions_in_database(name).is_empty() {
            Source::Folder(name.to_owned())
        } else {
            Source::Log(app.locate(&SessionArgs { name: Some(name.to_owned()), session: None })?)
        };
        let mut label = text.into_owned();
        if within != Period::default() {
            label += &format!(", {}", in_words(within, app));
        }
        Ok(Self { label, source, period: within })
    }

    /// What is `within` that period before `moment`, and from it on.
    pub fn split_at(moment: Moment, within: Period, app: &App) -> anyhow::Result<[Self; 2]> {
        let time = Some(moment.start(&app.zone(), app.now()).context(OUT_OF_RANGE)?);
        ensure!(
            within.contains(time) && within.start != time,
            "--split must lie between --since and --until"
        );
        let periods = [Period { end: time, ..within }, Period { start: time, ..within }];
        Ok(periods.map(|period| Self::of_period(period, app)))
    }

    fn of_period(period: Period, app: &App) -> Self {
        Self { label: in_words(period, app), source: Source::UsualFolders, period }
    }
}

/// `FROM..TO`, or one day or month. `None` for text that is meant as a path or an id.
fn period_named(text: &str, app: &App) -> anyhow::Result<Option<Period>> {
    let Some((from, to)) = text.split_once("..") else {
        return match Moment::parse(text) {
            Ok(whole @ (Moment::Day(_) | Moment::Month(_) | Moment::DaysBack(_))) => {
                period_between(Some(whole), Some(whole), app).map(Some)
            }
            _ => Ok(None),
        };
    };
    let period = match (open_or_moment(from), open_or_moment(to)) {
        (Ok(from), Ok(to)) => period_between(from, to, app)?,
        _ if text.contains(['/', '\\']) => return Ok(None),
        (Err(error), _) | (_, Err(error)) => return Err(error.context(text.to_owned())),
    };
    ensure!(period.end.is_none() || period.start < period.end, "{text}: it ends before it starts");
    Ok(Some(period))
}

fn open_or_moment(text: &str) -> anyhow::Result<Option<Moment>> {
    if text.is_empty() {
        return Ok(None);
    }
    Moment::parse(text).map(Some).map_err(|expected| anyhow!("`{text}` is no time: {expected}"))
}

fn period_between(from: Option<Moment>, to: Option<Moment>, app: &App) -> anyhow::Result<Period> {
    Moment::period(from, to, &app.zone(), app.now()).context(OUT_OF_RANGE)
}

fn overlap(one: Period, other: Period) -> Period {
    Period { start: one.start.max(other.start), end: one.end.into_iter().chain(other.end).min() }
}

/// Such as `from 2026-04-01, before 2026-04-06 09:30`.
fn in_words(period: Period, app: &App) -> String {
    let written = |time: Time| {
        let text = figures::clock(time, &app.zone(), "%F %H:%M");
        text.trim_end_matches(" 00:00").to_owned()
    };
    match (period.start.map(written), period.end.map(written)) {
        (Some(start), Some(end)) => format!("from {start}, before {end}"),
        (Some(start), None) => format!("from {start}"),
        (None, Some(end)) => format!("before {end}"),
        (None, None) => "all time".to_owned(),
    }
}
