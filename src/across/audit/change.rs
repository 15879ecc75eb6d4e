//! One change that a user could make, and what it does to the replay of a session.

use std::sync::Arc;

use super::baseline::AuditedSession;
use super::digest::{MODEST_RESULT_BYTES, NamedPart};
use super::plan::Plan;
use crate::metric::outlook::Outlook;
use crate::metric::recorded_turn::{CacheChange, RecordedTurn, Terms, Tier};
use crate::metric::regrowth;
use crate::metric::simulation::recording::{RecordedItem, Recording};
use crate::model::collections::{Map, Name, Set};
use crate::model::controls::CacheLifetime;
use crate::model::id::Serial;
use crate::model::units::Tokens;
use crate::report::audit::SubjectKind;

pub type Names = Arc<Set<(SubjectKind, Name)>>;

#[derive(Clone)]
pub enum Change {
    CompactAt(Tokens),
    CacheLifetime(CacheLifetime),
    RestartWhenCold,
    /// The host's cap on results, set to [`MODEST_RESULT_BYTES`].
    CapOutput,
    /// These skills, servers and subagents are not listed.
    SwitchOff(Names),
    /// No more than [`MODEST_RESULT_BYTES`] of these files is sent at once.
    ReadInParts(Names),
    /// No result of these tools or commands is larger than that.
    AskForLess(Names),
    StandardTier,
}

impl Change {
    /// Adds the change to `plan`, and returns the line of the log that shows best what it acts on.
    /// `None` if it acts on nothing in the session.
    pub fn apply(&self, session: &AuditedSession, plan: &mut Plan) -> Option<u64> {
        let recording = session.recording();
        let policy = &mut plan.policy;
        match self {
            Self::CompactAt(point) => {
                if policy.compact_at? <= *point {
                    return None;
                }
                policy.compact_at = Some(*point);
                first_past(recording, *point)
            }
            Self::CacheLifetime(lifetime) => {
                policy.terms.lifetime = Some(*lifetime);
                most_changed_by(recording, *lifetime)
            }
            Self::RestartWhenCold => {
                policy.restarts_when_cold = true;
                let is_return = |turn: &&RecordedTurn| {
                    regrowth::is_cold_return(turn.prompt.size, turn.gap_seconds, true)
                };
                let returns = recording.counted_turns().filter(is_return);
                Some(returns.max_by_key(|turn| turn.input_cost)?.line)
            }
            Self::CapOutput => {
                let cap = session.controls.as_ref()?.output_cap_of(MODEST_RESULT_BYTES)?;
                if policy.output_cap.is_some_and(|now| now.bytes <= cap.bytes) {
                    return None;
                }
                policy.output_cap = Some(cap);
                largest(recording, |item| item.is_over(cap))
            }
            Self::SwitchOff(names) => {
                trim(session, &session.digest().listings, names, plan, |_| 1.0)
            }
            Self::ReadInParts(names) => {
                trim(session, &session.digest().large_files, names, plan, share_over_modest)
            }
            Self::AskForLess(names) => {
                trim(session, &session.digest().large_results, names, plan, share_over_modest)
            }
            Self::StandardTier => {
                policy.terms.tier = Some(Tier::Standard);
                let has_premium_subagent = !recording.premium_subagent_turns.is_empty();
                let is_premium = |turn: &&RecordedTurn| turn.modifiers.fast || has_premium_subagent;
                Some(recording.counted_turns().find(is_premium)?.line)
            }
        }
    }
}

fn share_over_modest(part: &NamedPart) -> f64 {
    1.0 - MODEST_RESULT_BYTES as f64 / part.bytes
}

/// The first counted turn past `point`, or else the first after a compaction that the replay undoes.
fn first_past(recording: &Recording, point: Tokens) -> Option<u64> {
    if let Some(turn) = recording.counted_turns().find(|turn| turn.prompt.size > point) {
        return Some(turn.line);
    }
    if recording.peak() <= point && recording.compactions.is_empty() {
        return None;
    }
    Some(recording.counted_turns().next()?.line)
}

/// The costliest expiry that `lifetime` avoids, or else the largest write at another lifetime.
fn most_changed_by(recording: &Recording, lifetime: CacheLifetime) -> Option<u64> {
    let terms = Terms { lifetime: Some(lifetime), tier: None };
    let adjustable = recording.counted_turns().filter(|turn| turn.lifetime.is_some());
    let turn = adjustable.max_by_key(|turn| {
        let is_kept = turn.cache_change(terms, Outlook::Expected) == CacheChange::Kept;
        (is_kept, turn.usage.cache_write)
    })?;
    Some(turn.line)
}

fn largest(recording: &Recording, is_wanted: impl Fn(&RecordedItem) -> bool) -> Option<u64> {
    let wanted = recording.items.iter().filter(|item| is_wanted(item));
    Some(wanted.max_by_key(|item| (recording.is_counted(item), item.tokens))?.line)
}

/// Takes `share_removed` of each of the `parts` that has one of the `names` out of its item.
fn trim(
    session: &AuditedSession,
    parts: &[NamedPart],
    names: &Names,
    plan: &mut Plan,
    share_removed: impl Fn(&NamedPart) -> f64,
) -> Option<u64> {
    let mut trims = Map::<Serial, f64>::default();
    for part in parts.iter().filter(|part| names.contains(&part.key())) {
        *trims.entry(part.item).or_default() += part.share * share_removed(part);
    }
    if trims.is_empty() {
        return None;
    }
    let line = largest(session.recording(), |item| trims.contains_key(&item.serial));
    for (item, share) in trims {
        // Two changes that reach one item take the same part of it.
        let known = plan.trims.entry(item).or_default();
        *known = share.max(*known).min(1.0);
    }
    line
}
