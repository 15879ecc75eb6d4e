//! A project's re-explanation tax: what its sessions have each had to be told again.
//!
//! A file or long prompt counts once for each session that has it, at its largest there. Its tax is
//! all of those copies but the smallest. The index is 100 times the mean, over files and over
//! prompts, of `distinct subjects / copies`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::dedup::{Deduplicator, Seniority, drop_repeated_streams};
use super::scan::{Scanned, scan_all};
use crate::input::error::{ReadError, ReadFailure};
use crate::input::store::location::ListedLog;
use crate::metric::reads::{ReadSubject, SessionRead, SessionReads};
use crate::model::collections::Set;
use crate::model::order::Order;
use crate::model::paths;
use crate::model::units::{Tokens, Usd, rounded, sum_of_known};
use crate::read::head::{Reach, head};
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::report::continuity::{Continuity, Repeat};
use crate::report::schema_version::SchemaVersion;
use crate::session::history::History;

const SUGGESTIONS: usize = 5;
const MEMORY_FILES: [&str; 3] = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"];

/// The project in which a log's session began, if the log says.
pub fn project_of(log: &ListedLog) -> Result<Option<String>, ReadError> {
    match head(&log.location, Reach::Start) {
        Ok(head) => Ok(head.cwd.map(|cwd| paths::project_of(&cwd).to_owned())),
        Err(ReadFailure::Empty) => Ok(None),
        Err(failure) => Err(ReadError::new(log.path(), failure)),
    }
}

/// Reads `logs`, which are those of `project`. Lists the `top` costliest repeats of each kind, or all
/// for 0, and those that are suggested.
pub fn continuity(
    project: String,
    logs: &[ListedLog],
    settings: &ReadSettings,
    top: usize,
) -> Continuity {
    let Scanned { mut sessions, warnings, .. } = scan_all(logs, settings, ProjectSession::of);
    drop_repeated_streams(&mut sessions, |session| (session.format, &session.id));
    sessions.order_by(|a, b| a.seniority.cmp(&b.seniority));
    let session_count = sessions.len();
    let edited: Set<String> =
        sessions.iter().flat_map(|session| session.reads.edited.clone()).collect();

    let (file_copies, prompt_copies): (Vec<_>, Vec<_>) = copies_by_subject(sessions)
        .into_iter()
        .partition(|copies| matches!(copies[0].subject, ReadSubject::File(..)));
    let index = index([&file_copies, &prompt_copies]);
    let mut files = repeats(file_copies);
    let mut prompts = repeats(prompt_copies);
    suggest(&mut files, &mut prompts, &edited);

    let all = files.iter().chain(&prompts);
    let tax_tokens: Tokens = all.clone().map(|repeat| repeat.tax_tokens).sum();
    let carried_usd = sum_of_known(all.clone().map(|repeat| repeat.carried_usd));
    let tax_usd = sum_of_known(all.map(|repeat| repeat.tax_usd));
    Continuity {
        schema_version: SchemaVersion::default(),
        project,
        sessions: session_count,
        index,
        carried_usd: carried_usd.or(tax_tokens.is_zero().then_some(Usd::ZERO)),
        tax_tokens,
        tax_usd: tax_usd.or(tax_tokens.is_zero().then_some(Usd::ZERO)),
        file_count: files.len(),
        prompt_count: prompts.len(),
        files: listed(files, top),
        prompts: listed(prompts, top),
        warnings,
    }
}

struct ProjectSession {
    format: &'static str,
    id: String,
    seniority: Seniority,
    reads: SessionReads,
}

impl ProjectSession {
    fn of(read: &ReadSession<'_, History>) -> Self {
        Self {
            format: read.log.format,
            id: read.profile.session.facts.id_or_empty().to_owned(),
            seniority: Seniority::of(read),
            reads: SessionReads::of(&read.profile.session, read.history),
        }
    }
}

/// One subject's largest read in each session that has it, with the carried cost of all its reads.
type Copies = Vec<SessionRead>;

/// `sessions` are oldest first, so that what a fork copied stays with its parent.
fn copies_by_subject(sessions: Vec<ProjectSession>) -> Vec<Copies> {
    let mut seen = Deduplicator::default();
    let mut by_subject = BTreeMap::<ReadSubject, Copies>::new();
    for session in sessions {
        let mut largest = BTreeMap::<ReadSubject, SessionRead>::new();
        let session_index = seen.begin_session(session.seniority);
        for mut read in session.reads.reads {
            // A read without an id cannot be told for a fork's copy.
            if let Some(id) = read.id {
                let is_first = seen.add(session_index, id, ());
                if !is_first {
                    continue;
                }
            }
            if let Some(known) = largest.remove(&read.subject) {
                let carried = sum_of_known([known.carried, read.carried].into_iter());
                read = if known.tokens > read.tokens { known } else { read };
                read.carried = carried;
            }
            largest.insert(read.subject.clone(), read);
        }
        for (subject, read) in largest {
            by_subject.entry(subject).or_default().push(read);
        }
    }
    by_subject.into_values().collect()
}

/// `None` if neither kind has a subject.
fn index(kinds: [&[Copies]; 2]) -> Option<f64> {
    let mut ratios = Vec::new();
    for subjects in kinds.into_iter().filter(|subjects| !subjects.is_empty()) {
        let copies: usize = subjects.iter().map(Vec::len).sum();
        ratios.push(subjects.len() as f64 / copies as f64);
    }
    if ratios.is_empty() {
        return None;
    }
    Some(rounded(100.0 * ratios.iter().sum::<f64>() / ratios.len() as f64))
}

/// The subjects that several sessions have, costliest to carry first.
fn repeats(subjects: Vec<Copies>) -> Vec<Repeat> {
    let mut repeats = Vec::new();
    for mut copies in subjects.into_iter().filter(|copies| copies.len() > 1) {
        copies.order_by_key(|copy| copy.tokens);
        let taxed = &copies[1..];
        repeats.push(Repeat {
            label: copies[0].label.clone(),
            sessions: copies.len(),
            carried_usd: sum_of_known(copies.iter().map(|copy| copy.carried)),
            tax_tokens: taxed.iter().map(|copy| copy.tokens).sum(),
            tax_usd: sum_of_known(taxed.iter().map(|copy| copy.cost)),
            suggested: false,
        });
    }
    repeats.order_by_key(|repeat| Reverse((repeat.carried_usd, repeat.tax_tokens)));
    repeats
}

/// Marks the few that the most sessions have. A file that is being changed has to be read again,
/// whatever a memory file says of it, so it is no candidate.
fn suggest(files: &mut [Repeat], prompts: &mut [Repeat], edited: &Set<String>) {
    let is_candidate = |file: &&mut Repeat| {
        !edited.contains(&file.label) && !MEMORY_FILES.contains(&paths::last_name(&file.label))
    };
    let mut candidates: Vec<&mut Repeat> =
        files.iter_mut().filter(is_candidate).chain(prompts).collect();
    candidates
        .order_by_key(|repeat| Reverse((repeat.sessions, repeat.carried_usd, repeat.tax_tokens)));
    for repeat in candidates.into_iter().take(SUGGESTIONS) {
        repeat.suggested = true;
    }
}

fn listed(mut repeats: Vec<Repeat>, top: usize) -> Vec<Repeat> {
    if top > 0 && repeats.len() > top {
        let rest = repeats.split_off(top);
        repeats.extend(rest.into_iter().filter(|repeat| repeat.suggested));
    }
    repeats.order_by_key(|repeat| Reverse(repeat.tax_tokens));
    repeats
}
