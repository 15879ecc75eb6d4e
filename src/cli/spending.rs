//! Reads what many sessions cost, for `usage`, for replays and for the weekly budget.

use std::path::Path;

use super::app::App;
use super::output;
use super::progress::with_progress;
use crate::across::budget::{Allowance, Week};
use crate::across::filter::SessionFilter;
use crate::across::named::{self, Ledgers};
use crate::across::recordings::Recordings;
use crate::across::spending::{Spending, SpendingQuery};
use crate::model::time::Period;
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;
use crate::report::usage::Breakdown;
use crate::session::history::History;

impl App {
    /// Reads many sessions' spending, with a progress bar, and prints the warnings.
    pub fn read_spending(
        &self,
        catalog: &Catalog,
        query: SpendingQuery,
    ) -> anyhow::Result<Spending> {
        let spending = with_progress(self.read_settings()?, |settings| {
            Spending::read(catalog, settings.clone(), query)
        });
        output::warn_of_each(&spending.warnings);
        Ok(spending)
    }

    /// Reads many sessions for replays, with a progress bar, and prints the warnings.
    pub fn read_recordings<T: Send>(
        &self,
        catalog: &Catalog,
        period: Period,
        filter: &SessionFilter,
        summarise: impl Fn(&ReadSession<'_, History>) -> T + Sync,
    ) -> anyhow::Result<Recordings<T>> {
        let mut recordings = with_progress(self.read_settings()?, |settings| {
            Recordings::read(catalog, settings, period, filter, summarise)
        });
        output::warn_of_each(&recordings.warnings);
        recordings.warnings.splice(..0, catalog.problems.iter().cloned());
        Ok(recordings)
    }

    /// As [`Self::read_spending`], with the ledgers that a report by `by` needs.
    pub fn read_spending_by(
        &self,
        catalog: &Catalog,
        query: SpendingQuery,
        by: Breakdown,
    ) -> anyhow::Result<(Spending, Ledgers)> {
        let (spending, ledgers) = with_progress(self.read_settings()?, |settings| {
            named::read(catalog, settings.clone(), query, by)
        });
        output::warn_of_each(&spending.warnings);
        Ok((spending, ledgers))
    }

    /// `None` without a weekly budget.
    pub fn allowance(&self) -> Option<Allowance> {
        let dollars = self.settings.weekly_budget.filter(|budget| !budget.is_zero())?;
        let now = self.now()?;
        let calendar = self.calendar();
        let mut end = calendar.start_of_next_week(now)?;
        // Under `--now`, what came later has not been spent yet.
        if let Some(present) = self.settings.now {
            end = end.min(present.end(&calendar.zone, self.clock())?);
        }
        Some(Allowance { dollars, started: calendar.start_of_week(now)?, end })
    }

    /// What has been spent of `allowance`, in the session at `path` too. Prints nothing.
    pub fn read_week_quietly(&self, allowance: Allowance, path: &Path) -> anyhow::Result<Week> {
        let mut catalog = Catalog::search(&self.search_places())?;
        catalog.include(path);
        let query = SpendingQuery { since: Some(allowance.started), with_waste: false };
        Ok(Week::of(allowance, &Spending::read(&catalog, self.read_settings()?, query)))
    }

    /// What has been spent this week, in the sessions at `paths` too. Reads nothing, and gives
    /// `None`, without a weekly budget.
    pub fn read_week<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a Path>,
    ) -> anyhow::Result<Option<Week>> {
        let Some(allowance) = self.allowance() else { return Ok(None) };
        let mut catalog = self.catalog()?;
        for path in paths {
            catalog.include(path);
        }
        let query = SpendingQuery { since: Some(allowance.started), with_waste: false };
        Ok(Some(Week::of(allowance, &self.read_spending(&catalog, query)?)))
    }
}
