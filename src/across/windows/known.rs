//! The windows that readings speak of.

use std::collections::BTreeMap;

use super::kept::{JITTER_SECONDS, KeptWindow};
use crate::model::collections::Name;
use crate::model::limit::LimitReading;
use crate::model::order::Order;
use crate::model::time::Time;

/// A window of this many minutes or more goes with the weekly ones.
const LONG_MINUTES: u32 = 24 * 60;

/// A call counts against one window of each kind.
#[derive(Clone, Copy, PartialEq)]
pub enum WindowKind {
    Short,
    Long,
}

impl WindowKind {
    pub fn of(minutes: u32) -> Self {
        if minutes < LONG_MINUTES { Self::Short } else { Self::Long }
    }
}

/// What a run of windows has in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LimitKey {
    pub agent: Name,
    pub limit: Option<Name>,
    pub minutes: u32,
    /// For readings from the status line, the folder whose logs they are about.
    pub folder: Option<String>,
}

impl LimitKey {
    pub fn of(agent: &str, reading: &LimitReading) -> Self {
        Self {
            agent: agent.into(),
            limit: reading.limit.clone(),
            minutes: reading.minutes,
            folder: None,
        }
    }
}

pub struct KnownWindow {
    pub key: LimitKey,
    /// The readings come from the status line, and not from the sessions' own logs.
    pub is_kept: bool,
    pub resets_at: Time,
    /// The start of a window that took this one's place before its time.
    pub replaced_at: Option<Time>,
    pub used_percent: f64,
    pub first_read: Time,
    pub last_read: Time,
}

impl KnownWindow {
    pub fn starts_at(&self) -> Time {
        self.resets_at.plus_seconds(-60.0 * f64::from(self.key.minutes))
    }

    pub fn ends_at(&self) -> Time {
        self.replaced_at.unwrap_or(self.resets_at)
    }

    fn of_kept(kept: &KeptWindow) -> Self {
        let KeptWindow { minutes, resets_at, used_percent, first_read, last_read, .. } = *kept;
        let key = LimitKey {
            agent: kept.agent.clone(),
            limit: None,
            minutes,
            folder: kept.folder.clone(),
        };
        Self {
            key,
            is_kept: true,
            resets_at,
            replaced_at: None,
            used_percent,
            first_read,
            last_read,
        }
    }

    /// `readings` are of one window, by their time of reset, and there is at least one.
    fn of_readings(key: LimitKey, readings: &[&LimitReading]) -> Self {
        let middle = readings[readings.len() / 2];
        let mut window = Self {
            key,
            is_kept: false,
            resets_at: middle.resets_at,
            replaced_at: None,
            used_percent: middle.used_percent,
            first_read: middle.time,
            last_read: middle.time,
        };
        for reading in readings {
            window.used_percent = window.used_percent.max(reading.used_percent);
            window.first_read = window.first_read.min(reading.time);
            window.last_read = window.last_read.max(reading.time);
        }
        window
    }
}

#[derive(Default)]
pub struct KnownWindows {
    pub list: Vec<KnownWindow>,
    /// For each limit in the logs, its windows' indexes by their earliest time of reset.
    by_reset: BTreeMap<LimitKey, BTreeMap<Time, usize>>,
}

impl KnownWindows {
    /// `logged` has each reading with the name of its log's format.
    pub fn new<'a>(
        logged: impl Iterator<Item = (&'a str, &'a LimitReading)>,
        kept: &[KeptWindow],
    ) -> Self {
        let mut windows =
            Self { list: kept.iter().map(KnownWindow::of_kept).collect(), ..Self::default() };
        let mut by_limit = BTreeMap::<LimitKey, Vec<&LimitReading>>::new();
        for (agent, reading) in logged {
            by_limit.entry(LimitKey::of(agent, reading)).or_default().push(reading);
        }
        for (key, readings) in by_limit {
            windows.add_limit(&key, readings);
        }
        for index in 0..windows.list.len() {
            windows.list[index].replaced_at = windows.replacement_of(&windows.list[index]);
        }
        windows
    }

    /// The index of the window of a reading that [`new`](Self::new) was given.
    pub fn index_of(&self, agent: &str, reading: &LimitReading) -> Option<usize> {
        let of_limit = self.by_reset.get(&LimitKey::of(agent, reading))?;
        of_limit.range(..=reading.resets_at).next_back().map(|(_, index)| *index)
    }

    fn add_limit(&mut self, key: &LimitKey, mut readings: Vec<&LimitReading>) {
        readings.order_by_key(|reading| reading.resets_at);
        let mut rest = &readings[..];
        while let Some(first) = rest.first() {
            let latest = first.resets_at.plus_seconds(JITTER_SECONDS);
            let count = rest.partition_point(|reading| reading.resets_at <= latest);
            self.by_reset.entry(key.clone()).or_default().insert(first.resets_at, self.list.len());
            self.list.push(KnownWindow::of_readings(key.clone(), &rest[..count]));
            rest = &rest[count..];
        }
    }

    /// The first start of a window of the same limit, after the last word of `window` and before
    /// its reset. If `window` was read after that start, the two are of different accounts.
    fn replacement_of(&self, window: &KnownWindow) -> Option<Time> {
        let earliest = window.last_read.plus_seconds(-JITTER_SECONDS).max(window.starts_at());
        let latest = window.resets_at.plus_seconds(-JITTER_SECONDS);
        let later = self
            .list
            .iter()
            .filter(|other| other.key == window.key && other.first_read > window.last_read);
        later.map(KnownWindow::starts_at).filter(|start| earliest < *start && *start < latest).min()
    }
}
