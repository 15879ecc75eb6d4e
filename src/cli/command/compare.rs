//! `ctxrot compare`

use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::Args;

use crate::across::compare::logs::ComparedLogs;
use crate::across::compare::report::comparison;
use crate::across::compare::side::Selection;
use crate::across::deleted_logs::session_ends;
use crate::across::filter::SessionFilter;
use crate::cli::app::App;
use crate::cli::compared::{NamedSide, Source};
use crate::cli::exit::Exit;
use crate::cli::filters::FilterArgs;
use crate::cli::moment::Moment;
use crate::cli::progress::with_progress;
use crate::cli::{output, reading};
use crate::input::store::location::Location;
use crate::model::time::{Period, Time};
use crate::read::catalog::{Catalog, SearchPlaces};
use crate::render;
use crate::report::deleted_logs::DeletedLogs;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot compare --split 2026-04-06 --since 60d
  ctxrot compare 2026-03-01..2026-03-14 2026-03-15.. --project .
  ctxrot compare runs/before runs/after
  ctxrot compare 3f2a91c0 b7e4")]
pub struct CompareArgs {
    /// The earlier side: a session's path or id, a folder of logs, a period as FROM..TO (either
    /// end may be left out), or one day or month
    #[arg(value_name = "A", required_unless_present = "split")]
    a: Option<PathBuf>,

    /// The later side, in the same forms
    #[arg(value_name = "B", required_unless_present = "split")]
    b: Option<PathBuf>,

    /// In place of A and B, compare what came before this time with what came after
    #[arg(long, value_name = "WHEN", value_parser = Moment::parse, conflicts_with_all = ["a", "b"])]
    split: Option<Moment>,

    #[command(flatten)]
    filters: FilterArgs,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl CompareArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let [a, b] = self.sides(app)?;
        // Two periods come from the same logs, which are read once.
        let has_one_source = a.source == b.source;
        let filter = &self.filters.session_filter(app);
        let since =
            if has_one_source { a.period.start.min(b.period.start) } else { a.period.start };
        let read_a = read(&a.source, since, filter, app)?;
        let mut read_b = None;
        if !has_one_source {
            read_b = Some(read(&b.source, b.period.start, filter, app)?);
        }

        let select = |side: NamedSide, logs| Selection {
            label: side.label,
            logs,
            period: side.period,
            filter,
        };
        let later = select(b, &read_b.as_ref().unwrap_or(&read_a).logs);
        let mut report = comparison(&select(a, &read_a.logs), &later)?;
        for read in [read_a].into_iter().chain(read_b) {
            report.warnings.extend(read.warnings);
            report.deleted_logs = report.deleted_logs.or(read.deleted_logs);
        }
        output::show(self.json, &report, || render::compare::screen::screen(&report, &app.zone()))?;
        Ok(Exit::Success)
    }

    fn sides(&self, app: &App) -> anyhow::Result<[NamedSide; 2]> {
        let within = self.filters.period.resolve(app)?;
        match (self.split, &self.a, &self.b) {
            (Some(moment), _, _) => NamedSide::split_at(moment, within, app),
            (None, Some(a), Some(b)) => {
                Ok([NamedSide::parse(a, within, app)?, NamedSide::parse(b, within, app)?])
            }
            _ => bail!("name two sides, or a time with --split"),
        }
    }
}

/// One source's logs, with what has been printed about them.
struct ReadSource {
    logs: ComparedLogs,
    warnings: Vec<String>,
    deleted_logs: Option<DeletedLogs>,
}

fn read(
    source: &Source,
    since: Option<Time>,
    filter: &SessionFilter,
    app: &App,
) -> anyhow::Result<ReadSource> {
    let places = match source {
        Source::Log(location) => return read_log(location, app),
        Source::Folder(folder) => {
            SearchPlaces { dirs: vec![folder.clone()], ..app.search_places() }
        }
        Source::UsualFolders => app.search_places(),
    };
    let catalog = Catalog::search(&places)?;
    let logs = with_progress(app.read_settings()?, |settings| {
        ComparedLogs::read(&catalog, settings, &app.report_settings(), since)
    });
    let warnings = [catalog.problems.as_slice(), &logs.spending.warnings].concat();
    output::warn_of_each(&warnings);
    ensure!(
        !catalog.logs.is_empty() || !catalog.side_logs.is_empty(),
        "nothing to compare: no sessions found in {}",
        catalog.places()
    );
    let period = Period { start: since, end: None };
    let deleted_logs =
        app.note_deleted_logs(&catalog, &session_ends(&logs.spending), period, filter);
    Ok(ReadSource { logs, warnings, deleted_logs })
}

/// A path stands for every session in the file, and an id for its own.
fn read_log(location: &Location, app: &App) -> anyhow::Result<ReadSource> {
    let reader = reading::read_log(location, app.read_settings()?)?;
    let sessions: Vec<_> = match location.session {
        Some(_) => vec![reader.session()?],
        None => reader.sessions().collect(),
    };
    let logs = ComparedLogs::of_sessions(&sessions, &app.report_settings());
    Ok(ReadSource { logs, warnings: reader.input().warnings, deleted_logs: None })
}
