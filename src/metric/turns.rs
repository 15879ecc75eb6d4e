//! One flat row for each turn.

use super::profile::Profile;
use crate::model::time::interleave_by_time;
use crate::model::units::rounded;
use crate::report::agent::Agent;
use crate::report::turns::TurnRow;
use crate::session::history::{History, PastTurn};
use crate::session::state::Session;
use crate::session::subagents::by_subagent;
use crate::session::turn::Turn;

/// The main thread's turns in order, with subagents' turns between them by time.
pub fn turn_rows(profile: &Profile, history: &History) -> impl Iterator<Item = TurnRow> {
    interleave_by_time(main_rows(profile, history), subagent_rows(&profile.session), |row| row.time)
}

/// Calls that were billed and are not turns, as rows with the turn 0.
pub fn unattributed_rows(session: &Session) -> Vec<TurnRow> {
    let row = |call| TurnRow { agent: Agent::Unattributed, ..row(session, 0, call, None) };
    session.non_turn_calls().map(row).collect()
}

fn main_rows(profile: &Profile, history: &History) -> impl Iterator<Item = TurnRow> {
    let mut misses = profile.cache.misses().iter().peekable();
    history.turns.iter().map(move |PastTurn { turn, tools, is_followed_by_input, .. }| {
        let mut row = row(&profile.session, turn.number, turn, history.turn(turn.number - 1));
        let has_ended = !turn.placeholder_output && (turn.is_last || !tools.is_empty());
        let is_followed = *is_followed_by_input || history.turn(turn.number + 1).is_some();
        row.is_settled = has_ended || is_followed;
        row.tools.clone_from(tools);
        row.cache_miss = misses.next_if(|miss| miss.turn == turn.number).cloned();
        row
    })
}

fn subagent_rows(session: &Session) -> Vec<TurnRow> {
    let mut rows = Vec::new();
    for turns in by_subagent(&session.subagent_turns()) {
        let mut before = None;
        for (index, &turn) in turns.iter().enumerate() {
            let mut row = row(session, index as u64 + 1, turn, before);
            if index + 1 < turns.len() {
                row.is_settled = true;
            }
            rows.push(row);
            before = Some(turn);
        }
    }
    rows
}

fn row(session: &Session, number: u64, turn: &Turn, before: Option<&Turn>) -> TurnRow {
    let usage = turn.usage();
    TurnRow {
        id: turn.id,
        global_id: session.global_id(turn),
        agent: Agent::from(&turn.thread),
        turn: number,
        line: turn.line,
        time: turn.time,
        model: session.model_of(turn).name.clone(),
        input_tokens: usage.input,
        output_tokens: usage.output,
        cache_read_tokens: usage.cache_read,
        cache_write_tokens: usage.cache_write,
        context_tokens: turn.context,
        growth_tokens: before.map(|before| turn.context.since(before.context)),
        cache_share: rounded(usage.cache_read.share_of(usage.prompt())),
        cost_usd: turn.is_priced().then(|| turn.dollars()),
        tools: Vec::new(),
        cache_miss: None,
        corrected: false,
        has_placeholder_output: turn.placeholder_output,
        is_settled: !turn.placeholder_output,
    }
}
