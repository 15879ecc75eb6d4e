//! The limits that a session will meet: its window, the size at which its host compacts, and the
//! size at which the host's own gauge is full.

use super::log_info::LogInfo;
use super::settings::ReportSettings;
use super::window::{Limit, window};
use crate::format::HostQuery;
use crate::model::host::{ChosenPoint, CompactionPoint, HostRules, round_limit};
use crate::model::removal::CompactionTrigger;
use crate::model::time::{SECONDS_PER_HOUR, Time, seconds_between};
use crate::model::units::Tokens;
use crate::report::context::LimitSource;
use crate::session::state::Session;

/// Hosts also compact a session that is resumed after this long, whatever its size.
const LONG_IDLE_SECONDS: f64 = SECONDS_PER_HOUR;
/// A session that has run this far past a point of compaction does not compact there.
pub const WELL_PAST: f64 = 1.1;
/// A size of at least this share of another is taken for the same limit.
pub const NEARLY: f64 = 0.9;

pub struct Limits {
    pub window: Option<Limit>,
    pub trigger: Option<Limit>,
    /// The part of the window that the host uses. Screens give the context as a share of this.
    pub usable: Option<Tokens>,
    /// The host's settings files that could not be used.
    pub warnings: Vec<String>,
}

/// A session's window, and where its host compacts if the user has set nothing.
#[derive(Clone, Copy)]
pub struct DefaultLimits {
    pub window: Tokens,
    pub trigger: Tokens,
}

/// A point of compaction, and the usable window that goes with it.
#[derive(Clone, Copy)]
struct Scale {
    trigger: Tokens,
    usable: Tokens,
}

/// The last automatic compaction.
struct Observed {
    size: Tokens,
    time: Option<Time>,
}

pub fn limits(session: &Session, log: &LogInfo<'_>, settings: &ReportSettings) -> Limits {
    let host = host_rules(session, log, settings);
    let window = window(session, log, &host, settings);
    let mut limits = Limits { window, trigger: None, usable: None, warnings: Vec::new() };
    let window = window.map(|window| window.tokens);
    if let Some(tokens) = settings.compact_at {
        limits.trigger = Some(Limit { tokens, source: LimitSource::Setting });
        limits.usable = Some(scale_around(tokens, &host, window).usable);
    } else if let Some(tokens) = log.fold.method.rules().fixed_trigger {
        limits.trigger = Some(Limit { tokens, source: LimitSource::Classic });
        limits.usable = window;
    } else if let Some(window) = window {
        let (scale, source) = scale_of_host(session, &host, window, settings);
        limits.trigger = Some(Limit { tokens: scale.trigger, source });
        limits.usable = Some(scale.usable);
    }
    limits.warnings = host.warnings;
    limits
}

pub fn host_rules(session: &Session, log: &LogInfo<'_>, settings: &ReportSettings) -> HostRules {
    match &session.facts.host_rules {
        Some(exported) => exported.clone(),
        None => (log.host_rules)(&host_query(session, log, settings)),
    }
}

pub fn host_query<'a>(
    session: &'a Session,
    log: &LogInfo<'a>,
    settings: &ReportSettings,
) -> HostQuery<'a> {
    let facts = &session.facts;
    HostQuery {
        env: log.env,
        log: log.path,
        project: facts.first_cwd.as_deref(),
        model: session.last_model().map_or(&facts.model, |model| &model.name),
        provider: &facts.provider,
        client_version: &facts.client_version,
        has_logged_window: facts.window.is_some(),
        last_record: facts.ended,
        now: settings.now,
        is_running: settings.is_run_by_host,
        ignores_file_dates: false,
    }
}

/// `None` if the window is not known.
pub fn default_limits(
    session: &Session,
    log: &LogInfo<'_>,
    settings: &ReportSettings,
) -> Option<DefaultLimits> {
    let host = host_rules(session, log, settings);
    let window = window(session, log, &host, settings)?.tokens;
    let trigger = compaction_points(&host, window, listed_used_window(session)).default;
    Some(DefaultLimits { window, trigger })
}

fn listed_used_window(session: &Session) -> Option<Tokens> {
    session.last_model()?.price?.compact_window
}

/// Where a host's rules have it compact, whatever any session shows.
pub struct CompactionPoints {
    pub default: Tokens,
    pub chosen: Option<Tokens>,
}

/// `listed` is the model table's limit on the part of the window that the host uses.
pub fn compaction_points(
    host: &HostRules,
    window: Tokens,
    listed: Option<Tokens>,
) -> CompactionPoints {
    let mut default = host.compacts_at;
    if let CompactionPoint::BelowWindow { used_window, .. } = &mut default {
        *used_window = listed.or(*used_window);
    }
    CompactionPoints {
        default: scale_at(default, host, window).trigger,
        chosen: host.chosen.map(|chosen| scale_at(chosen.point, host, window).trigger),
    }
}

