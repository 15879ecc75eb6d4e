//! Reads what many sessions cost, for `usage`, for replays and for the weekly budget.

use std::path::Path;
use std::time::Duration;

use anyhow::Context as _;

use super::app::App;
use super::output;
use super::progress::with_progress;
use crate::across::budget::{Allowance, Week};
use crate::across::filter::SessionFilter;
use crate::across::named::{self, Ledgers};
use crate::across::recordings::Recordings;
use crate::across::spending::{Spending, SpendingQuery};
use crate::across::stretch::Boundaries;
use crate::across::summed_spending;
use crate::model::time::Period;
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;
use crate::report::usage::Breakdown;
use crate::session::history::History;

impl App {
    /// Reads many sessions' spending, for sums by day and over `periods`, with a progress bar, and
    /// prints the warnings.
    pub fn read_spending(
        &self,
        catalog: &Catalog,
        query: SpendingQuery,
        periods: Vec<Period>,
    ) -> anyhow::Result<Spending> {
        let boundaries = Boundaries::new(self.calendar(), periods);
        let spending = with_progress(self.read_settings()?, |settings| {
            summed_spending::read(catalog, settings.clone(), query, &boundaries)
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

    /// Reads every call, with the ledgers that a report by the name `by` needs.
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

    /// What has been spent of `allowance`, in the session at `path` too. Reads logs for about
    /// `time` at most, and gives `None` if that is too little: the next call goes on from there.
    /// Prints nothing.
    pub fn read_week_within(
        &self,
        time: Duration,
        allowance: Allowance,
        path: Option<&Path>,
    ) -> anyhow::Result<Option<Week>> {
        let mut catalog = Catalog::search(&self.search_places())?;
        if let Some(path) = path {
            catalog.include(path);
        }
        let query = SpendingQuery { since: Some(allowance.started), with_waste: false };
        let boundaries = Boundaries::new(self.calendar(), vec![allowance.period()]);
        let settings = self.read_settings()?;
        let read = summed_spending::read_within(time, &catalog, settings, query, &boundaries);
        let Some(spending) = read.spending else {
            read.saved
                .context("cannot save the summaries of the week's logs. Set CTXROT_CACHE_DIR")?;
            return Ok(None);
        };
        Ok(Some(Week::of(allowance, &spending)))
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
        Ok(Some(Week::of(
            allowance,
            &self.read_spending(&catalog, query, vec![allowance.period()])?,
        )))
    }
}
