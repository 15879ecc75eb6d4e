//! `ctxrot simulate`

use anyhow::ensure;
use clap::{Args, ValueEnum};

use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::filters::FilterArgs;
use crate::cli::session_args::SessionArgs;
use crate::cli::{output, values};
use crate::metric::recorded_turn::Terms;
use crate::metric::simulation::policy::{
    ContextPolicy, DEFAULT_MASK_TURNS, MaskTiming, Masking, PhaseStart, cap_on_all_results,
};
use crate::metric::simulation::report::{RealTotals, ranking, simulation};
use crate::model::controls::CacheLifetime;
use crate::model::units::Tokens;
use crate::read::reader::Reader;
use crate::render;
use crate::report::schema_version::SchemaVersion;
use crate::report::simulation::PeriodSimulation;
use crate::report::usage::UsageSum;
use crate::session::history::History;

#[derive(Args)]
#[command(
    after_help = "Every policy is replayed alone. Those that you name are also replayed together.
--compact-at sets the size for the compaction policy [default: 120k].
With --since, --until, --project or --agent, all such sessions are replayed.

Examples:
  ctxrot simulate --since 30d --compact-at 150k --cache-lifetime 1h
  ctxrot simulate --keep-turns 10 --keep-images 3 --max-result 10000"
)]
pub struct SimulateArgs {
    #[command(flatten)]
    session: SessionArgs,

    #[command(flatten)]
    filters: FilterArgs,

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
    phases: Option<PhaseStartFlag>,

    /// Drop the oldest items to stay under this size [default: 80k]
    #[arg(long, value_name = "TOKENS", value_parser = values::positive_tokens)]
    token_budget: Option<Tokens>,

    /// How long Claude's cache keeps a prompt [default: the one that was used less]
    #[arg(long, alias = "cache-ttl", value_name = "TIME")]
    cache_lifetime: Option<CacheLifetimeFlag>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum PhaseStartFlag {
    Fresh,
    LastOutput,
}

#[derive(Clone, Copy, ValueEnum)]
enum CacheLifetimeFlag {
    #[value(name = "5m")]
    FiveMinutes,
    #[value(name = "1h", alias = "60m")]
    Hour,
}

impl SimulateArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        if self.filters.is_given() {
            return self.run_on_many(app);
        }
        let reader: Reader<History> = app.read_named(&self.session)?;
        let read = reader.session()?;
        let stats = read.stats(&app.report_settings());
        let report = simulation(read.profile, read.history, &stats, self.policy(app));
        output::show(self.json, &report, || {
            let settings = app.render_settings();
            render::simulation::screen(&report, stats.usage.turns, &settings)
        })?;
        Ok(Exit::Success)
    }

    fn run_on_many(&self, app: &App) -> anyhow::Result<Exit> {
        ensure!(
            !self.session.is_given(),
            "--since, --until, --project and --agent choose among all sessions, so name no session with them"
        );
        let catalog = app.catalog()?;
        let period = self.filters.period.resolve(app)?;
        let read =
            app.read_recordings(&catalog, period, &self.filters.session_filter(app), |_| ())?;
        if read.sessions.is_empty() {
            output::note(&format!("no turn in {} matches", catalog.places()));
        }
        let recordings: Vec<_> = read.sessions.iter().map(|session| &session.recording).collect();
        let UsageSum { usage, cost_usd, lower_bound } = read.totals.totals;
        let real = RealTotals { usage, cost: cost_usd, is_lower_bound: lower_bound };
        let report = PeriodSimulation {
            schema_version: SchemaVersion::default(),
            ranking: ranking(&recordings, &real, self.policy(app)),
            period: read.totals,
            warnings: read.warnings,
        };
        output::show(self.json, &report, || {
            render::simulation::period_screen(&report, &app.render_settings())
        })?;
        Ok(Exit::Success)
    }

    fn policy(&self, app: &App) -> ContextPolicy {
        let phases = self.phases.map(|start| match start {
            PhaseStartFlag::Fresh => PhaseStart::Fresh,
            PhaseStartFlag::LastOutput => PhaseStart::WithLastReply,
        });
        let lifetime = self.cache_lifetime.map(|lifetime| match lifetime {
            CacheLifetimeFlag::FiveMinutes => CacheLifetime::FiveMinutes,
            CacheLifetimeFlag::Hour => CacheLifetime::Hour,
        });
        ContextPolicy {
            keep_turns: self.keep_turns,
            keep_images: self.keep_images,
            output_cap: self.max_result.map(cap_on_all_results),
            reference_from_bytes: self.reference_over,
            mask: self.masking(),
            phases,
            token_budget: self.token_budget,
            compact_at: if app.settings.is_compact_at_a_flag {
                app.settings.compact_at
            } else {
                None
            },
            terms: Terms { lifetime, tier: None },
            ..ContextPolicy::default()
        }
    }

    /// Any of the three flags turns masking on.
    fn masking(&self) -> Option<Masking> {
        let timing = if let Some(batch) = self.mask_batch {
            MaskTiming::InBatches(batch)
        } else if self.mask_when_cold {
            MaskTiming::WhenCold
        } else if self.mask_after.is_some() {
            MaskTiming::EveryTurn
        } else {
            return None;
        };
        Some(Masking { after_turns: self.mask_after.unwrap_or(DEFAULT_MASK_TURNS), timing })
    }
}
