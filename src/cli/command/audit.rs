//! `ctxrot audit`

use std::path::PathBuf;

use anyhow::Context as _;
use clap::Args;

use crate::across::audit::digest::SessionDigest;
use crate::across::audit::report::{AuditSettings, audit};
use crate::across::audit::subagent_use::used_by_subagents;
use crate::across::named::overview;
use crate::across::usage::UsageQuery;
use crate::cli::app::App;
use crate::cli::destination::Destination;
use crate::cli::exit::Exit;
use crate::cli::filters::FilterArgs;
use crate::cli::html_page::write_page;
use crate::cli::output;
use crate::cli::progress::with_progress;
use crate::input::store::location::file_holding;
use crate::model::time::{Period, SECONDS_PER_DAY};
use crate::read::catalog::Catalog;
use crate::render;
use crate::render::audit::finding::AuditView;
use crate::render::html::audit::page::AuditPage;
use crate::render::html::settings::HtmlSettings;
use crate::report::audit::Audit;
use crate::report::overview::SpendingOverview;

const DEFAULT_DAYS: f64 = 30.0;

#[derive(Args)]
#[command(
    after_help = "Without --since, the last 30 days are read. Each saving comes from a replay of
your own sessions, against what your agent does with its settings as they are
now. No setting is changed.

Examples:
  ctxrot audit
  ctxrot audit --since 7d --project . --all
  ctxrot audit --since 3mo -o audit.html"
)]
pub struct AuditArgs {
    #[command(flatten)]
    filters: FilterArgs,

    /// Show every finding in full, and not only the first three
    #[arg(long)]
    all: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Write an HTML page to this file, with the spending beside the changes
    #[arg(short, long, value_name = "FILE", conflicts_with = "json")]
    output: Option<PathBuf>,

    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    force: bool,

    /// Include the sessions' titles in the page
    #[arg(long, requires = "output")]
    content: bool,

    /// Mask keys, tokens, mail addresses and home folder names in the page (best effort)
    #[arg(long, requires = "output")]
    redact: bool,
}

impl AuditArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let catalog = app.catalog()?;
        let period = self.period(app)?;
        let mut destination = None;
        if let Some(path) = &self.output {
            let inputs = catalog.logs.iter().map(|log| file_holding(log.path()));
            destination = Some(Destination::open(Some(path), self.force, inputs)?);
        }
        let report_settings = app.report_settings();
        let filter = self.filters.session_filter(app);
        let read = app.read_recordings(&catalog, period, &filter, |read| {
            SessionDigest::of(read, &report_settings)
        })?;
        if catalog.logs.is_empty() && catalog.side_logs.is_empty() {
            output::note(&format!("no sessions found in {}", catalog.places()));
        }
        let deleted_logs = app.note_deleted_logs(&catalog, &read.ends, period, &filter);
        let warnings_shown = read.warnings.len();
        let threads = app.settings.threads.map_or(0, usize::from);
        let read_settings = app.read_settings()?;
        let settings = AuditSettings {
            env: &app.env,
            report: &report_settings,
            threads,
            used_by_subagents: &|| {
                with_progress(read_settings.clone(), |settings| {
                    used_by_subagents(&catalog, period.start, settings)
                })
            },
        };
        let report = Audit { deleted_logs, ..audit(read, &settings) };
        output::warn_of_each(&report.warnings[warnings_shown..]);
        let view = AuditView { shows_all: self.all, home: app.env.home.as_deref() };
        if let Some(destination) = destination {
            let overview = self.read_overview(app, &catalog, period)?;
            let page = AuditPage {
                audit: &report,
                overview: &overview,
                view: &view,
                settings: &HtmlSettings { with_content: self.content },
                render_settings: &app.render_settings(),
            };
            return write_page(destination, self.redact, |redactor| page.document(redactor));
        }
        output::show(self.json, &report, || {
            render::audit::screen::screen(&report, &view, &app.render_settings())
        })?;
        Ok(Exit::Success)
    }

    /// The audit has already warned of what is wrong with these logs.
    fn read_overview(
        &self,
        app: &App,
        catalog: &Catalog,
        period: Period,
    ) -> anyhow::Result<SpendingOverview> {
        let query_by = |by| UsageQuery {
            by,
            calendar: app.calendar(),
            period,
            filter: self.filters.session_filter(app),
        };
        Ok(with_progress(app.read_settings()?.redacting(self.redact), |settings| {
            overview::read(catalog, settings.clone(), query_by)
        }))
    }

    /// Without `--since`, the period starts 30 days before `--until`, or before now.
    fn period(&self, app: &App) -> anyhow::Result<Period> {
        let mut period = self.filters.period.resolve(app)?;
        if period.start.is_none() {
            let end =
                period.end.or(app.now()).context("the clock is out of range; give --since")?;
            period.start = Some(end.plus_seconds(-DEFAULT_DAYS * SECONDS_PER_DAY));
        }
        Ok(period)
    }
}
