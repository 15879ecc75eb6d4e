//! The changes that no setting makes. Each is tried on the sessions of all hosts together.

use std::sync::Arc;

use super::proposal::Proposal;
use crate::across::audit::baseline::AuditedSession;
use crate::across::audit::change::{Change, Names};
use crate::across::audit::digest::MODEST_RESULT_BYTES;
use crate::across::audit::subjects;
use crate::across::audit::trial::try_on_each;
use crate::metric::regrowth::LARGE_COLD_CONTEXT;
use crate::model::collections::{Map, Name};
use crate::model::figures::{bytes, counted, tokens};
use crate::model::units::Usd;
use crate::report::audit::{FindingId, Subject, SubjectKind};

/// A file is sent repeatedly from this many sessions on, or this many changes.
const REPEATS: usize = 3;
const FILES_NAMED: usize = 5;
const TOOLS_NAMED: usize = 5;
/// A tool with a smaller share of the large results' cost is not worth a habit.
const LEAST_SHARE_NAMED: f64 = 0.02;

pub fn cold_return<'a>(sessions: &[&'a AuditedSession], threads: usize) -> Proposal<'a> {
    let trials = try_on_each(sessions, &Change::RestartWhenCold, threads);
    let text = format!(
        "After a break of over an hour with {} or more in context, start a new session from the note that `ctxrot handoff` writes.",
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

    let change = Change::ReadInParts(names_of(&files));
    let trials = try_on_each(sessions, &change, threads);
    let text = format!(
        "Split these, or tell the agent to read only the part that it needs: {}",
        listed(&files)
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

/// The large results that no cap of their host's reaches.
pub fn uncapped_output<'a>(sessions: &[&'a AuditedSession], threads: usize) -> Proposal<'a> {
    let cap_of =
        |session: &AuditedSession| session.controls.as_ref()?.output_cap_of(MODEST_RESULT_BYTES);
    let uncapped = |session: &&AuditedSession| cap_of(session).is_none_or(|cap| cap.shell_only);
    let sessions: Vec<&AuditedSession> = sessions.iter().copied().filter(uncapped).collect();
    let mut tools = subjects::costliest(sessions.iter().copied(), |session| {
        let has_shell_cap = cap_of(session).is_some();
        let results = session.digest().large_results.iter();
        results.filter(move |part| part.kind == SubjectKind::Tool || !has_shell_cap)
    });
    let least = tools.iter().map(|tool| tool.cost_usd).sum::<Usd>().times(LEAST_SHARE_NAMED);
    tools.retain(|tool| tool.cost_usd >= least);
    tools.truncate(TOOLS_NAMED);

    let change = Change::AskForLess(names_of(&tools));
    let trials = try_on_each(&sessions, &change, threads);
    let text =
        format!("Tell the agent to ask for a range, a filter or a page from: {}", listed(&tools));
    let mut proposal = Proposal::for_habit(FindingId::LargeOutput, change, text, trials);
    proposal.title = format!("Keep tools' results under {}", bytes(MODEST_RESULT_BYTES));
    proposal.tradeoff =
        "Assumes that so much would do. The low end has the agent fetch half of the rest."
            .to_owned();
    proposal.subjects = tools;
    proposal
}

fn names_of(subjects: &[Subject]) -> Names {
    Arc::new(subjects.iter().map(|subject| (subject.kind, Name::from(&subject.name))).collect())
}

fn listed(subjects: &[Subject]) -> String {
    Vec::from_iter(subjects.iter().map(|subject| subject.name.as_str())).join(", ")
}
