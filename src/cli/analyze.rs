//! `ctxrot analyze`

use clap::Args;

use super::app::{App, SessionArgs};
use super::{Outcome, output, values};
use crate::model::overlap;
use crate::render;
use crate::report::analysis::Analysis;
use crate::report::stats::SessionInfo;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot analyze                     the newest run in .ctxrot/
  ctxrot analyze runs.jsonl -s e93e --threshold 0.6")]
pub struct Command {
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

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let reader = app.read(&app.locate(&self.session)?, app.options()?.with_text())?;
        let profile = reader.profile()?;
        let (info, calls) = (SessionInfo::of(&reader, &profile.session), profile.calls());
        let report = Analysis::of(profile, &calls, &info, self.threshold);
        let turns =
            report.efficiency.iter().filter(|call| !call.prompt_tokens.is_zero()).count() as u64;
        output::show(self.json, &report, || {
            render::analysis::screen(&report, &info, turns, self.all, &app.view(&self.session, ""))
        })?;
        Ok(Outcome::Done)
    }
}
