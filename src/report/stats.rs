//! The health report on one session.

use schemars::JsonSchema;
use serde::Serialize;

use super::advice::Advice;
use super::input::Input;
use super::{Circumstances, SchemaVersion};
use crate::error::Error;
use crate::metric::advice::{DEFAULT_HORIZON, Situation};
use crate::metric::budget::{Budget, Outlook, Week};
use crate::metric::cache::CacheReport;
use crate::metric::cadence::{self, Cadence};
use crate::metric::composition::{self, SourceShare};
use crate::metric::cost::{self, CostReport, UsageTotals};
use crate::metric::drift::DriftReport;
use crate::metric::entropy::{self, Entropy};
use crate::metric::forecast::{self, Forecast};
use crate::metric::loops::Loop;
use crate::metric::noise::{self, Signal};
use crate::metric::profile::Profile;
use crate::metric::rounded;
use crate::metric::window::{self, LimitSource};
use crate::model::event::TerminalState;
use crate::model::units::{Name, Time, Tokens, Usd};
use crate::read::Reader;
use crate::session::Session;
use crate::session::bill::Bill;
use crate::session::context::Context;
use crate::session::method::Method;
use crate::session::subagents::SideTurn;

/// The output of `ctxrot stats --json`. What is unknown is null.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Stats {
    pub schema_version: SchemaVersion,
    pub method: Method,
    pub session: SessionInfo,
    pub usage: UsageTotals,
    pub cost: CostReport,
    pub context: ContextReport,
    pub compactions: Vec<CompactionReport>,
    pub epochs: Vec<EpochReport>,
    pub forecast: Forecast,
    pub signal: Signal,
    pub entropy: Entropy,
    pub drift: DriftReport,
    pub cadence: Cadence,
    pub cache: CacheReport,
    pub loops: Vec<Loop>,
    pub advice: Advice,
    /// With the `weekly-budget` setting.
    pub budget: Option<Budget>,
    pub input: Input,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SessionInfo {
    pub id: String,
    pub format: &'static str,
    pub path: String,
    /// Where the session began.
    pub cwd: Option<String>,
    /// The log's own title, or else the start of the first prompt.
    pub title: Option<String>,
    /// The costliest model.
    pub model: Option<Name>,
    pub started_at: Option<Time>,
    pub ended_at: Option<Time>,
    pub terminal_state: Option<TerminalState>,
}

