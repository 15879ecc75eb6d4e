//! `ctxrot compare`

use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::Args;

use crate::across::compare::logs::ComparedLogs;
use crate::across::compare::report::comparison;
use crate::across::compare::side::Selection;
use crate::cli::app::App;
use crate::cli::compared::{NamedSide, Source};
use crate::cli::exit::Exit;
use crate::cli::filters::FilterArgs;
use crate::cli::moment::Moment;
use crate::cli::progress::with_progress;
use crate::cli::{output, reading};
use crate::input::store::location::Location;
use crate::model::time::Time;
use crate::read::catalog::{Catalog, SearchPlaces};
use crate::render;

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
        let since = a.period.start.min(b.period.start);
        let logs_a = read(&a.source, since, app)?;
        let logs_b = if has_one_source { None } else { Some(read(&b.source, since, app)?) };

        let filter = &self.filters.session_filter(app);
        let select = |side: NamedSide, logs| Selection {
            label: side.label,
            logs,
            period: side.period,
            filter,
        };
        let later = select(b, logs_b.as_ref().unwrap_or(&logs_a));
        let mut report = comparison(&select(a, &logs_a), &later)?;
        report.warnings = logs_a.spending.warnings;
        report.warnings.extend(logs_b.into_iter().flat_map(|logs| logs.spending.warnings));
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

/// Prints the warnings, and keeps them with the logs' spending.
fn read(source: &Source, since: Option<Time>, app: &App) -> anyhow::Result<ComparedLogs> {
    let places = match source {
        Source::Log(location) => return read_log(location, app),
        Source::Folder(folder) => {
            SearchPlaces { dirs: vec![folder.clone()], ..app.search_places() }
        }
        Source::UsualFolders => app.search_places(),
    };
    let catalog = Catalog::search(&places)?;
    let mut logs = with_progress(app.read_settings()?, |settings| {
        ComparedLogs::read(&catalog, settings, &app.report_settings(), since)
    });
    logs.spending.warnings = [catalog.problems.clone(), logs.spending.warnings].concat();
    output::warn_of_each(&logs.spending.warnings);
    ensure!(
        !catalog.logs.is_empty() || !catalog.side_logs.is_empty(),
        "nothing to compare: no sessions found in {}",
        catalog.places()
    );
    Ok(logs)
}

/// A path stands for every session in the file, and an id for its own.
fn read_log(location: &Location, app: &App) -> anyhow::Result<ComparedLogs> {
    let reader = reading::read_log(location, app.read_settings()?)?;
    let sessions: Vec<_> = match location.session {
        Some(_) => vec![reader.session()?],
        None => reader.sessions().collect(),
    };
    let mut logs = ComparedLogs::of_sessions(&sessions, &app.report_settings());
    logs.spending.warnings = reader.input().warnings;
    Ok(logs)
}
