//! Tries every proposal, keeps those that save enough, and replays them together.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::baseline::{AuditedSession, with_baselines};
use super::change::Change;
use super::combined::combined;
use super::digest::SessionDigest;
use super::plan::Savings;
use super::proposals::{compaction, habits, settings, startup};
use super::trial::in_parallel;
use crate::across::recordings::Recordings;
use crate::metric::settings::ReportSettings;
use crate::model::collections::{Name, Set};
use crate::model::order::Order;
use crate::model::units::Usd;
use crate::report::audit::{Audit, AuditVerdict, SubjectKind, SweepPoint};
use crate::report::schema_version::SchemaVersion;
use crate::sys::env::Env;

/// With fewer priced turns than this, nothing is recommended.
pub const LEAST_TURNS: usize = 20;
/// To call a history healthy takes this many priced turns, or this many sessions.
const TELLING_TURNS: usize = 100;
const TELLING_SESSIONS: usize = 3;
/// A change is worth making if it saves this many dollars, this share of what was spent on its host,
/// and this share of all that was spent.
const LEAST_DOLLARS: f64 = 0.25;
const LEAST_SHARE_OF_HOST: f64 = 0.02;
const LEAST_SHARE: f64 = 0.005;

pub struct AuditSettings<'a> {
    /// Where the hosts' settings are looked up.
    pub env: &'a Env,
    pub report: &'a ReportSettings,
    pub threads: usize,
    /// Called only if something looks unused, since it reads the subagents' files again.
    pub used_by_subagents: &'a dyn Fn() -> Set<(SubjectKind, Name)>,
}

/// One host's sessions, oldest first.
type HostSessions<'a> = BTreeMap<&'static str, Vec<&'a AuditedSession>>;

/// Leaves `deleted_logs` out.
pub fn audit(read: Recordings<SessionDigest>, settings: &AuditSettings<'_>) -> Audit {
    let Recordings { sessions, totals, mut warnings, .. } = read;
    let mut sessions = with_baselines(sessions, settings.env, settings.report, &mut warnings);
    let mut audit = Audit {
        schema_version: SchemaVersion::default(),
        period: totals,
        verdict: AuditVerdict::TooLittleData,
        findings: Vec::new(),
        combined_saving_usd: Usd::ZERO,
        combined_low_usd: Usd::ZERO,
        combined_high_usd: Usd::ZERO,
        compaction_sweep_host: None,
        compaction_sweep: Vec::new(),
        deleted_logs: None,
        warnings,
    };
    let turns = sessions.iter().flat_map(|session| session.recording().counted_turns());
    let priced_turns = turns.filter(|turn| !turn.cost.is_zero()).count();
    if priced_turns < LEAST_TURNS {
        return audit;
    }
    in_parallel(sessions.iter_mut(), settings.threads, |session| {
        session.baseline_savings = session.baseline_plan().savings(session.recording());
    });
    add_findings(&mut audit, &sessions, settings);
    if !audit.findings.is_empty() {
        audit.verdict = AuditVerdict::ChangesFound;
    } else if priced_turns >= TELLING_TURNS || sessions.len() >= TELLING_SESSIONS {
        audit.verdict = AuditVerdict::NothingWorthChanging;
    }
    audit
}

fn add_findings(
    audit: &mut Audit,
    sessions: &[AuditedSession],
    audit_settings: &AuditSettings<'_>,
) {
    let threads = audit_settings.threads;
    let used_by_subagents = LazyCell::new(audit_settings.used_by_subagents);
    let all: Vec<&AuditedSession> = sessions.iter().collect();
    let mut hosts = HostSessions::new();
    for session in sessions {
        hosts.entry(session.host()).or_default().push(session);
    }
    let mut proposals = vec![
        habits::cold_return(&all, threads),
        habits::repeat_reads(&all, threads),
        habits::uncapped_output(&all, threads),
    ];
    let mut sweeps = BTreeMap::<&'static str, Vec<SweepPoint>>::new();
    for (host, sessions) in &hosts {
        let sweep = compaction::sweep(sessions, threads);
        proposals.extend(sweep.proposals);
        proposals.extend(settings::cache_lifetime(sessions, threads));
        proposals.extend(settings::large_output(sessions, threads));
        proposals.extend(settings::premium_tier(sessions, threads));
        let mut unused = startup::unused_names(sessions);
        unused.retain(|name| !used_by_subagents.contains(name));
        proposals.extend(startup::switch_off(unused, sessions, threads));
        if !sweep.points.is_empty() {
            sweeps.insert(host, sweep.points);
        }
    }
    let spent_on_all = spent(&all);
    proposals.retain(|proposal| {
        let spent_on_host = hosts.get(proposal.fix.host).map_or(spent_on_all, |own| spent(own));
        is_worth_making(proposal.savings, spent_on_host, spent_on_all)
    });
    proposals.order_by_key(|proposal| Reverse(proposal.savings.expected.net));

    let combined = combined(&proposals, threads);
    audit.combined_saving_usd = combined.savings.expected.net;
    audit.combined_low_usd = combined.savings.low();
    audit.combined_high_usd = combined.savings.high();
    let recommended =
        proposals.iter().find(|proposal| matches!(proposal.change, Change::CompactAt(_)));
    let costliest = sweeps.keys().copied().max_by_key(|host| spent(&hosts[host]));
    audit.compaction_sweep_host = recommended.map(|proposal| proposal.fix.host).or(costliest);
    if let Some(sweep) = audit.compaction_sweep_host.and_then(|host| sweeps.remove(host)) {
        audit.compaction_sweep = sweep;
    }
    for (proposal, added) in proposals.into_iter().zip(combined.added) {
        audit.findings.push(proposal.into_finding(added));
    }
}

fn spent(sessions: &[&AuditedSession]) -> Usd {
    sessions.iter().map(|session| session.recorded.spent.tally.cost.total()).sum()
}

fn is_worth_making(savings: Savings, spent_on_host: Usd, spent_on_all: Usd) -> bool {
    let least = Usd::from_dollars(LEAST_DOLLARS)
        .max(spent_on_host.times(LEAST_SHARE_OF_HOST))
        .max(spent_on_all.times(LEAST_SHARE));
    savings.expected.net >= least && savings.low() > Usd::ZERO
}
