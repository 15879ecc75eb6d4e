//! `ctxrot check`

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use super::app::{App, SessionArgs};
use super::{Outcome, output, values};
use crate::metric::budget::Risk;
use crate::metric::noise::Grade;
use crate::model::units::{Tokens, Usd};
use crate::read::Options;
use crate::render;
use crate::report::check::{Check, Limits, Verdict};
use crate::report::stats::Stats;

#[derive(Args)]
#[command(after_help = "Exits 1 if a limit is crossed, and 2 if a session cannot be read.

Example:
  ctxrot check runs/*.jsonl --max-cost 2 --min-grade B --no-loops")]
pub struct Command {
    /// Paths or ids [default: the newest session of this project, else the newest of all]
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

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let limits = Limits {
            max_cost: self.max_cost,
            max_context: self.max_context,
            max_phase_tokens: self.max_phase_tokens,
            min_grade: self.min_grade,
            max_entropy: self.max_entropy,
            no_loops: self.no_loops,
            within_budget: self.within_budget,
            max_risk: self.max_risk,
        };
        let needs_budget = limits.within_budget || limits.max_risk.is_some();
        ensure!(
            !needs_budget || app.budget_week().is_some(),
            "there is no budget to check. Set --weekly-budget"
        );
        ensure!(
            limits != Limits::default(),
            "no limit to check. Give one, such as --max-cost 5; see `ctxrot check --help`"
        );
        let options = Options {
            keeps_history: limits.max_phase_tokens.is_some(),
            neighbours: Some(Default::default()),
            ..app.options()?
        };
        let sessions = SessionArgs::each(&self.names, &self.session);
        let targets: Vec<_> = sessions.iter().map(|session| app.locate(session)).collect();
        let paths = targets.iter().flatten().map(|target| &*target.path);
        let week = if needs_budget { app.read_week(paths)? } else { None };
        let mut check = Check::default();
        for target in targets {
            let verdict = target.and_then(|target| {
                let reader = app.read(&target, options.clone())?;
                let (profile, mut stats) =
                    (reader.profile()?, Stats::of(&reader, &app.circumstances())?);
                stats.budget = week.map(|week| stats.budget_for(week, profile));
                Ok(Verdict::of(profile, &stats, &limits))
            });
            match verdict {
                Ok(verdict) => check.sessions.push(verdict),
                Err(error) => check.errors.push(format!("{error:#}")),
            }
        }
        check.errors.iter().for_each(|error| output::error(error));
        check.passed = check.errors.is_empty()
            && check.sessions.iter().all(|verdict| verdict.breaches.is_empty());
        let shown = output::show(self.json, &check, || render::check::lines(&check));
        // A closed pipe must not turn a failed check into success.
        match (check.passed, check.errors.is_empty()) {
            (true, _) => Ok(shown.map(|()| Outcome::Done)?),
            (false, true) => Ok(Outcome::LimitCrossed),
            (false, false) => Ok(Outcome::Failed),
        }
    }
}