/// The first that holds of: the host's settings, where this session compacted before, and the
/// host's default.
fn scale_of_host(
    session: &Session,
    host: &HostRules,
    window: Tokens,
    settings: &ReportSettings,
) -> (Scale, LimitSource) {
    let observed = observed_trigger(session, window);
    if let Some(chosen) = host.chosen {
        let scale = scale_at(chosen.point, host, window);
        let is_outgrown = is_outgrown(scale, session) && !is_new(chosen, session, settings);
        if !is_outgrown && observed.as_ref().is_none_or(|seen| seen.allows(chosen, scale)) {
            return (scale, LimitSource::Host);
        }
    }
    let default = default_scale(session, host, window, settings);
    let Some(Observed { size, .. }) = observed else { return (default, LimitSource::Default) };
    let mut scale = scale_around(size, host, Some(window));
    if scale.usable < window {
        scale.usable = round_limit(scale.usable.0 as f64).max(size);
    }
    if is_near(size, default) {
        scale.usable = default.usable.max(size);
    }
    (scale, LimitSource::Observed)
}

impl Observed {
    /// Whether this compaction agrees with a setting, or came before it.
    fn allows(&self, chosen: ChosenPoint, scale: Scale) -> bool {
        is_near(self.size, scale) || (chosen.since.is_some() && chosen.since > self.time)
    }
}

/// A host compacts at the first request past its trigger, so somewhat past it.
fn is_near(size: Tokens, scale: Scale) -> bool {
    size >= scale.trigger.times(NEARLY) && size <= furthest(scale)
}

fn furthest(scale: Scale) -> Tokens {
    scale.usable.max(scale.trigger.times(WELL_PAST))
}

fn is_outgrown(scale: Scale, session: &Session) -> bool {
    session.epoch().peak > furthest(scale)
}

/// Whether the user has changed the settings in this session, since its last turn.
fn is_new(chosen: ChosenPoint, session: &Session, settings: &ReportSettings) -> bool {
    let last_turn = session.last_turn().and_then(|turn| turn.time);
    let Some(later_by) = seconds_between(last_turn, chosen.since) else {
        // A variable says what the user means, whichever session is read.
        return chosen.since.is_none();
    };
    later_by > 0.0 && (settings.is_run_by_host || later_by < LONG_IDLE_SECONDS)
}

/// The host's default. A limit on the used window comes from the running host, the model table or
/// the host's rules, and holds unless the session has been larger.
fn default_scale(
    session: &Session,
    host: &HostRules,
    window: Tokens,
    settings: &ReportSettings,
) -> Scale {
    let mut point = host.compacts_at;
    if let CompactionPoint::BelowWindow { used_window, .. } = &mut point {
        let usual =
            listed_used_window(session).or(*used_window).filter(|limit| session.peak() <= *limit);
        *used_window =
            settings.host_gauge.map_or(usual, |gauge| gauge.usable_window(usual, window));
    }
    scale_at(point, host, window)
}

/// The last automatic compaction, unless the session has since run well past it.
fn observed_trigger(session: &Session, window: Tokens) -> Option<Observed> {
    let index = session.compactions.iter().rposition(|compaction| {
        compaction.trigger == Some(CompactionTrigger::Auto)
            && compaction.idle_seconds < LONG_IDLE_SECONDS
    })?;
    let size = session.compactions[index].before?;
    if size > window || session.epoch().peak > size.times(WELL_PAST) {
        return None;
    }
    Some(Observed { size, time: session.epochs[index + 1].started })
}

/// For a host that keeps a reserve, the trigger is `used − reserve` or the user's share, where `used`
/// is the part of the window that the host uses. The host's usual reserve takes at most half.
fn scale_at(point: CompactionPoint, host: &HostRules, window: Tokens) -> Scale {
    match point {
        CompactionPoint::BelowWindow { reserve, used_window, share } => {
            let used = used_window.map_or(window, |limit| limit.min(window));
            let mut trigger = used - reserve;
            if reserve <= host.headroom || trigger.is_zero() {
                trigger = trigger.max(used.times(0.5));
            }
            if let Some(share) = share {
                trigger = trigger.min((used - share.less).times(share.fraction));
            }
            scale_around(trigger, host, Some(used))
        }
        CompactionPoint::FractionOfWindow { fraction, limit } => {
            let share = window.times(fraction);
            scale_around(limit.map_or(share, |limit| limit.min(share)), host, Some(window))
        }
        CompactionPoint::Never => Scale { trigger: window, usable: window },
    }
}

/// The usable window is `trigger + headroom`, or the whole window if that is nearly the same.
fn scale_around(trigger: Tokens, host: &HostRules, window: Option<Tokens>) -> Scale {
    let usable = trigger + host.headroom;
    let whole = window.filter(|window| usable >= window.times(NEARLY));
    Scale { trigger, usable: whole.unwrap_or(usable) }
}
