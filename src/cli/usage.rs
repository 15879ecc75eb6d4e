//! `ctxrot usage`

use clap::{Args, ValueEnum};

use super::app::App;
use super::filters::Filters;
use super::{Outcome, output};
use crate::read::Reader;
use crate::render;
use crate::report::stats::Stats;
use crate::report::usage::{Breakdown, UsageReport};

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot usage --since 30d
  ctxrot usage --by project --waste
  ctxrot usage --by week --weekly-budget 200 --week-start sunday")]
pub struct Command {
    /// What each row is
    #[arg(long, default_value = "day")]
    by: Breakdown,

    #[command(flatten)]
    filters: Filters,

    /// Add what cache misses, noise and loops cost, by cause
    #[arg(long)]
    waste: bool,

    #[arg(short, long, default_value = "table")]
    format: Format,

    /// The same as --format json
    #[arg(long, conflicts_with_all = ["format", "csv"])]
    json: bool,

    /// The same as --format csv
    #[arg(long, conflicts_with = "format")]
    csv: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let is_csv = self.csv || self.format == Format::Csv;
        anyhow::ensure!(
            !(is_csv && self.waste),
            "--waste has other columns than the rows, so it is not in the CSV. Use --json"
        );
        let (catalog, period, week) =
            (app.catalog()?, self.filters.period.resolve(app)?, app.budget_week());
        if catalog.files.is_empty() && catalog.companions.is_empty() {
            output::note(&format!("no sessions found in {}", catalog.places()));
        }
        let account = app.account(&catalog, period.start.min(week.or(period.start)), self.waste)?;
        let mut report =
            UsageReport::of(&account, self.by, &app.calendar(), period, |format, project| {
                self.filters.admits(format, project, app)
            });
        report.waste = report.waste.filter(|_| self.waste);
        if report.rows.is_empty() && !account.origins.is_empty() {
            output::note(&format!("no turn in {} matches", catalog.places()));
        }
        if let Some(week) = app.week(&account) {
            let of_newest = || {
                let reader = Reader::open(&catalog.newest()?.path, app.options().ok()?).ok()?;
                let stats = Stats::of(&reader, &app.circumstances()).ok()?;
                Some(stats.budget_for(week, reader.profile().ok()?))
            };
            report.budget = of_newest().or_else(|| Some(week.budget(None)));
        }
        if is_csv {
            output::print_raw(&render::usage::as_csv(&report))?;
        } else {
            output::show(self.json || self.format == Format::Json, &report, || {
                render::usage::screen(&report, &app.zone())
            })?;
        }
        Ok(Outcome::Done)
    }
}
