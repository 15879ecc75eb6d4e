//! `ctxrot usage`

use anyhow::ensure;
use clap::{Args, ValueEnum};

use crate::across::budget::{Allowance, Week};
use crate::across::deleted_logs::session_ends;
use crate::across::spending::{Spending, SpendingQuery};
use crate::across::summaries::resume;
use crate::across::usage::{UsageQuery, usage_report};
use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::filters::FilterArgs;
use crate::cli::output;
use crate::metric::expected_spend::ExpectedSpend;
use crate::read::catalog::Catalog;
use crate::read::lookup;
use crate::render;
use crate::report::usage::{Breakdown, UsageReport};

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot usage --since 30d
  ctxrot usage --by project --waste
  ctxrot usage --by skill --since 30d
  ctxrot usage --by window --since 7d
  ctxrot usage --by week --weekly-budget 200 --week-start sunday")]
pub struct UsageArgs {
    /// What each row is
    #[arg(long, default_value = "day")]
    by: Breakdown,

    #[command(flatten)]
    filters: FilterArgs,

    /// Add what cache misses, noise and loops cost, by cause
    #[arg(long)]
    waste: bool,

    #[arg(short, long, default_value = "table")]
    format: UsageFormat,

    /// The same as --format json
    #[arg(long, conflicts_with_all = ["format", "csv"])]
    json: bool,

    /// The same as --format csv
    #[arg(long, conflicts_with = "format")]
    csv: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum UsageFormat {
    Table,
    Json,
    Csv,
}

impl UsageArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let format = self.format();
        ensure!(
            !(format == UsageFormat::Csv && self.waste),
            "--waste has other columns than the rows, so it is not in the CSV. Use --json"
        );
        let catalog = app.catalog()?;
        let period = self.filters.period.resolve(app)?;
        if catalog.logs.is_empty() && catalog.side_logs.is_empty() {
            output::note(&format!("no sessions found in {}", catalog.places()));
        }
        // One read serves both the period and the budget's week.
        let allowance = app.allowance();
        let mut since = period.start;
        if let Some(allowance) = allowance {
            since = since.map(|since| since.min(allowance.started));
        }
        let wanted = SpendingQuery { since, with_waste: self.waste };
        let filter = self.filters.session_filter(app);
        let query = UsageQuery { by: self.by, calendar: app.calendar(), period, filter };
        let (spending, mut report) = read_report(app, &catalog, wanted, &query, allowance)?;
        let ends = session_ends(&spending);
        report.deleted_logs = app.note_deleted_logs(&catalog, &ends, period, &query.filter);
        report.warnings = [catalog.problems.clone(), report.warnings].concat();
        if report.rows.is_empty() && !spending.sessions.is_empty() {
            output::note(&format!("no turn in {} matches", catalog.places()));
        }
        if let Some(allowance) = allowance {
            let expected_spend = outlook_of_newest(&catalog, app);
            report.budget = Some(Week::of(allowance, &spending).budget(expected_spend.as_ref()));
        }
        match format {
            UsageFormat::Table => output::print(&render::usage::screen(&report, &app.zone()))?,
            UsageFormat::Json => output::print_json(&report)?,
            UsageFormat::Csv => output::print_raw(&render::usage::as_csv(&report))?,
        }
        Ok(Exit::Success)
    }

    fn format(&self) -> UsageFormat {
        if self.json {
            UsageFormat::Json
        } else if self.csv {
            UsageFormat::Csv
        } else {
            self.format
        }
    }
}

fn read_report(
    app: &App,
    catalog: &Catalog,
    wanted: SpendingQuery,
    query: &UsageQuery,
    allowance: Option<Allowance>,
) -> anyhow::Result<(Spending, UsageReport)> {
    if query.by == Breakdown::Window {
        return app.usage_by_window(catalog, wanted, query);
    }
    if !query.by.is_named() {
        let mut periods = vec![query.period];
        periods.extend(allowance.as_ref().map(Allowance::period));
        let spending = app.read_spending(catalog, wanted, periods)?;
        let report = usage_report(&spending, query);
        return Ok((spending, report));
    }
    let (spending, ledgers) = app.read_spending_by(catalog, wanted, query.by)?;
    let mut report = usage_report(&spending, query);
    report.rows = ledgers.rows(&spending, query);
    Ok((spending, report))
}

/// What is wrong with that session's log has been reported with the spending.
fn outlook_of_newest(catalog: &Catalog, app: &App) -> Option<ExpectedSpend> {
    let log = app.agents_own_session(catalog).or_else(|| lookup::newest(catalog))?;
    let reader = resume::open(log, app.read_settings().ok()?).ok()?;
    let read = reader.session().ok()?;
    Some(ExpectedSpend::of(read.profile, &read.stats(&app.report_settings())))
}
