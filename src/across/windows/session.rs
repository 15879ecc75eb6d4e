//! What the windows need to know of one session.

use std::path::PathBuf;

use crate::model::limit::LimitReading;
use crate::model::order::Order;
use crate::read::session::ReadSession;
use crate::report::stats::SessionInfo;
use crate::session::history::History;

pub struct SessionLimits {
    pub info: SessionInfo,
    /// The session's log, without symbolic links.
    pub real_path: PathBuf,
    /// What the log itself reports, by time.
    pub readings: Vec<LimitReading>,
}

impl SessionLimits {
    /// The read must have had `ReadSettings::reads_limits`.
    pub fn of(read: &ReadSession<'_, History>) -> Self {
        let mut readings = read.history.limit_readings.clone();
        readings.order_by_key(|reading| reading.time);
        let path = read.log.path;
        let real_path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Self { info: read.info(), real_path, readings }
    }
}
