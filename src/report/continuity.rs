//! A project's re-explanation tax: what its sessions have each had to be told again.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::SchemaVersion;
use super::explain::relative;
use crate::metric::ledger::Ledger;
use crate::metric::profile::Profile;
use crate::metric::rounded;
use crate::model::event::ToolAction;
use crate::model::id::Digest;
use crate::model::paths;
use crate::model::units::{Set, Time, Tokens, Usd};
use crate::session::item::Source;

const SUGGESTIONS: usize = 5;
const MEMORY_FILES: [&str; 3] = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"];

/// The output of `ctxrot continuity --json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Continuity {
    pub schema_version: SchemaVersion,
    pub project: String,
    pub sessions: usize,
    /// 100 when nothing is repeated. Null with no file reads and no long prompts.
    pub index: Option<f64>,
    pub tax_tokens: Tokens,
    /// Null if nothing that is repeated has a price.
    pub tax_usd: Option<Usd>,
    /// How many there are, of which `files` and `prompts` may be only the first.
    pub file_count: usize,
    pub prompt_count: usize,
    /// What is in several sessions, largest tax first.
    pub files: Vec<Repeat>,
    pub prompts: Vec<Repeat>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Repeat {
    /// The file, or how the prompt opens.
    pub label: String,
    pub sessions: usize,
    /// All copies but the smallest.
    pub tax_tokens: Tokens,
    /// Files at the cache-read rate, and prompts at the input rate.
    pub tax_usd: Option<Usd>,
    /// One of the few that belong in `CLAUDE.md` or `AGENTS.md`.
    pub suggested: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    /// By its project, and its path within that.
    File(Digest, String),
    Prompt(Digest),
}

struct Sighting {
    subject: Subject,
    label: String,
    /// The same in a fork's copy.
    id: Option<Digest>,
    tokens: Tokens,
    cost: Option<Usd>,
}

/// What one session read and was told.
pub struct Told {
    order: (Option<Time>, String),
    sightings: Vec<Sighting>,
    edited: Vec<String>,
}

impl Told {
    /// `profile` must have kept its history.
    pub fn of(profile: &Profile, path: String) -> Self {
        let (session, timeline) = (&profile.session, profile.history());
        let mut told = Self {
            order: (session.facts.started, path),
            sightings: Vec::new(),
            edited: Vec::new(),
        };
        let Some(last) = session.last_turn() else { return told };
        let (rates, sizer) = (last.rates(&session.models), session.models[last.own.model].sizer);
        let project = Digest::of(session.facts.project().unwrap_or_default());
        let carried = Ledger::new(timeline, &session.context).holdings(session.turns(), true);
        let pending =
            session.context.pending.iter().map(|pending| (&pending.item, pending.estimate(sizer)));
        for (item, tokens) in
            carried.iter().map(|holding| (holding.item, holding.tokens)).chain(pending)
        {
            let Some(label) =
                timeline.label(item).filter(|_| item.serial >= session.inherited_items)
            else {
                continue;
            };
            let (file, tool) = (
                label.file.as_deref().map(|file| relative(file, profile).to_owned()),
                item.tool.unwrap_or_default(),
            );
            let (subject, label, id, rate) = match (item.source, file, label.prompt_hash) {
                (Source::ToolResult, Some(file), _) if tool.lines.is_some() => (
                    Subject::File(project, file.clone()),
                    file,
                    item.record.map(|record| record.and_number(tool.call.0)),
                    rates.map(|rates| rates.cache_read),
                ),
                (Source::Prompt, _, Some(hash)) => (
                    Subject::Prompt(hash),
                    label.text.to_string(),
                    item.record,
                    rates.map(|rates| rates.input),
                ),
                (Source::ToolCall, Some(file), _)
                    if matches!(tool.action, ToolAction::Edit | ToolAction::Write) =>
                {
                    told.edited.push(file);
                    continue;
                }
                _ => continue,
            };
            told.sightings.push(Sighting {
                subject,
                label,
                id,
                tokens,
                cost: rate.map(|rate| Usd::of(tokens, rate)),
            });
        }
        told
    }
}

