//! Tries one host's sessions without the skills, servers and subagents that it lists in vain.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::proposal::Proposal;
use crate::across::audit::baseline::AuditedSession;
use crate::across::audit::change::Change;
use crate::across::audit::subjects;
use crate::across::audit::trial::try_on_each;
use crate::model::collections::{Map, Name, Set};
use crate::model::controls::{Switchable, WantedSetting};
use crate::model::figures::counted;
use crate::report::audit::{FindingId, SubjectKind};

/// To have gone unused in fewer sessions says nothing.
const LEAST_SESSIONS: usize = 3;
const INSTRUCTION_FILES_NAMED: usize = 10;
const KINDS: [(SubjectKind, Switchable, &str); 3] = [
    (SubjectKind::Skill, Switchable::Skill, "skill"),
    (SubjectKind::McpServer, Switchable::McpServer, "MCP server"),
    (SubjectKind::Subagent, Switchable::Subagent, "subagent type"),
];

/// Where a name has been listed.
#[derive(Default)]
struct Listed<'a> {
    sessions: usize,
    projects: Set<Option<&'a str>>,
    /// The index of the last session that listed it.
    last: usize,
}

pub fn switch_off<'a>(
    unused: BTreeSet<(SubjectKind, Name)>,
    sessions: &[&'a AuditedSession],
    threads: usize,
) -> Vec<Proposal<'a>> {
    if unused.is_empty() {
        return Vec::new();
    }
    let mut switches = Vec::new();
    let mut counts = Vec::new();
    for (kind, switchable, noun) in KINDS {
        let before = switches.len();
        let of_kind = unused.iter().filter(|(other, _)| *other == kind);
        switches.extend(of_kind.map(|(_, name)| (switchable, name.clone())));
        if switches.len() > before {
            counts.push(counted((switches.len() - before) as u64, noun));
        }
    }
    let names = Arc::new(Set::from_iter(unused));
    let change = Change::SwitchOff(Arc::clone(&names));
    let wanted = WantedSetting::Off(switches);
    let trials = try_on_each(sessions, &change, threads);
    let mut proposals =
        Proposal::for_setting(FindingId::Startup, &change, trials, |_| Some(wanted.clone()));
    for proposal in &mut proposals {
        proposal.title = "Stop listing what is never used".to_owned();
        proposal.tradeoff = format!(
            "The model can no longer choose these: {}. Keep any that you need in other work.",
            counts.join(", ")
        );
        proposal.subjects = subjects::costliest(proposal.sessions(), |session| {
            session.digest().listings.iter().filter(|part| names.contains(&part.key()))
        });
        let instructions = subjects::costliest(sessions.iter().copied(), |session| {
            session.digest().instructions.iter()
        });
        proposal.subjects.extend(instructions.into_iter().take(INSTRUCTION_FILES_NAMED));
    }
    proposals
}

/// What is still listed, has been in several sessions, was used in none, and can be turned off.
/// `sessions` are oldest first.
pub fn unused_names(sessions: &[&AuditedSession]) -> BTreeSet<(SubjectKind, Name)> {
    let mut listed = Map::<(SubjectKind, &Name), Listed<'_>>::default();
    // The index of the last session in each project that listed anything.
    let mut last_listing = Map::default();
    let mut used = Set::default();
    for (index, session) in sessions.iter().enumerate() {
        let digest = session.digest();
        let project = digest.project.as_deref();
        used.extend(digest.used.iter().map(|(kind, name)| (*kind, name)));
        for part in &digest.listings {
            last_listing.insert(project, index);
            let places = listed.entry((part.kind, &part.name)).or_default();
            if places.sessions == 0 || places.last != index {
                places.sessions += 1;
                places.last = index;
                places.projects.insert(project);
            }
        }
    }
    let mut unused = BTreeSet::new();
    for ((kind, name), places) in listed {
        let is_gone = places.projects.iter().any(|project| last_listing[project] > places.last);
        if places.sessions >= LEAST_SESSIONS
            && !is_gone
            && !used.contains(&(kind, name))
            && can_switch_off(sessions[places.last], kind, name)
        {
            unused.insert((kind, name.clone()));
        }
    }
    unused
}

fn can_switch_off(session: &AuditedSession, kind: SubjectKind, name: &str) -> bool {
    let Some(controls) = &session.controls else { return false };
    KINDS.iter().any(|&(listed_as, switchable, _)| {
        listed_as == kind
            && controls.can_switch_off(switchable, name)
            && !controls.is_off(switchable, name)
    })
}
