//! `ctxrot analyze`

use clap::Args;

use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::session_args::SessionArgs;
use crate::cli::{output, reading, values};
use crate::metric::analysis::analysis;
use crate::model::overlap;
use crate::read::reader::Reader;
use crate::render;
use crate::session::keep::HistoryWithText;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot analyze                     the newest run in .ctxrot/
  ctxrot analyze runs.jsonl -s e93e --threshold 0.6")]
pub struct AnalyzeArgs {
    #[command(flatten)]
    session: SessionArgs,

    /// The overlap, from 0 to 1, over which a call counts as repeating
    #[arg(long, value_name = "SCORE", default_value_t = overlap::THRESHOLD, value_parser = values::fraction)]
    threshold: f64,

    /// List every call of a long session
    #[arg(long)]
    all: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl AnalyzeArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let location = app.locate(&self.session)?;
        let settings = app.read_settings()?.for_scoring().without_items();
        let reader: Reader<HistoryWithText> = reading::read_session(&location, settings)?;
        let read = reader.session()?;
        let info = read.info();
        let mut report = analysis(&read.profile.session, &read.calls(), &info, self.threshold);
        read.log.fold.keep.check()?;
        report.warnings.clone_from(&read.log.input.warnings);
        output::show(self.json, &report, || {
            let turns =
                report.efficiency.iter().filter(|call| !call.prompt_tokens.is_zero()).count();
            let settings = app.render_settings();
            render::analysis::screen(&report, &info, turns as u64, self.all, &settings)
        })?;
        Ok(Exit::Success)
    }
}
