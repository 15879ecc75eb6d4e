//! The settings that have one value to try: the cache's lifetime, the cap on output and the tier.
//! Each function takes the sessions of one host, oldest first.

use std::cmp::Reverse;

use super::proposal::Proposal;
use crate::across::audit::baseline::AuditedSession;
use crate::across::audit::change::Change;
use crate::across::audit::digest::{MODEST_RESULT_BYTES, NamedPart};
use crate::across::audit::subjects;
use crate::across::audit::trial::try_on_each;
use crate::metric::outlook::Outlook;
use crate::metric::recorded_turn::{CacheChange, Terms};
use crate::model::collections::{Map, Set};
use crate::model::controls::{CacheLifetime, WantedSetting};
use crate::model::figures::{bytes, counted};
use crate::model::order::Order;
use crate::report::audit::FindingId;

const COMMANDS_NAMED: usize = 10;

fn propose<'a>(
    id: FindingId,
    change: &Change,
    wanted: &WantedSetting,
    sessions: &[&'a AuditedSession],
    threads: usize,
) -> Vec<Proposal<'a>> {
    let has_setting = |session: &&AuditedSession| {
        session.controls.as_ref().is_some_and(|controls| controls.text_for(wanted).is_some())
    };
    let sessions: Vec<&AuditedSession> = sessions.iter().copied().filter(has_setting).collect();
    Proposal::for_setting(id, change, try_on_each(&sessions, change, threads), |_| {
        Some(wanted.clone())
    })
}

/// Tries each lifetime where it is not in force. Of two that save in one file, the better stays.
pub fn cache_lifetime<'a>(sessions: &[&'a AuditedSession], threads: usize) -> Vec<Proposal<'a>> {
    let mut latest_by_project = Map::default();
    for session in sessions {
        if let Some(latest) = session.recording().turns.iter().rev().find_map(|turn| turn.lifetime)
        {
            latest_by_project.insert(&session.digest().project, latest);
        }
    }
    let in_force = |session: &AuditedSession| {
        session
            .baseline
            .terms
            .lifetime
            .or(latest_by_project.get(&session.digest().project).copied())
    };
    let mut proposals = Vec::new();
    for lifetime in [CacheLifetime::Hour, CacheLifetime::FiveMinutes] {
        let mut others = sessions.to_vec();
        others.retain(|session| in_force(session).is_some_and(|own| own != lifetime));
        proposals.extend(other_lifetime(lifetime, &others, threads));
    }
    proposals.order_by_key(|proposal| {
        (proposal.fix.file.clone(), Reverse(proposal.savings.expected.net))
    });
    proposals.dedup_by(|a, b| a.fix.file == b.fix.file);
    proposals
}

fn other_lifetime<'a>(
    other: CacheLifetime,
    sessions: &[&'a AuditedSession],
    threads: usize,
) -> Vec<Proposal<'a>> {
    let change = Change::CacheLifetime(other);
    let wanted = WantedSetting::CacheLifetime(other);
    let mut proposals = propose(FindingId::CacheLifetime, &change, &wanted, sessions, threads);
    for proposal in &mut proposals {
        let pauses = counted(pauses_changed(proposal, other), "pause");
        if other == CacheLifetime::Hour {
            proposal.title = "Keep the cache for an hour, not five minutes".to_owned();
            proposal.tradeoff = format!(
                "Every cache write costs more. That pays while you pause as now: {pauses} of 5 to 60 minutes."
            );
        } else {
            proposal.title = "Keep the cache for five minutes, not an hour".to_owned();
            proposal.tradeoff = format!(
                "A pause of over five minutes then costs a rewrite of the context; {pauses} would have."
            );
        }
    }
    proposals
}

fn pauses_changed(proposal: &Proposal<'_>, lifetime: CacheLifetime) -> u64 {
    let terms = Terms { lifetime: Some(lifetime), tier: None };
    let turns = proposal.sessions().flat_map(|session| session.recording().counted_turns());
    let changed = turns.filter(|turn| match turn.cache_change(terms, Outlook::Expected) {
        CacheChange::None => false,
        CacheChange::Kept => true,
        CacheChange::Lost => turn.expired.is_zero(),
    });
    changed.count() as u64
}

pub fn large_output<'a>(sessions: &[&'a AuditedSession], threads: usize) -> Vec<Proposal<'a>> {
    let wanted = WantedSetting::OutputCap { bytes: MODEST_RESULT_BYTES };
    let mut proposals =
        propose(FindingId::LargeOutput, &Change::CapOutput, &wanted, sessions, threads);
    for proposal in &mut proposals {
        let cap_of = |session: &AuditedSession| {
            session.controls.as_ref()?.output_cap_of(MODEST_RESULT_BYTES)
        };
        let is_shell_only = proposal.sessions().find_map(cap_of).is_some_and(|cap| cap.shell_only);
        let what = if is_shell_only { "shell output" } else { "tool output" };
        proposal.title = format!("Cap {what} at about {}", bytes(MODEST_RESULT_BYTES));
        let cut =
            counted(proposal.savings.expected.cut_results.max(0).unsigned_abs(), "more result");
        proposal.tradeoff =
            format!("Cuts {cut} short. The low end has the agent fetch half of that again.");
        proposal.subjects = subjects::costliest(proposal.sessions(), |session| {
            let cap = cap_of(session);
            let items = session.recording().items.iter();
            let over: Set<_> = items
                .filter(|item| cap.is_some_and(|cap| item.is_over(cap)))
                .map(|item| item.serial)
                .collect();
            session
                .digest()
                .large_results
                .iter()
                .filter(move |part: &&NamedPart| over.contains(&part.item))
        });
        proposal.subjects.truncate(COMMANDS_NAMED);
    }
    proposals
}

pub fn premium_tier<'a>(sessions: &[&'a AuditedSession], threads: usize) -> Vec<Proposal<'a>> {
    let wanted = WantedSetting::StandardTier;
    let mut proposals =
        propose(FindingId::PremiumTier, &Change::StandardTier, &wanted, sessions, threads);
    for proposal in &mut proposals {
        // A change of rates assumes nothing of the agent.
        proposal.savings.cautious = proposal.savings.expected.net;
        proposal.savings.hopeful = proposal.savings.expected.net;
        proposal.title = "Turn fast mode off".to_owned();
        proposal.tradeoff = "The same model answers more slowly.".to_owned();
    }
    proposals
}
