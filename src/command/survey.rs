//! What the commands over many sessions share: filters, reading with progress, and the budget.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Context;
use clap::Args;

use super::app::App;
use super::output;
use super::period::PeriodArgs;
use crate::catalog::Catalog;
use crate::format::{Detail, FORMATS};
use crate::input::walk::Found;
use crate::metric::budget::{self, Budget, Outlook};
use crate::profile::Profile;
use crate::report::stats::Stats;
use crate::report::usage::{Account, Breakdown, Calendar, Spending};
use crate::transcript::{Options, Reader};
use crate::units::{Period, Set, Time};
use crate::{fleet, paths};

#[derive(Args, Clone, Default)]
pub struct Filters {
    /// Only this project: a folder, or a part of its path
    #[arg(long, value_name = "PROJECT")]
    pub project: Option<String>,

    /// Only this agent's sessions, such as claude, codex, gemini or pi
    #[arg(long, value_name = "AGENT", value_parser = agent)]
    agent: Option<String>,

    #[command(flatten)]
    pub period: PeriodArgs,
}

fn agent(text: &str) -> Result<String, String> {
    let names: Vec<_> = FORMATS.iter().map(|format| format.name()).collect();
    let is_known = !text.is_empty() && names.iter().any(|name| name.starts_with(text));
    is_known
        .then(|| text.to_owned())
        .ok_or(format!("expected the start of one of {}", names.join(", ")))
}

impl Filters {
    pub fn admits(&self, format: &str, project: Option<&str>, app: &App) -> bool {
        let in_project = |wanted: &String| {
            project.is_some_and(|project| is_project(project, wanted, &app.env.cwd))
        };
        self.agent.as_ref().is_none_or(|agent| format.starts_with(agent))
            && self.project.as_ref().is_none_or(in_project)
    }
}

/// A path names a folder and everything under it. Any other text is searched for.
pub fn is_project(project: &str, wanted: &str, cwd: &Path) -> bool {
    if paths::is_absolute(wanted) || wanted.starts_with('.') {
        return paths::below(
            &paths::resolve(&cwd.to_string_lossy(), wanted),
            &paths::resolve(project, "."),
        )
        .is_some();
    }
    project.to_lowercase().contains(&wanted.to_lowercase())
}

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
        fleet::scan(files, &options, summarise, |reading| {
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
        let detail = if with_waste { Detail::Sizes } else { Detail::Billing };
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

    /// This week's responses, those of the session in `path` included. Reads nothing, and gives
    /// `None`, without a weekly budget.
    pub fn week_account(&self, path: &Path) -> anyhow::Result<Option<Account>> {
        let Some(week) = self.budget_week() else { return Ok(None) };
        let mut catalog = self.catalog()?;
        catalog.include(path);
        self.account(&catalog, Some(week), false).map(Some)
    }

    pub fn budget(
        &self,
        account: &Account,
        session: Option<(&Profile, &Stats)>,
    ) -> anyhow::Result<Budget> {
        let (weekly, week) = self
            .settings
            .weekly_budget
            .zip(self.budget_week())
            .context("set --weekly-budget to have a budget")?;
        let period =
            Period { start: Some(week), end: Some(week.plus_seconds(7.0 * 86_400.0 + 3600.0)) };
        let spent = account.report(Breakdown::Agent, &self.calendar(), period, |_, _| true).totals;
        let (spent_usd, outlook) = (
            spent.cost_usd.unwrap_or_default(),
            session.map(|(profile, stats)| stats.outlook(profile)),
        );
        Ok(Budget {
            weekly_usd: weekly,
            week_started_at: week,
            spent_usd,
            lower_bound: spent.lower_bound,
            left_usd: weekly - spent_usd,
            risk: budget::risk(
                (weekly - spent_usd).share_of(weekly),
                &outlook.unwrap_or(Outlook::default()),
            ),
            session_id: session.map(|(_, stats)| stats.session.id.clone()),
            actions: outlook.as_ref().map(budget::actions).unwrap_or_default(),
        })
    }
}
