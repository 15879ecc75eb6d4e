//! What each session's host does now. Savings are measured against this, and not against what the
//! session really cost, so that a change that has been made is not recommended again.

use super::digest::SessionDigest;
use super::plan::{Plan, Savings};
use crate::across::recordings::RecordedSession;
use crate::format::{self, HostControls, HostQuery};
use crate::metric::limits::{NEARLY, WELL_PAST, compaction_points};
use crate::metric::recorded_turn::{Terms, Tier};
use crate::metric::settings::ReportSettings;
use crate::metric::simulation::policy::ContextPolicy;
use crate::metric::simulation::recording::Recording;
use crate::model::collections::{Map, Name};
use crate::model::controls::OutputCap;
use crate::model::units::Tokens;
use crate::sys::env::Env;

pub struct AuditedSession {
    pub recorded: RecordedSession<SessionDigest>,
    /// `None` for a log that no host with settings wrote.
    pub controls: Option<Box<dyn HostControls>>,
    /// What the host does now. Its `compact_at` is `None` if that is not known.
    pub baseline: ContextPolicy,
    /// Where the host would compact if the user had not said.
    pub default_point: Option<Tokens>,
    /// What the baseline saves against the session as it ran.
    pub baseline_savings: Savings,
}

impl AuditedSession {
    pub fn host(&self) -> &'static str {
        self.recorded.info.format
    }

    pub fn recording(&self) -> &Recording {
        &self.recorded.recording
    }

    pub fn digest(&self) -> &SessionDigest {
        &self.recorded.summary
    }

    pub fn baseline_plan(&self) -> Plan {
        Plan { policy: self.baseline, trims: Map::default() }
    }
}

/// What the sessions of one host show of it as it is now.
#[derive(Default)]
struct HostNow {
    version: String,
    /// By model, where it last compacted for size, if that was well before its default and no later
    /// session went further. The setting behind that is one that cannot be read from here.
    unexplained_points: Map<Name, Tokens>,
}

/// `recorded` is oldest first. Leaves the baselines' savings out, and adds what was wrong with the
/// hosts' settings to `warnings`.
pub fn with_baselines(
    recorded: Vec<RecordedSession<SessionDigest>>,
    env: &Env,
    settings: &ReportSettings,
    warnings: &mut Vec<String>,
) -> Vec<AuditedSession> {
    let mut hosts = Map::<&'static str, HostNow>::default();
    for session in &recorded {
        let host = hosts.entry(session.info.format).or_default();
        if format::is_later_version(&session.summary.client_version, &host.version) {
            host.version = session.summary.client_version.to_string();
        }
    }
    let mut sessions = Vec::with_capacity(recorded.len());
    for session in recorded {
        let host = hosts.entry(session.info.format).or_default();
        sessions.push(with_baseline(session, host, env, settings, warnings));
    }
    for session in &mut sessions {
        let unexplained = hosts[session.host()].unexplained_points.get(&session.digest().model);
        if unexplained.is_some() && session.baseline.compact_at == session.default_point {
            session.baseline.compact_at = session.default_point.min(unexplained.copied());
        }
    }
    sessions
}

fn with_baseline(
    recorded: RecordedSession<SessionDigest>,
    host: &mut HostNow,
    env: &Env,
    settings: &ReportSettings,
    warnings: &mut Vec<String>,
) -> AuditedSession {
    let digest = &recorded.summary;
    let format_name = recorded.info.format;
    let query = digest.query_now(env, &host.version);
    let controls = format::controls(format_name, &query);
    let mut baseline = ContextPolicy::default();
    let mut default_point = None;
    if let (Some(controls), Some(format)) = (&controls, format::named(format_name)) {
        let is_standard = controls.asks_for_premium() == Some(false);
        baseline.terms = Terms {
            lifetime: controls.cache_lifetime(),
            tier: is_standard.then_some(Tier::Standard),
        };
        baseline.output_cap = chosen_cap(controls.as_ref(), format_name, &query);
        let rules = (format.host_rules)(&query);
        if let Some(window) = digest.window {
            let points = compaction_points(&rules, window, digest.used_window);
            default_point = Some(points.default);
            baseline.compact_at = settings.compact_at.or(points.chosen).or(default_point);
        }
        for warning in rules.warnings {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    if let Some(by_rules) = baseline.compact_at {
        let observed = earlier_point(&recorded.recording, by_rules);
        let peak = recorded.recording.peak();
        let known = host.unexplained_points.remove(&digest.model);
        if let Some(point) = observed.or(known).filter(|point| peak <= point.times(WELL_PAST)) {
            host.unexplained_points.insert(digest.model.clone(), point);
        }
        baseline.compact_at = Some(observed.unwrap_or(by_rules));
        baseline.undoes_compactions = true;
    }
    AuditedSession {
        recorded,
        controls,
        baseline,
        default_point,
        baseline_savings: Savings::default(),
    }
}

/// Where a session really compacted, if that was always well before `by_rules`.
fn earlier_point(recording: &Recording, by_rules: Tokens) -> Option<Tokens> {
    let for_size = recording.compactions.iter().filter(|compaction| compaction.is_for_size);
    let latest = for_size.map(|compaction| compaction.before).max()?;
    let is_earlier = latest < by_rules.times(NEARLY) && recording.peak() <= latest.times(WELL_PAST);
    is_earlier.then_some(latest)
}

/// The cap that the user has set. The logs already show the default one.
fn chosen_cap(
    controls: &dyn HostControls,
    format_name: &str,
    query: &HostQuery<'_>,
) -> Option<OutputCap> {
    let default = format::default_output_cap(format_name, query);
    controls.output_cap().filter(|cap| Some(*cap) != default)
}
