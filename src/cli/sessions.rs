//! `ctxrot sessions`

use clap::Args;

use super::app::App;
use super::filters::Filters;
use super::{Outcome, output};
use crate::metric::profile::Profile;
use crate::read::Reader;
use crate::render;
use crate::report::sessions::{Column, SessionList, SessionRow};
use crate::report::stats::Stats;

#[derive(Args)]
#[command(
    after_help = "Dates filter on a session's last activity. In the table, ctx is the context and gr the grade.

Examples:
  ctxrot sessions --active
  ctxrot sessions --since 7d --sort cost --top 5
  ctxrot sessions --project . --sort grade"
)]
pub struct Command {
    #[command(flatten)]
    filters: Filters,

    /// Only sessions with a record in the last 15 minutes
    #[arg(long)]
    active: bool,

    /// Newest, largest or worst first; names from A to Z
    #[arg(long, value_name = "COLUMN", default_value = "activity")]
    sort: Column,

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

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let (catalog, period, circumstances) =
            (app.catalog()?, self.filters.period.resolve(app)?, app.circumstances());
        let mut rows = Vec::new();
        let row = |reader: &Reader, profile: &Profile| {
            SessionRow::of(
                profile,
                Stats::of_profile(reader, profile, &circumstances),
                circumstances.now,
            )
        };
        let (warnings, _) = app.survey(&catalog.files, app.options()?, row, |row| rows.push(row));
        let mut ids: Vec<_> = rows.iter().map(|row| row.id.clone()).collect();
        ids.sort();
        rows.retain(|row| {
            self.filters.admits(row.agent, row.project.as_deref(), app)
                && period.contains(row.last_activity)
                && (row.active || !self.active)
        });
        rows.sort_by(
            |a, b| if self.reverse { b.compare(a, self.sort) } else { a.compare(b, self.sort) },
        );
        let hidden = if self.top == 0 { 0 } else { rows.drain(self.top.min(rows.len())..).len() };
        if rows.is_empty() {
            output::note(&format!(
                "no {}sessions found in {}",
                if ids.is_empty() { "" } else { "such " },
                catalog.places()
            ));
        }
        let list = SessionList { sessions: rows, warnings, ..SessionList::default() };
        output::show(self.json, &list, || {
            render::sessions::list(&list.sessions, hidden, &ids, circumstances.now, output::width())
        })?;
        Ok(Outcome::Done)
    }
}
