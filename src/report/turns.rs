//! One flat row for each turn.

use schemars::JsonSchema;
use serde::Serialize;

use crate::metric::cache::Miss;
use crate::metric::profile::Profile;
use crate::metric::rounded;
use crate::metric::timeline::interleaved;
use crate::model::event::UNATTRIBUTED;
use crate::model::id::Digest;
use crate::model::units::{Name, Time, Tokens, Usd};
use crate::session::turn::Turn;

/// One model response. It holds figures and tool names, and no content.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TurnRow {
    #[serde(skip)]
    pub id: Digest,
    /// `main`, or a subagent's id.
    pub agent: Name,
    /// Its place among that agent's turns, from 1.
    pub turn: u64,
    /// In that agent's file, where it has one.
    pub line: u64,
    pub time: Option<Time>,
    pub model: Name,
    pub input_tokens: Tokens,
    pub output_tokens: Tokens,
    pub cache_read_tokens: Tokens,
    pub cache_write_tokens: Tokens,
    pub context_tokens: Tokens,
    /// Since that agent's turn before.
    pub growth_tokens: Option<i64>,
    /// The fraction of the prompt that was read from the cache.
    pub cache_share: f64,
    pub cost_usd: Option<Usd>,
    pub tools: Vec<Name>,
    pub cache_miss: Option<Miss>,
    /// No more of its lines are expected.
    #[serde(skip)]
    pub is_settled: bool,
}

impl TurnRow {
    fn new(
        profile: &Profile,
        agent: &str,
        number: usize,
        turn: &Turn,
        before: Option<&Turn>,
    ) -> Self {
        let usage = turn.usage();
        Self {
            id: turn.id,
            agent: agent.into(),
            turn: number as u64,
            line: turn.line,
            time: turn.time,
            model: profile.session.models[turn.own.model].name.clone(),
            input_tokens: usage.input,
            output_tokens: usage.output,
            cache_read_tokens: usage.cache_read,
            cache_write_tokens: usage.cache_write,
            context_tokens: turn.context,
            growth_tokens: before.map(|before| turn.context.since(before.context)),
            cache_share: rounded(usage.cache_read.share_of(usage.prompt())),
            cost_usd: turn.own.cost.map(|_| turn.dollars()),
            tools: Vec::new(),
            cache_miss: None,
            is_settled: !turn.placeholder_output,
        }
    }

    pub fn is_main(&self) -> bool {
        self.agent == "main"
    }
}

/// The main thread's turns in order, with subagents' turns between them by time. The profile must
/// have kept its history.
pub fn rows(profile: &Profile) -> Vec<TurnRow> {
    let mut side = Vec::new();
    for turns in profile.session.side_turns().chunk_by(|a, b| a.agent == b.agent) {
        for (index, own) in turns.iter().enumerate() {
            let before = index.checked_sub(1).map(|before| &turns[before].turn);
            let mut row = TurnRow::new(profile, &own.agent, index + 1, &own.turn, before);
            row.is_settled |= index + 1 < turns.len();
            side.push(row);
        }
    }
    let mut rows = Vec::new();
    let mut misses = profile.cache.misses().iter().peekable();
    let entries = &profile.history().turns;
    for (index, entry) in entries.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| &entries[before].turn);
        let row = TurnRow::new(profile, "main", index + 1, &entry.turn, before);
        let has_ended = row.is_settled && (entry.turn.is_last || !entry.tools.is_empty());
        let is_settled = has_ended || entry.is_answered || index + 1 < entries.len();
        let cache_miss = misses.next_if(|miss| miss.turn == row.turn).cloned();
        rows.push(TurnRow { tools: entry.tools.clone(), cache_miss, is_settled, ..row });
    }
    interleaved(rows, side, |row| row.time)
}

/// Calls that were billed and are not turns, as rows of the agent `unattributed` with turn 0.
pub fn unattributed(profile: &Profile) -> impl Iterator<Item = TurnRow> {
    profile.session.unattributed().map(|call| TurnRow::new(profile, UNATTRIBUTED, 0, call, None))
}