/// The main thread's context.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ContextReport {
    pub tokens: Option<Tokens>,
    /// `tokens` is an estimate, as no turn has followed the last compaction.
    pub provisional: bool,
    pub first_tokens: Option<Tokens>,
    pub peak_tokens: Option<Tokens>,
    pub window: Option<Tokens>,
    pub window_source: Option<LimitSource>,
    /// `tokens` as a percentage of `window`.
    pub percent: Option<f64>,
    pub compact_at: Option<Tokens>,
    pub compact_at_source: Option<LimitSource>,
    /// Largest first. The tokens add up to `tokens`.
    pub composition: Vec<SourceShare>,
    /// Context over the session, as the peaks of up to 64 equal runs of turns.
    pub growth: Vec<Tokens>,
    /// Falls of over 50,000 tokens that the log does not mark as compactions.
    pub falls: Vec<FallReport>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FallReport {
    pub line: u64,
    pub before_tokens: Tokens,
    pub after_tokens: Tokens,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CompactionReport {
    pub line: u64,
    /// `auto`, `manual`, or `inferred` from a fall in context.
    pub trigger: Option<Name>,
    pub before_tokens: Option<Tokens>,
    /// The context of the next turn or, until there is one, an estimate.
    pub after_tokens: Option<Tokens>,
}

/// From one compaction to the next. Turns and cost include the subagents that ran meanwhile.
#[derive(Debug, Serialize, JsonSchema)]
pub struct EpochReport {
    pub turns: u64,
    pub peak_tokens: Option<Tokens>,
    pub cost_usd: Option<Usd>,
    pub drift_ratio: Option<f64>,
}

impl SessionInfo {
    pub fn of(reader: &Reader, session: &Session) -> Self {
        Self::with_bill(reader, session, &cost::whole_bill(session, &session.side_turns()))
    }

    fn with_bill(reader: &Reader, session: &Session, bill: &Bill) -> Self {
        let model = cost::by_model(session, bill).into_iter().next().map(|row| row.model);
        let facts = &session.facts;
        let stem = || reader.path().file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self {
            id: facts.id.as_deref().map_or_else(stem, str::to_owned),
            format: reader.format_name(),
            path: reader.path().display().to_string(),
            cwd: facts.first_cwd.as_deref().map(str::to_owned),
            title: facts.title.as_deref().or(facts.first_prompt.as_deref()).map(str::to_owned),
            model,
            started_at: facts.started,
            ended_at: facts.ended,
            terminal_state: facts.terminal_state,
        }
    }
}

impl Stats {
    pub fn of(reader: &Reader, circumstances: &Circumstances) -> Result<Self, Error> {
        Ok(Self::of_profile(reader, reader.profile()?, circumstances))
    }

    pub fn budget_for(&self, week: Week, profile: &Profile) -> Budget {
        week.budget(Some((self.session.id.clone(), self.outlook(profile))))
    }

    fn outlook(&self, profile: &Profile) -> Outlook {
        let (session, noise) = (&profile.session, self.signal.noise_tokens.unwrap_or_default());
        let restart = self.advice.options.last().map(|restart| restart.saving_usd.max(Usd::ZERO));
        Outlook {
            turns_left: self.forecast.turns_left,
            noise,
            noise_ratio: noise.share_of(self.context.tokens.unwrap_or_default()),
            carry_rate: session
                .last_turn()
                .and_then(|turn| turn.rates(&session.models))
                .map(|rates| profile.cache.carry_rate(&rates)),
            per_turn: self.cost.per_turn_usd,
            tangents: self.drift.tangents.iter().filter_map(|tangent| tangent.cost_usd).sum(),
            restart: self.method.policy().prices_restart.then_some(restart),
        }
    }

    pub fn of_profile(reader: &Reader, profile: &Profile, circumstances: &Circumstances) -> Self {
        let (session, rules) = (&profile.session, &reader.options.rules);
        let policy = rules.method.policy();
        let side_turns = session.side_turns();
        let bill = cost::whole_bill(session, &side_turns);
        let cost = cost::report(
            session,
            &side_turns,
            &bill,
            reader.unreadable(),
            circumstances.cost_alert,
        );

        let items = session.context_now(rules);
        let context =
            context_report(profile, &items, window::limits(session, &circumstances.limits, policy));
        let growth = |tokens| profile.steps.growth(session, tokens, policy.growth);
        let forecast = context
            .tokens
            .map(|tokens| forecast::forecast(tokens, context.compact_at, growth(tokens)));
        let forecast = forecast.unwrap_or_default();
        let signal = noise::signal(session, &items, &profile.departed, &profile.drift, rules);
        let drift = profile.drift.report(&session.context, cost.total_usd.is_some());
        let orphans: Tokens =
            items.items.iter().filter(|item| item.missing.is_some()).map(|item| item.tokens).sum();
        let entropy = context.tokens.map(|tokens| {
            entropy::entropy(entropy::Parts {
                noise: signal.percent.map(|percent| 1.0 - percent / 100.0),
                pressure: context.compact_at.map(|trigger| tokens.share_of(trigger)),
                drift: drift.ratio,
                orphans: Some(orphans.share_of(tokens)),
                compactions: Some(session.compactions.len() as f64 / 10.0),
            })
        });
        let cadence = signal
            .noise_tokens
            .map(|noise| cadence::cadence(noise, items.tokens, &forecast, session.epoch().turns));
        let mut cache = profile.cache.report(session, &bill.total().usage);
        cache.expires_at =
            cache.expires_at.map(|logged| circumstances.cache_expires_at.unwrap_or(logged));
        let loops = profile.loops.report(session);
        let advice = Advice::of(&Situation {
            session,
            context: &items,
            cache: &profile.cache,
            drift: &profile.drift,
            // A compaction has given up what was cached.
            is_cold: cache.is_cold(circumstances.now) || session.is_provisional(),
            horizon: circumstances.horizon.unwrap_or(DEFAULT_HORIZON),
            turns_left: forecast.turns_left,
            grade: signal.grade,
            loops: &loops,
        });
        Self {
            schema_version: SchemaVersion::default(),
            method: rules.method,
            session: SessionInfo::with_bill(reader, session, &bill),
            usage: (&bill.total()).into(),
            compactions: compactions(session, context.tokens),
            epochs: epochs(profile, &side_turns, cost.total_usd.is_some()),
            cost,
            context,
            forecast,
            signal,
            entropy: entropy.unwrap_or_default(),
            drift,
            cadence: cadence.unwrap_or_default(),
            cache,
            loops,
            advice,
            budget: None,
            input: Input::of(reader),
        }
    }
}

fn context_report(profile: &Profile, items: &Context, limits: window::Limits) -> ContextReport {
    let session = &profile.session;
    let tokens = (session.turns() > 0).then_some(items.tokens);
    let (window, window_source) = limits.window.unzip();
    let (compact_at, compact_at_source) = limits.trigger.unzip();
    let fall = |fall: &crate::session::Fall| FallReport {
        line: fall.line,
        before_tokens: fall.before,
        after_tokens: fall.after,
    };
    ContextReport {
        tokens,
        provisional: session.is_provisional(),
        first_tokens: profile.growth.first,
        peak_tokens: tokens.map(|_| session.peak()),
        window,
        window_source,
        percent: tokens
            .zip(window)
            .map(|(tokens, window)| rounded(100.0 * tokens.share_of(window))),
        compact_at,
        compact_at_source,
        composition: composition::composition(session, items),
        growth: profile.growth.points.clone(),
        falls: session.falls.iter().map(fall).collect(),
    }
}

fn compactions(session: &Session, context: Option<Tokens>) -> Vec<CompactionReport> {
    let report = |compaction: &crate::session::Compaction| CompactionReport {
        line: compaction.line,
        trigger: compaction.trigger.clone(),
        before_tokens: compaction.before,
        after_tokens: compaction.after.or(context),
    };
    session.compactions.iter().map(report).collect()
}

fn epochs(profile: &Profile, side_turns: &[&SideTurn], is_priced: bool) -> Vec<EpochReport> {
    let epochs = &profile.session.epochs;
    let mut totals: Vec<_> = epochs.iter().map(|epoch| (epoch.turns, epoch.cost)).collect();
    let others = side_turns
        .iter()
        .map(|side| (1, &side.turn))
        .chain(profile.session.unattributed().map(|call| (0, call)));
    for (turns, turn) in others {
        let index = epochs[1..].partition_point(|epoch| epoch.started < turn.time);
        totals[index] = (totals[index].0 + turns, totals[index].1 + turn.dollars());
    }
    let report = |(index, (turns, cost)): (usize, (u64, Usd))| EpochReport {
        turns,
        peak_tokens: (epochs[index].turns > 0).then_some(epochs[index].peak),
        cost_usd: is_priced.then_some(cost),
        drift_ratio: profile.drift.ratio_in_epoch(index),
    };
    totals.into_iter().enumerate().map(report).collect()
}
