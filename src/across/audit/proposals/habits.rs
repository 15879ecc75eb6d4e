//! The changes that no setting makes. Each is tried on the sessions of all hosts together.

use std::sync::Arc;

use super::proposal::Proposal;
use crate::across::audit::baseline::AuditedSession;
use crate::across::audit::change::Change;
use crate::across::audit::digest::MODEST_RESULT_BYTES;
use crate::across::audit::subjects;
use crate::across::audit::trial::try_on_each;
use crate::metric::regrowth::LARGE_COLD_CONTEXT;
use crate::model::collections::{Map, Name};
use crate::model::figures::{bytes, counted, tokens};
use crate::report::audit::FindingId;

/// A file is sent repeatedly from this many sessions on, or this many changes.
const REPEATS: usize = 3;
const FILES_NAMED: usize = 5;

pub fn cold_return<'a>(sessions: &[&'a AuditedSession], threads: usize) -> Proposal<'a> {
    let trials = try_on_each(sessions, &Change::RestartWhenCold, threads);
    let text = format!(
        "After a break of over an hour with {} or more in context, start a new session from a short note.",
        tokens(LARGE_COLD_CONTEXT)
    );
    let mut proposal =
        Proposal::for_habit(FindingId::ColdReturn, Change::RestartWhenCold, text, trials);
    proposal.title = "Start afresh after a long break".to_owned();
    let restarts = proposal.savings.expected.restarts.max(0).unsigned_abs();
    proposal.tradeoff = format!(
        "{} in this period; each keeps only what the note says.",
        counted(restarts, "fresh start")
    );
    proposal
}

pub fn repeat_reads<'a>(sessions: &[&'a AuditedSession], threads: usize) -> Proposal<'a> {
    let mut sent_unasked = Map::<&str, usize>::default();
    for part in sessions.iter().flat_map(|session| &session.digest().large_files) {
        if part.is_notice {
            *sent_unasked.entry(&part.name).or_default() += 1;
        }
    }
    let mut files = subjects::costliest(sessions.iter().copied(), |session| {
        session.digest().large_files.iter()
    });
    files.retain(|file| {
        file.sessions >= REPEATS
            || sent_unasked.get(file.name.as_str()).is_some_and(|times| *times >= REPEATS)
    });
    files.truncate(FILES_NAMED);

    let names = files.iter().map(|file| (file.kind, Name::from(&file.name))).collect();
    let change = Change::ReadInParts(Arc::new(names));
    let trials = try_on_each(sessions, &change, threads);
    let list: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
    let text = format!(
        "Split these, or tell the agent to read only the part that it needs: {}",
        list.join(", ")
    );
    let mut proposal = Proposal::for_habit(FindingId::RepeatReads, change, text, trials);
    proposal.title = format!("Stop sending {} whole", counted(files.len() as u64, "large file"));
    proposal.tradeoff = format!(
        "Assumes that {} of each would do. The low end has the agent read half of the rest.",
        bytes(MODEST_RESULT_BYTES)
    );
    proposal.subjects = files;
    proposal
}
