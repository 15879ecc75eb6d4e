//! Puts the metrics of one session together as its health report.

use super::advice::report::advice;
use super::cadence::cadence;
use super::entropy::entropy;
use super::forecast::forecast;
use super::limits::{Limits, limits};
use super::log_info::LogInfo;
use super::profile::Profile;
use super::settings::ReportSettings;
use super::signal::signal;
use super::{cache, composition, cost, epochs};
use crate::input::store::location::id_in_name;
use crate::metric::advice::options::DEFAULT_HORIZON;
use crate::metric::advice::situation::Situation;
use crate::model::time::seconds_between;
use crate::model::units::{Tokens, rounded};
use crate::report::context::{ContextReport, FallReport};
use crate::report::cost::ModelCost;
use crate::report::health::Cadence;
use crate::report::schema_version::SchemaVersion;
use crate::report::stats::{SessionInfo, Stats};
use crate::session::context::Context;
use crate::session::epoch::Fall;
use crate::session::state::Session;

pub fn stats(profile: &Profile, log: &LogInfo<'_>, settings: &ReportSettings) -> Stats {
    let session = &profile.session;
    let method = log.fold.method.rules();
    let subagent_turns = session.subagent_turns();
    let bill = cost::whole_bill(session, &subagent_turns);
    let mut cost =
        cost::cost_report(session, &subagent_turns, &bill, log.unreadable, settings.cost_alert);
    let is_priced = cost.total_usd.is_some();
    cost.avoidable_usd = cost.total_usd.map(|total| profile.avoidable.dollars().min(total));

    let context_now = session.context_now(log.fold);
    let mut limits = limits(session, log, settings);
    let mut input = log.input.clone();
    input.warnings.append(&mut limits.warnings);
    let context = context_report(profile, &context_now, &limits);
    let signal = signal(session, &context_now, &profile.departed, &profile.drift, method);
    let drift = profile.drift.report(&session.context, is_priced);
    let (forecast, entropy) = match context.tokens {
        Some(tokens) => {
            let growth = profile.growth_rate.per_turn(session, tokens, method.growth);
            let entropy = entropy(session, &context_now, context.compact_at, &signal, &drift);
            (forecast(tokens, context.compact_at, growth), entropy)
        }
        None => Default::default(),
    };
    let cadence = match signal.noise_tokens {
        Some(noise) => cadence(noise, context_now.tokens, &forecast, session.epoch().turns),
        None => Cadence::default(),
    };

    let mut cache = profile.cache.report(session, &bill.total().usage);
    if cache.expires_at.is_some() && settings.cache_expires_at.is_some() {
        cache.expires_at = settings.cache_expires_at;
    }
    let loops = profile.loops.report(session);
    let advice = advice(&Situation {
        profile,
        context: &context_now,
        // A compaction has given up what was cached.
        is_cold: cache::is_cold(&cache, settings.now) || session.is_provisional(),
        horizon: settings.horizon.unwrap_or(DEFAULT_HORIZON),
        turns_left: forecast.turns_left,
        idle_seconds: seconds_between(session.facts.ended, settings.now),
        loops: &loops,
    });
    Stats {
        schema_version: SchemaVersion::default(),
        method: log.fold.method,
        session: describe(session, log, &cost.by_model),
        usage: (&bill.total()).into(),
        compactions: epochs::compactions(session, context.tokens),
        epochs: epochs::epochs(session, &profile.drift, &subagent_turns, is_priced),
        cost,
        context,
        forecast,
        signal,
        entropy,
        drift,
        cadence,
        cache,
        loops,
        advice,
        budget: None,
        warnings: input.warnings.clone(),
        input,
    }
}

/// The `session` part of the report alone.
pub fn session_info(session: &Session, log: &LogInfo<'_>) -> SessionInfo {
    let bill = cost::whole_bill(session, &session.subagent_turns());
    describe(session, log, &cost::by_model(session, &bill))
}

/// A session whose log gives no id goes by its file's name.
fn describe(session: &Session, log: &LogInfo<'_>, by_model: &[ModelCost]) -> SessionInfo {
    let facts = &session.facts;
    let id = match &facts.id {
        Some(id) => id.to_string(),
        None => id_in_name(log.path).unwrap_or_default().to_owned(),
    };
    SessionInfo {
        id,
        format: log.format,
        path: log.path.display().to_string(),
        cwd: facts.first_cwd.as_deref().map(str::to_owned),
        title: facts.title.as_deref().or(facts.first_prompt.as_deref()).map(str::to_owned),
        model: by_model.first().map(|costliest| costliest.model.clone()),
        started_at: facts.started,
        ended_at: facts.ended,
        terminal_state: facts.terminal_state,
    }
}

fn context_report(profile: &Profile, context_now: &Context, limits: &Limits) -> ContextReport {
    let session = &profile.session;
    let has_turns = session.turns() > 0;
    let Limits { window, trigger, usable, .. } = *limits;
    let tokens = has_turns.then_some(context_now.tokens);
    let percent_of = |limit: Option<Tokens>| Some(rounded(100.0 * tokens?.share_of(limit?)));
    let compact_at = trigger.map(|limit| limit.tokens);
    let fall_report = |fall: &Fall| FallReport {
        line: fall.line,
        before_tokens: fall.before,
        after_tokens: fall.after,
    };
    ContextReport {
        tokens,
        provisional: session.is_provisional(),
        first_tokens: profile.context_curve.first,
        peak_tokens: has_turns.then(|| session.peak()),
        window: window.map(|limit| limit.tokens),
        window_source: window.map(|limit| limit.source),
        percent: percent_of(window.map(|limit| limit.tokens)),
        usable_window: usable,
        usable_percent: percent_of(usable),
        until_compact_percent: percent_of(compact_at).map(|used| rounded((100.0 - used).max(0.0))),
        compact_at,
        compact_at_source: trigger.map(|limit| limit.source),
        composition: composition::composition(session, context_now),
        growth: profile.context_curve.points.clone(),
        falls: session.falls.iter().map(fall_report).collect(),
    }
}
