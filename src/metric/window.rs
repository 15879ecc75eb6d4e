//! The context window, and where in it the host will compact.

use super::log_info::LogInfo;
use super::settings::ReportSettings;
use crate::model::host::{CompactionPoint, HostRules};
use crate::model::removal::CompactionTrigger;
use crate::model::time::SECONDS_PER_HOUR;
use crate::model::units::Tokens;
use crate::pricing::traits::{CLAUDE_EXTENDED_WINDOW, CLAUDE_STANDARD_WINDOW};
use crate::report::context::LimitSource;
use crate::session::epoch::Compaction;
use crate::session::state::Session;

/// Hosts also compact a session that is resumed after this long, whatever its size.
const LONG_IDLE_SECONDS: f64 = SECONDS_PER_HOUR;
/// A session that has run this far past an earlier compaction's size no longer compacts there.
const WELL_PAST: f64 = 1.1;

/// A size, and how it is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub tokens: Tokens,
    pub source: LimitSource,
}

impl Limit {
    fn of(tokens: Option<Tokens>, source: LimitSource) -> Option<Self> {
        Some(Self { tokens: tokens?, source })
    }
}

/// The first that is known of: the user's setting, the method's, the running host's, the log's,
/// and the model's.
pub fn window(session: &Session, log: &LogInfo<'_>, settings: &ReportSettings) -> Option<Limit> {
    Limit::of(settings.window, LimitSource::Setting)
        .or(Limit::of(log.fold.method.rules().fixed_window, LimitSource::Classic))
        .or(Limit::of(settings.host_window, LimitSource::Host))
        .or(Limit::of(session.facts.window, LimitSource::Log))
        .or_else(|| window_of_model(session, &log.host))
}

/// The first that is known of: the user's setting, the method's, where this session compacted
/// before, and the host's rule.
pub fn trigger(
    session: &Session,
    log: &LogInfo<'_>,
    settings: &ReportSettings,
    window: Option<Limit>,
) -> Option<Limit> {
    let given = Limit::of(settings.compact_at, LimitSource::Setting)
        .or(Limit::of(log.fold.method.rules().fixed_trigger, LimitSource::Classic));
    if given.is_some() {
        return given;
    }
    let window = window?.tokens;
    if let Some(tokens) = observed_trigger(session, window) {
        return Some(Limit { tokens, source: LimitSource::Observed });
    }
    Some(Limit { tokens: host_trigger(session, &log.host, window), source: LimitSource::Default })
}

fn window_of_model(session: &Session, host: &HostRules) -> Option<Limit> {
    let model = session.last_model()?;
    if model.name.ends_with("[1m]") {
        return Limit::of(Some(CLAUDE_EXTENDED_WINDOW), LimitSource::Log);
    }
    let assumed = host.assumes_claude_windows.then_some(CLAUDE_STANDARD_WINDOW);
    let standard = model.traits.standard_window.or(assumed);
    let listed = Limit::of(model.price.and_then(|price| price.window), LimitSource::Model)
        .or(Limit::of(standard, LimitSource::Default))?;
    if standard == Some(listed.tokens) && has_outgrown(listed.tokens, session, host) {
        return Limit::of(Some(CLAUDE_EXTENDED_WINDOW), LimitSource::Inferred);
    }
    Some(listed)
}

/// Whether the session has been larger than the standard window, or is now at a size at which the
/// host would have compacted it under that window.
fn has_outgrown(standard: Tokens, session: &Session, host: &HostRules) -> bool {
    let Some(turn) = session.last_turn() else { return false };
    if session.model_of(turn).traits.lacks_extended_window {
        return turn.context > standard;
    }
    let is_past_trigger = host.standard_window_compacted_by.is_some_and(|size| turn.context > size);
    let has_compacted = session.compactions.iter().any(is_automatic);
    session.peak() > standard || is_past_trigger && !has_compacted
}

fn is_automatic(compaction: &Compaction) -> bool {
    compaction.trigger == Some(CompactionTrigger::Auto)
}

/// The size of the last automatic compaction, unless the session has since run well past it.
fn observed_trigger(session: &Session, window: Tokens) -> Option<Tokens> {
    let was_for_size = |compaction: &&Compaction| {
        is_automatic(compaction) && compaction.idle_seconds < LONG_IDLE_SECONDS
    };
    let size = session.compactions.iter().rfind(was_for_size)?.before?;
    if size > window || session.epoch().peak > size.times(WELL_PAST) {
        return None;
    }
    Some(size)
}

/// For a host that keeps a reserve: `min(max(used − reserve, used / 2), used × percent)`, where
/// `used` is the part of the window that the host uses.
fn host_trigger(session: &Session, host: &HostRules, window: Tokens) -> Tokens {
    match host.compacts_at {
        CompactionPoint::BelowWindow { reserve, used_window, percent } => {
            let limit = used_window.or_else(|| listed_compact_window(session));
            let used = limit.map_or(window, |limit| limit.min(window));
            let below_reserve = (used - reserve).max(used.times(0.5));
            match percent {
                Some(percent) => below_reserve.min(used.times(percent / 100.0)),
                None => below_reserve,
            }
        }
        CompactionPoint::FractionOfWindow(fraction) => window.times(fraction),
        CompactionPoint::Never => window,
    }
}

/// The model table's limit on the used window, unless the session has shown that it does not hold.
fn listed_compact_window(session: &Session) -> Option<Tokens> {
    let listed = session.last_model()?.price?.compact_window?;
    (session.peak() <= listed).then_some(listed)
}