impl Continuity {
    /// Lists the `top` largest of each kind, or all for 0, and those that are suggested.
    pub fn of(project: String, mut sessions: Vec<Told>, warnings: Vec<String>, top: usize) -> Self {
        sessions.sort_by(|a, b| a.order.cmp(&b.order));
        let (mut copies, mut seen) = (BTreeMap::<&Subject, Vec<&Sighting>>::new(), Set::default());
        for session in &sessions {
            let mut largest = BTreeMap::new();
            for sighting in session.sightings.iter().filter(|sighting| {
                sighting.id.is_none_or(|id| seen.insert((id, sighting.label.as_str())))
            }) {
                let kept = largest.entry(&sighting.subject).or_insert(sighting);
                *kept = std::cmp::max_by_key(*kept, sighting, |sighting| sighting.tokens);
            }
            largest
                .into_iter()
                .for_each(|(subject, sighting)| copies.entry(subject).or_default().push(sighting));
        }
        let (files, prompts): (Vec<_>, Vec<_>) =
            copies.into_values().partition(|copies| matches!(copies[0].subject, Subject::File(..)));
        let uniqueness = [&files, &prompts].into_iter().filter(|all| !all.is_empty());
        let uniqueness: Vec<_> = uniqueness
            .map(|all| all.len() as f64 / all.iter().map(Vec::len).sum::<usize>() as f64)
            .collect();
        let [mut files, mut prompts] = [files, prompts].map(repeats);

        // A file that is being changed has to be read again, whatever a memory file says of it.
        let edited: Set<_> = sessions.iter().flat_map(|session| &session.edited).collect();
        let is_stable = |file: &&mut Repeat| {
            !edited.contains(&file.label) && !MEMORY_FILES.contains(&paths::last_name(&file.label))
        };
        let mut candidates: Vec<_> =
            files.iter_mut().filter(is_stable).chain(&mut prompts).collect();
        candidates.sort_by_key(|repeat| {
            std::cmp::Reverse((repeat.sessions, repeat.tax_usd, repeat.tax_tokens))
        });
        candidates.into_iter().take(SUGGESTIONS).for_each(|repeat| repeat.suggested = true);
        let all = files.iter().chain(&prompts);
        let tax_tokens: Tokens = all.clone().map(|repeat| repeat.tax_tokens).sum();
        let tax_usd = all.filter_map(|repeat| repeat.tax_usd).reduce(|a, b| a + b);
        let (file_count, prompt_count) = (files.len(), prompts.len());
        let [files, prompts] = [files, prompts].map(|repeats| {
            let listed = repeats
                .into_iter()
                .enumerate()
                .filter(|(rank, repeat)| top == 0 || *rank < top || repeat.suggested);
            listed.map(|(_, repeat)| repeat).collect()
        });
        Self {
            schema_version: SchemaVersion::default(),
            project,
            file_count,
            prompt_count,
            sessions: sessions.len(),
            index: (!uniqueness.is_empty())
                .then(|| rounded(100.0 * uniqueness.iter().sum::<f64>() / uniqueness.len() as f64)),
            tax_tokens,
            tax_usd: tax_usd.or(tax_tokens.is_zero().then_some(Usd::ZERO)),
            files,
            prompts,
            warnings,
        }
    }
}

fn repeats(all: Vec<Vec<&Sighting>>) -> Vec<Repeat> {
    let repeat = |mut copies: Vec<&Sighting>| {
        copies.sort_by_key(|copy| copy.tokens);
        Repeat {
            label: copies[0].label.clone(),
            sessions: copies.len(),
            tax_tokens: copies[1..].iter().map(|copy| copy.tokens).sum(),
            tax_usd: copies[1..].iter().filter_map(|copy| copy.cost).reduce(|a, b| a + b),
            suggested: false,
        }
    };
    let mut repeats: Vec<_> =
        all.into_iter().filter(|copies| copies.len() > 1).map(repeat).collect();
    repeats.sort_by_key(|repeat| std::cmp::Reverse(repeat.tax_tokens));
    repeats
}
