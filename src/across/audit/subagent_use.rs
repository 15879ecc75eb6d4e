//! The skills, servers and subagent types that subagents have used. A session's own read takes only
//! the bill from its subagents' files.

use super::digest::SessionDigest;
use crate::across::scan::scan_all;
use crate::across::spending::written_since;
use crate::metric::settings::ReportSettings;
use crate::model::collections::{Name, Set};
use crate::model::time::Time;
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::report::audit::SubjectKind;
use crate::session::history::History;

/// What is wrong with these files has been reported with their sessions.
pub fn used_by_subagents(
    catalog: &Catalog,
    since: Option<Time>,
    settings: &ReadSettings,
) -> Set<(SubjectKind, Name)> {
    let logs = written_since(&catalog.side_logs, since);
    let used =
        |read: &ReadSession<'_, History>| SessionDigest::of(read, &ReportSettings::default()).used;
    scan_all(&logs, settings, used).sessions.into_iter().flatten().collect()
}
