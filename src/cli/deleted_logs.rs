//! Tells the user when a period reaches back past a host's deletion of its logs.

use super::app::App;
use super::output;
use crate::across::deleted_logs::{DeletionQuery, SessionEnd, deleted_logs};
use crate::across::filter::SessionFilter;
use crate::model::figures::{self, counted};
use crate::model::time::Period;
use crate::read::catalog::Catalog;
use crate::report::deleted_logs::DeletedLogs;

impl App {
    /// Prints a note if logs of `period` will have been deleted, and returns the same for JSON.
    pub fn note_deleted_logs(
        &self,
        catalog: &Catalog,
        ends: &[SessionEnd],
        period: Period,
        filter: &SessionFilter,
    ) -> Option<DeletedLogs> {
        let query = DeletionQuery { env: &self.env, period, filter, now: self.now()? };
        let deleted = deleted_logs(catalog, ends, &query)?;
        output::note(&format!(
            "{} deletes its logs after {}, so any sessions from\nbefore {} are missing. To keep them longer, raise {} in\n{}",
            deleted.agent,
            counted(deleted.days, "day"),
            figures::clock(deleted.before, &self.zone(), "%F"),
            deleted.setting,
            deleted.file
        ));
        Some(deleted)
    }
}
