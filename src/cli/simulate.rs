//! `ctxrot simulate`

use clap::{Args, ValueEnum};

use super::app::{App, SessionArgs};
use super::{Outcome, output, values};
use crate::metric::simulation::{MaskTiming, PhaseStart, Policy};
use crate::model::units::Tokens;
use crate::render;
use crate::report::simulation::Simulation;
use crate::report::stats::Stats;

#[derive(Args)]
#[command(
    after_help = "Every policy is replayed alone. Those that you name are also replayed together.
--compact-at sets the size for the compaction policy [default: 120k].

Example:
  ctxrot simulate --keep-turns 10 --keep-images 3 --max-result 10000"
)]
pub struct Command {
    #[command(flatten)]
    session: SessionArgs,

    /// Keep only the last N turns [default: 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    keep_turns: Option<u64>,

    /// Keep only the last N images [default: 3]
    #[arg(long, value_name = "N")]
    keep_images: Option<u64>,

    /// Cut tool results to this many bytes [default: 10000]
    #[arg(long, value_name = "BYTES")]
    max_result: Option<u64>,

    /// Replace images, and results of this many bytes, by a reference [default: 20000]
    #[arg(long, value_name = "BYTES")]
    reference_over: Option<u64>,

    /// Mask results older than N turns [default: 10]
    #[arg(long, value_name = "N")]
    mask_after: Option<u64>,

    /// Mask only when this many tokens can go at once [default: 20k]
    #[arg(long, value_name = "TOKENS", value_parser = values::tokens)]
    mask_batch: Option<Tokens>,

    /// Mask only when the cache is cold anyway
    #[arg(long, conflicts_with = "mask_batch")]
    mask_when_cold: bool,

    /// What each phase starts with
    #[arg(long, value_name = "START")]
    phases: Option<Start>,

    /// Drop the oldest items to stay under this size [default: 80k]
    #[arg(long, value_name = "TOKENS", value_parser = values::positive_tokens)]
    token_budget: Option<Tokens>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Start {
    Fresh,
    LastOutput,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let reader = app.read(&app.locate(&self.session)?, app.options()?.with_history())?;
        let stats = Stats::of(&reader, &app.circumstances())?;
        let report = Simulation::of(reader.profile()?, &stats, self.policy(app));
        output::show(self.json, &report, || {
            render::simulation::screen(&report, stats.usage.turns, &app.view(&self.session, ""))
        })?;
        Ok(Outcome::Done)
    }

    fn policy(&self, app: &App) -> Policy {
        let timing = self
            .mask_batch
            .map(MaskTiming::InBatches)
            .or(self.mask_when_cold.then_some(MaskTiming::WhenCold));
        let mask_after = self.mask_after.or(timing.map(|_| Simulation::DEFAULT_MASK_TURNS));
        Policy {
            keep_turns: self.keep_turns,
            keep_images: self.keep_images,
            max_result_bytes: self.max_result,
            reference_from_bytes: self.reference_over,
            mask: mask_after.map(|turns| (turns, timing.unwrap_or(MaskTiming::EveryTurn))),
            phases: self.phases.map(|start| match start {
                Start::Fresh => PhaseStart::Fresh,
                Start::LastOutput => PhaseStart::WithLastReply,
            }),
            token_budget: self.token_budget,
            compact_at: app.settings.compact_at,
        }
    }
}
