//! Reads many sessions, with progress and warnings, for their rows or their totals.

use std::ops::ControlFlow;
use std::path::Path;

use super::app::App;
use super::output;
use crate::across::scan;
use crate::format::Detail;
use crate::input::walk::Found;
use crate::metric::budget::Week;
use crate::metric::profile::Profile;
use crate::model::units::{Period, Set, Time};
use crate::read::catalog::Catalog;
use crate::read::{Options, Reader};
use crate::report::account::{Account, Spending};
use crate::report::usage::{Breakdown, Calendar, UsageReport};

impl App {
    pub fn calendar(&self) -> Calendar {
        Calendar {
            zone: self.zone(),
            week_start: self.settings.week_start.unwrap_or(jiff::civil::Weekday::Monday),
        }
    }

    /// Hands `collect` a summary of each session in `files`. Returns the warnings, which it has
    /// printed, and the subagents' files that were read.
    pub fn survey<T: Send>(
        &self,
        files: &[Found],
        options: Options,
        summarise: impl Fn(&Reader, &Profile) -> T + Sync,
        mut collect: impl FnMut(T) + Send,
    ) -> (Vec<String>, Set<std::path::PathBuf>) {
        let options = Options {
            progress: output::progress(files.iter().map(|file| file.length).sum()),
            ..options
        };
        let (mut warnings, mut companions) = (Vec::new(), Set::default());
        scan::scan(files, &options, summarise, |reading| {
            reading.sessions.into_iter().for_each(&mut collect);
            warnings.extend(reading.warnings);
            companions.extend(reading.companions);
            ControlFlow::Continue(())
        });
        drop(options);
        warnings.iter().for_each(|warning| output::warn(warning));
        (warnings, companions)
    }

    /// Every response in `catalog`, or at least those from `since` on.
    pub fn account(
        &self,
        catalog: &Catalog,
        since: Option<Time>,
        with_waste: bool,
    ) -> anyhow::Result<Account> {
        let detail = if with_waste { Detail::Sizes } else { Detail::Totals };
        let options = Options { detail, ..self.options()?.with_history() };
        // A day's margin allows for a clock that was wrong.
        let oldest = since.map(|since| since.plus_seconds(-86_400.0));
        let mut account = Account::default();
        let mut read = Set::default();
        // A subagent's file whose session is gone, or was too old to read, still cost money.
        for files in [&catalog.files, &catalog.companions] {
            let wanted = files.iter().filter(|file| {
                Time::from_system(file.modified) >= oldest && !read.contains(&file.path)
            });
            let spending =
                |reader: &Reader, profile: &Profile| Spending::of(reader, profile, with_waste);
            let (warnings, companions) = self.survey(
                &wanted.cloned().collect::<Vec<_>>(),
                options.clone(),
                spending,
                |spending| account.add(spending),
            );
            account.warnings.extend(warnings);
            read = companions;
        }
        Ok(account)
    }

    /// When this week began, if there is a weekly budget.
    pub fn budget_week(&self) -> Option<Time> {
        self.settings.weekly_budget.filter(|budget| !budget.is_zero())?;
        self.calendar().start_of_week(self.now()?)
    }

    /// What has been spent this week, in the sessions at `paths` too. Reads nothing, and gives
    /// `None`, without a weekly budget.
    pub fn read_week<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a Path>,
    ) -> anyhow::Result<Option<Week>> {
        let Some(start) = self.budget_week() else { return Ok(None) };
        let mut catalog = self.catalog()?;
        paths.into_iter().for_each(|path| catalog.include(path));
        Ok(self.week(&self.account(&catalog, Some(start), false)?))
    }

    /// `None` without a weekly budget.
    pub fn week(&self, account: &Account) -> Option<Week> {
        let (allowed, started) = self.settings.weekly_budget.zip(self.budget_week())?;
        // The week in which the clocks go back is an hour longer.
        let period = Period {
            start: Some(started),
            end: Some(started.plus_seconds(7.0 * 86_400.0 + 3600.0)),
        };
        let totals =
            UsageReport::of(account, Breakdown::Agent, &self.calendar(), period, |_, _| true)
                .totals;
        let spent = totals.cost_usd.unwrap_or_default();
        Some(Week { allowed, started, spent, is_lower_bound: totals.lower_bound })
    }
}
