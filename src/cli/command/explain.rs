//! `ctxrot explain`

use anyhow::ensure;
use clap::Args;

use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::output;
use crate::cli::session_args::SessionArgs;
use crate::metric::explain::question::{Grouping, Order, Question};
use crate::metric::explain::report::explanation;
use crate::read::reader::Reader;
use crate::render;
use crate::session::history::History;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot explain --top 20
  ctxrot explain --by file --sort cost
  ctxrot explain f82fa48e --at 120")]
pub struct ExplainArgs {
    #[command(flatten)]
    session: SessionArgs,

    /// How many items to list; 0 is all
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,

    /// Look at the context of this turn of the main thread, counted from 1
    #[arg(long, value_name = "TURN")]
    at: Option<u64>,

    /// Group the items
    #[arg(long)]
    by: Option<Grouping>,

    /// What to rank the items by
    #[arg(long, default_value = "tokens")]
    sort: Order,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl ExplainArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let reader: Reader<History> = app.read_named(&self.session)?;
        let read = reader.session()?;
        let turns = read.profile.session.turns();
        ensure!(
            self.at.is_none_or(|at| (1..=turns).contains(&at)),
            "--at must be a turn of the main thread, from 1 to {turns}"
        );
        let stats = read.stats(&app.report_settings());
        let question = Question { top: self.top, at: self.at, by: self.by, order: self.sort };
        let report = explanation(read.profile, read.history, read.log.fold, &stats, question);
        output::show(self.json, &report, || {
            let settings = app.render_settings();
            render::explain::screen(&report, stats.usage.turns, self.sort, self.top == 0, &settings)
        })?;
        Ok(Exit::Success)
    }
}
