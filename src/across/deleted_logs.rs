//! Whether a period reaches back to a time whose logs their host has deleted.

use super::filter::SessionFilter;
use super::spending::Spending;
use crate::format::FORMATS;
use crate::model::time::{Period, SECONDS_PER_DAY, Time};
use crate::read::catalog::Catalog;
use crate::report::deleted_logs::DeletedLogs;
use crate::sys::env::Env;

/// A host deletes when it starts, so a log can outlast its time by the length of a holiday.
const GRACE_DAYS: f64 = 7.0;

/// When a session that was read was last used. Its file's time may be only that of a copy.
pub struct SessionEnd {
    pub format: &'static str,
    pub time: Option<Time>,
}

pub struct DeletionQuery<'a> {
    pub env: &'a Env,
    pub period: Period,
    pub filter: &'a SessionFilter,
    pub now: Time,
}

/// Only a host's own folder counts, and only if `catalog` has logs from it. `None` if those logs
/// go back to the period's start, or show that the host has not been deleting them.
pub fn deleted_logs(
    catalog: &Catalog,
    ends: &[SessionEnd],
    query: &DeletionQuery<'_>,
) -> Option<DeletedLogs> {
    for format in FORMATS.iter().filter(|format| query.filter.admits_agent(format.name)) {
        let Some(retention) = format.retention else { continue };
        for kept in retention(query.env) {
            let before = query.now.plus_seconds(-SECONDS_PER_DAY * kept.days as f64);
            if query.period.start >= Some(before) {
                continue;
            }
            let logs = catalog.logs.iter().filter(|log| log.path().starts_with(&kept.folder));
            let Some(oldest_file) = logs.filter_map(|log| Time::from_system(log.modified)).min()
            else {
                continue;
            };
            let own_ends = ends.iter().filter(|end| end.format == format.name);
            let oldest = own_ends.filter_map(|end| end.time).fold(oldest_file, Time::min);
            let has_outlasted = oldest < before.plus_seconds(-SECONDS_PER_DAY * GRACE_DAYS);
            if !has_outlasted && query.period.start < Some(oldest) {
                return Some(DeletedLogs {
                    agent: format.name,
                    before,
                    days: kept.days,
                    setting: kept.setting,
                    file: kept.file.display().to_string(),
                });
            }
        }
    }
    None
}

/// When each session made its last call.
pub fn session_ends(spending: &Spending) -> Vec<SessionEnd> {
    let mut ends = Vec::new();
    for session in &spending.sessions {
        ends.push(SessionEnd { format: session.format, time: None });
    }
    for (session, call) in spending.calls.distinct() {
        ends[session].time = call.time.max(ends[session].time);
    }
    ends
}
