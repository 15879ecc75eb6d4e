//! The context window, and where in it the host will compact.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::event::TriggerRule;
use crate::model::units::Tokens;
use crate::session::Session;
use crate::session::method::Policy;

const STANDARD: Tokens = Tokens(200_000);
const EXTENDED: Tokens = Tokens(1_000_000);
/// A standard window would have been compacted before this.
const PAST_STANDARD_TRIGGER: Tokens = Tokens(180_000);
const CLAUDE_CODE_RESERVE: Tokens = Tokens(33_000);
/// Hosts also compact a session that is resumed after a long time, whatever its size.
const LONG_IDLE_SECONDS: f64 = 3600.0;

/// What the user and the host have said, beyond the log.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub window: Option<Tokens>,
    pub compact_at: Option<Tokens>,
    pub host_window: Option<Tokens>,
    /// Claude Code's `CLAUDE_CODE_AUTO_COMPACT_WINDOW`.
    pub compact_window: Option<Tokens>,
    /// Claude Code's `CLAUDE_AUTOCOMPACT_PCT_OVERRIDE`.
    pub compact_percent: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LimitSource {
    /// A flag, variable or the config file.
    Setting,
    Host,
    Log,
    /// The price table.
    Model,
    /// The session outgrew the model's standard window.
    Inferred,
    /// An automatic compaction in this session.
    Observed,
    /// The host's usual behaviour.
    Default,
    Classic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    pub window: Option<(Tokens, LimitSource)>,
    pub trigger: Option<(Tokens, LimitSource)>,
}

pub fn limits(session: &Session, overrides: &Overrides, policy: Policy) -> Limits {
    let from = |tokens: Option<Tokens>, source| tokens.map(|tokens| (tokens, source));
    let (fixed_window, fixed_trigger) = policy.fixed_limits.unzip();
    let window = from(overrides.window, LimitSource::Setting)
        .or(from(fixed_window, LimitSource::Classic))
        .or(from(overrides.host_window, LimitSource::Host))
        .or(from(session.facts.window, LimitSource::Log))
        .or_else(|| window_by_model(session));
    let trigger = from(overrides.compact_at, LimitSource::Setting)
        .or(from(fixed_trigger, LimitSource::Classic))
        .or_else(|| {
            let (window, _) = window?;
            let usual = usual_trigger(session, overrides, window);
            from(observed_trigger(session, window), LimitSource::Observed)
                .or(Some((usual, LimitSource::Default)))
        });
    Limits { window, trigger }
}

fn automatic_compactions(
    session: &Session,
) -> impl DoubleEndedIterator<Item = &crate::session::Compaction> {
    session.compactions.iter().filter(|compaction| compaction.trigger.as_deref() == Some("auto"))
}

fn window_by_model(session: &Session) -> Option<(Tokens, LimitSource)> {
    let turn = session.last_turn()?;
    let model = &session.models[turn.own.model];
    let is_claude = model.is_claude || session.dialect.trigger == TriggerRule::ClaudeCode;
    let listed = match model.price.and_then(|price| price.window) {
        _ if model.name.ends_with("[1m]") => (EXTENDED, LimitSource::Log),
        Some(window) => (window, LimitSource::Model),
        None if is_claude => (STANDARD, LimitSource::Default),
        None => return None,
    };
    let never_compacted = session.dialect.trigger == TriggerRule::ClaudeCode
        && turn.context > PAST_STANDARD_TRIGGER
        && automatic_compactions(session).next().is_none();
    // No Haiku has the extended window, so only its own size can speak for one.
    let has_outgrown = if model.name.contains("haiku") {
        turn.context > STANDARD
    } else {
        session.peak() > STANDARD || never_compacted
    };
    if is_claude && listed.0 == STANDARD && has_outgrown {
        return Some((EXTENDED, LimitSource::Inferred));
    }
    Some(listed)
}

/// The last automatic compaction, unless the session has since run well past that size.
fn observed_trigger(session: &Session, window: Tokens) -> Option<Tokens> {
    let compaction = automatic_compactions(session)
        .rfind(|compaction| compaction.idle_seconds < LONG_IDLE_SECONDS)?;
    compaction
        .before
        .filter(|before| *before <= window && session.epoch().peak <= before.times(1.1))
}

fn usual_trigger(session: &Session, overrides: &Overrides, window: Tokens) -> Tokens {
    let below = |window: Tokens, reserve: Tokens| (window - reserve).max(window.times(0.5));
    match session.dialect.trigger {
        TriggerRule::ClaudeCode => {
            let price = session.last_turn().and_then(|turn| session.models[turn.own.model].price);
            let listed = price
                .and_then(|price| price.compact_window)
                .filter(|listed| session.peak() <= *listed);
            let used = overrides.compact_window.or(listed).map_or(window, |used| used.min(window));
            let by_percent =
                overrides.compact_percent.map_or(used, |percent| used.times(percent / 100.0));
            below(used, CLAUDE_CODE_RESERVE).min(by_percent)
        }
        TriggerRule::Fraction(fraction) => window.times(fraction),
        TriggerRule::None => window,
    }
}
