//! `ctxrot check`

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use clap::Args;

use crate::across::budget::Week;
use crate::across::runs::JobTrials;
use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::session_args::SessionArgs;
use crate::cli::{output, reading, values};
use crate::format::trial::JobReports;
use crate::input::error::ReadFailure;
use crate::input::store::location::Location;
use crate::metric::check::{CheckLimits, long_phases, verdict};
use crate::metric::expected_spend::ExpectedSpend;
use crate::model::order::Order;
use crate::model::units::{Tokens, Usd};
use crate::read::catalog::{Catalog, SearchPlaces};
use crate::read::head::{Reach, head};
use crate::read::lookup;
use crate::read::reader::Reader;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::render;
use crate::report::budget::Risk;
use crate::report::check::{Check, Finding, Verdict};
use crate::report::health::Grade;
use crate::session::history::History;
use crate::session::keep::{Keep, NoHistory};

#[derive(Args)]
#[command(after_help = "Exits 1 if a limit is crossed, and 2 if a session cannot be read.

Example:
  ctxrot check runs/*.jsonl --max-cost 2 --min-grade B --no-loops")]
pub struct CheckArgs {
    /// Ids, or paths, which stand for every session in the file or folder [default: the newest session of this project, else the newest of all]
    #[arg(value_name = "SESSION")]
    names: Vec<PathBuf>,

    /// A session's id or the start of one (repeatable). With paths, picks sessions in those files
    #[arg(short, long, value_name = "ID")]
    session: Vec<String>,

    /// Fail if a session cost more than this
    #[arg(long, value_name = "USD", value_parser = values::dollars)]
    max_cost: Option<Usd>,

    /// Fail if the context is now larger than this
    #[arg(long, value_name = "TOKENS", value_parser = values::tokens)]
    max_context: Option<Tokens>,

    /// Fail for each phase in which the context was ever larger than this
    #[arg(long, value_name = "TOKENS", value_parser = values::tokens)]
    max_phase_tokens: Option<Tokens>,

    /// Fail if the grade is worse than this
    #[arg(long, value_name = "GRADE", ignore_case = true)]
    min_grade: Option<Grade>,

    /// Fail if the entropy score is over this
    #[arg(long, value_name = "SCORE", value_parser = values::percentage)]
    max_entropy: Option<f64>,

    /// Fail for each loop
    #[arg(long)]
    no_loops: bool,

    /// Fail if more than the weekly-budget setting has been spent this week
    #[arg(long)]
    within_budget: bool,

    /// Fail if the budget's risk level is over this
    #[arg(long, value_name = "LEVEL")]
    max_risk: Option<Risk>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl CheckArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let limits = self.limits();
        let needs_budget = limits.within_budget || limits.max_risk.is_some();
        ensure!(
            !needs_budget || app.allowance().is_some(),
            "there is no budget to check. Set --weekly-budget"
        );
        ensure!(
            limits != CheckLimits::default(),
            "no limit to check. Give one, such as --max-cost 5; see `ctxrot check --help`"
        );
        let settings = app.read_settings()?.sharing_folders();
        let mut locations = Vec::new();
        let mut jobs = Vec::new();
        for session in SessionArgs::each(&self.names, &self.session) {
            match session.name.as_deref().filter(|name| name.is_dir()) {
                Some(folder) => {
                    locations.extend(locate_in(folder, session.session.as_deref(), app, &mut jobs));
                }
                None => locations.push(app.locate(&session)),
            }
        }
        let mut checker = SessionChecker {
            app,
            settings,
            limits,
            week: None,
            takes_whole_files: !self.names.is_empty(),
            warnings: Vec::new(),
        };
        if needs_budget {
            let paths = locations.iter().flatten().map(|location| location.path.as_path());
            checker.week = app.read_week(paths)?;
        }

        let mut check = Check::default();
        for location in locations {
            match location.and_then(|location| checker.check(&location)) {
                Ok(verdicts) => check.sessions.extend(verdicts),
                Err(error) => check.errors.push(format!("{error:#}")),
            }
        }
        let of_trials: Vec<String> = jobs.iter().flat_map(JobTrials::warnings).collect();
        output::warn_of_each(&of_trials);
        check.warnings = [checker.warnings, of_trials].concat();
        for error in &check.errors {
            output::error(error);
        }
        let has_breach = check.sessions.iter().any(|verdict| !verdict.breaches.is_empty());
        check.passed = check.errors.is_empty() && !has_breach;
        let has_unchecked = check.sessions.iter().any(|verdict| !verdict.unchecked.is_empty());
        let lacks_logs = jobs.iter().any(JobTrials::may_lack_spending);
        check.settled = check.errors.is_empty() && !has_unchecked && !lacks_logs;
        let shown = output::show(self.json, &check, || render::check::lines(&check));
        // A closed pipe must not turn a failed check into success, so it is looked at last.
        if !check.errors.is_empty() {
            return Ok(Exit::Failure);
        }
        if has_breach {
            return Ok(Exit::LimitCrossed);
        }
        shown?;
        Ok(Exit::Success)
    }

    fn limits(&self) -> CheckLimits {
        CheckLimits {
            max_cost: self.max_cost,
            max_context: self.max_context,
            max_phase_tokens: self.max_phase_tokens,
            min_grade: self.min_grade,
            max_entropy: self.max_entropy,
            no_loops: self.no_loops,
            within_budget: self.within_budget,
            max_risk: self.max_risk,
        }
    }
}

/// The logs in `folder`, or only that of the session `id`. A folder with no log is an error, and so
/// is each place in it that may hold one and cannot be searched. The folder's trials are added to `jobs`.
fn locate_in(
    folder: &Path,
    id: Option<&str>,
    app: &App,
    jobs: &mut Vec<JobTrials>,
) -> Vec<anyhow::Result<Location>> {
    let places = SearchPlaces { dirs: vec![folder.to_owned()], ..app.search_places() };
    let mut catalog = match Catalog::search(&places) {
        Ok(catalog) => catalog,
        Err(error) => return vec![Err(error)],
    };
    if let Some(id) = id {
        return vec![lookup::by_id(&catalog, id)];
    }
    jobs.push(JobTrials::of(&catalog, &JobReports::default()));
    catalog.logs.retain(|log| log.length > 0 && !is_no_session(&log.location));
    catalog.logs.order_by(|a, b| a.path().cmp(b.path()));
    let mut locations: Vec<_> = catalog.logs.into_iter().map(|log| Ok(log.location)).collect();
    if catalog.is_incomplete {
        locations.extend(catalog.problems.into_iter().map(|problem| Err(anyhow!(problem))));
    }
    if locations.is_empty() {
        locations.push(Err(anyhow!("{}: no sessions found in this folder", folder.display())));
    }
    locations
}

/// Whether the file is one of an agent's lists, such as its prompt history.
fn is_no_session(log: &Location) -> bool {
    matches!(head(log, Reach::Start), Err(ReadFailure::Unsupported(kind)) if !kind.is_session)
}

struct SessionChecker<'a> {
    app: &'a App,
    settings: ReadSettings,
    limits: CheckLimits,
    week: Option<Week>,
    /// A file stands for all its sessions. With no name given, only the newest is meant.
    takes_whole_files: bool,
    warnings: Vec<String>,
}

impl SessionChecker<'_> {
    /// Reads a log, with its history only if a limit needs that.
    fn check(&mut self, location: &Location) -> anyhow::Result<Vec<Verdict>> {
        match self.limits.max_phase_tokens {
            None => self.verdicts::<NoHistory>(location, |_| Vec::new()),
            Some(limit) => self.verdicts::<History>(location, |read| {
                long_phases(&read.profile.session, read.history, limit)
            }),
        }
    }

    /// A verdict on each session that `location` stands for.
    fn verdicts<H: Keep>(
        &mut self,
        location: &Location,
        long_phases: impl Fn(&ReadSession<'_, H>) -> Vec<Finding>,
    ) -> anyhow::Result<Vec<Verdict>> {
        let takes_all = self.takes_whole_files && location.session.is_none();
        let read_file = if takes_all { reading::read_log } else { reading::read_session };
        let reader: Reader<H> = read_file(location, self.settings.clone())?;
        self.warnings.extend(reader.input().warnings);
        // This fails on a log with no session, which must not pass.
        let chosen = reader.session()?;
        let sessions = if takes_all { reader.sessions().collect() } else { vec![chosen] };
        Ok(sessions.iter().map(|read| self.verdict(read, long_phases(read))).collect())
    }

    fn verdict<H>(&self, read: &ReadSession<'_, H>, long_phases: Vec<Finding>) -> Verdict {
        let mut stats = read.stats(&self.app.report_settings());
        if let Some(week) = &self.week {
            stats.budget = Some(week.budget(Some(&ExpectedSpend::of(read.profile, &stats))));
        }
        verdict(&read.profile.session, &stats, &self.limits, long_phases)
    }
}
