//! `ctxrot sessions`

use std::collections::BTreeSet;

use clap::Args;

use crate::across::dedup::drop_repeated_streams;
use crate::across::runs::JobTrials;
use crate::across::scan::Scanned;
use crate::across::session_list::SessionOrder;
use crate::across::session_rows::RowMaker;
use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::filters::FilterArgs;
use crate::cli::output;
use crate::cli::progress::with_progress;
use crate::format::trial::JobReports;
use crate::model::order::Order;
use crate::render;
use crate::report::sessions::SessionList;

#[derive(Args)]
#[command(
    after_help = "Dates filter on a session's last activity. In the table, ctx is the context, gr
the grade, and avoid an estimate of the cost that other settings would have
avoided.

Examples:
  ctxrot sessions --active
  ctxrot sessions --since 7d --sort cost --top 5
  ctxrot sessions --project . --sort avoidable"
)]
pub struct SessionsArgs {
    #[command(flatten)]
    filters: FilterArgs,

    /// Only sessions with a record in the last 15 minutes
    #[arg(long)]
    active: bool,

    /// Newest, largest or worst first; names from A to Z
    #[arg(long, value_name = "COLUMN", default_value = "activity")]
    sort: SessionOrder,

    /// Reverse the order
    #[arg(long)]
    reverse: bool,

    /// How many sessions to list; 0 is all
    #[arg(long, value_name = "N", default_value_t = 0)]
    top: usize,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl SessionsArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let catalog = app.catalog()?;
        let period = self.filters.period.resolve(app)?;
        let report_settings = app.report_settings();
        let reports = JobReports::default();
        let mut scanned = Scanned::default();
        with_progress(app.read_settings()?, |read_settings| {
            let maker =
                RowMaker { read_settings, report_settings: &report_settings, reports: &reports };
            maker.scan(&catalog, &catalog.logs, &mut |log| scanned.collect(log));
        });
        let Scanned { sessions: mut rows, mut warnings, mut gaps } = scanned;
        let trials = JobTrials::of(&catalog, &reports);
        let problems = rows.iter().flat_map(|row| row.problems.clone());
        warnings.extend(problems.chain(trials.warnings()).collect::<BTreeSet<_>>());
        output::warn_of_each(&warnings);
        drop_repeated_streams(&mut rows, |row| (row.agent, &row.id));

        // An id is shortened only as far as it stays unique among all sessions, listed or not.
        let mut all_ids: Vec<String> = rows.iter().map(|row| row.id.clone()).collect();
        all_ids.order();
        let filter = self.filters.session_filter(app);
        rows.retain(|row| {
            filter.admits(row.agent, row.project.as_deref())
                && period.contains(row.last_activity)
                && (row.active || !self.active)
        });
        gaps.retain(|gap| gap.may_be_in(period) && gap.may_pass(&filter));
        let lower_bound = catalog.is_incomplete
            || trials.may_lack_spending()
            || !gaps.is_empty()
            || rows.iter().any(|row| row.lower_bound);
        rows.order_by(
            |a, b| if self.reverse { self.sort.compare(b, a) } else { self.sort.compare(a, b) },
        );
        let matching = rows.len();
        if self.top > 0 {
            rows.truncate(self.top);
        }
        if rows.is_empty() {
            let such = if all_ids.is_empty() { "" } else { "such " };
            output::note(&format!("no {such}sessions found in {}", catalog.places()));
        }

        let hidden = matching - rows.len();
        let list = SessionList {
            sessions: rows,
            unread_logs: gaps.len(),
            lower_bound,
            warnings: [catalog.problems, warnings].concat(),
            ..SessionList::default()
        };
        output::show(self.json, &list, || {
            render::sessions::list(&list, hidden, &all_ids, report_settings.now, output::width())
        })?;
        Ok(Exit::Success)
    }
}
