//! Which window a call counted against.

use super::kept::JITTER_SECONDS;
use super::known::{KnownWindow, KnownWindows, WindowKind};
use super::session::SessionLimits;
use crate::model::limit::LimitReading;
use crate::model::time::Time;

/// Places one session's calls among the windows of one kind.
pub struct Placer<'a> {
    windows: &'a KnownWindows,
    agent: &'a str,
    /// The session's own readings, by time.
    readings: Vec<&'a LimitReading>,
    /// Those of them that show some use. A limit that is not in use reports a window that would
    /// start now, and such a reading says little.
    readings_in_use: Vec<&'a LimitReading>,
    /// The indexes of the windows that the status line has kept for the session's folder.
    kept: Vec<usize>,
}

impl<'a> Placer<'a> {
    pub fn new(windows: &'a KnownWindows, session: &'a SessionLimits, kind: WindowKind) -> Self {
        let agent = session.info.format;
        let of_kind =
            session.readings.iter().filter(|reading| WindowKind::of(reading.minutes) == kind);
        let mut kept = Vec::new();
        for (index, KnownWindow { key, is_kept, .. }) in windows.list.iter().enumerate() {
            if *is_kept
                && key.agent == agent
                && WindowKind::of(key.minutes) == kind
                && key.folder.as_ref().is_none_or(|folder| session.real_path.starts_with(folder))
            {
                kept.push(index);
            }
        }
        Self {
            windows,
            agent,
            readings: of_kind.clone().collect(),
            readings_in_use: of_kind.filter(|reading| reading.used_percent > 0.0).collect(),
            kept,
        }
    }

    /// The index of the window of a call at `time`, if one is known.
    pub fn window_at(&self, time: Time) -> Option<usize> {
        let own = nearest_covering(&self.readings_in_use, time)
            .or_else(|| nearest_covering(&self.readings, time));
        match own {
            Some(reading) => self.windows.index_of(self.agent, reading),
            None => self.kept_window_at(time),
        }
    }

    /// Where two accounts' windows were both open, it takes a reading on either side to choose.
    fn kept_window_at(&self, time: Time) -> Option<usize> {
        let list = &self.windows.list;
        let mut open = self.kept.clone();
        open.retain(|&index| list[index].starts_at() <= time && time < list[index].ends_at());
        if open.len() > 1 {
            open.retain(|&index| list[index].first_read <= time && time <= list[index].last_read);
        }
        match open[..] {
            [only] => Some(only),
            _ => None,
        }
    }
}

/// The reading that came with or after a call at `time`, or else the one before, if its window was
/// open then. A window that began after the call is not the call's, however soon after.
fn nearest_covering<'a>(readings: &[&'a LimitReading], time: Time) -> Option<&'a LimitReading> {
    let next = readings.partition_point(|reading| reading.time < time);
    if let Some(&reading) = readings.get(next) {
        // A call's own reading can be a little older than the record that holds it.
        let slack = if reading.time == time { JITTER_SECONDS } else { 0.0 };
        if reading.starts_at().plus_seconds(-slack) <= time
            && time <= reading.resets_at.plus_seconds(slack)
        {
            return Some(reading);
        }
    }
    let before = *readings.get(next.checked_sub(1)?)?;
    (before.starts_at() <= time && time <= before.resets_at).then_some(before)
}
