//! What other commands say of a turn or a compaction.

use crate::metric::analysis::analysis;
use crate::metric::model_calls::ModelCalls;
use crate::model::overlap;
use crate::report::agent::Agent;
use crate::report::explain::{CompactionEffect, CostlyTurn, Jump};
use crate::report::show::Flag;
use crate::report::stats::SessionInfo;
use crate::report::turns::TurnRow;
use crate::session::line_log::Piece;
use crate::session::state::Session;

/// The cache misses, jumps and costliest turns among `turns`.
pub fn turn_flags(turns: &[&TurnRow], jumps: Vec<Jump>, costliest: &[CostlyTurn]) -> Vec<Flag> {
    let is_asked =
        |number: u64| turns.iter().any(|row| row.agent == Agent::Main && row.turn == number);
    let mut flags = Vec::new();
    for turn in turns {
        flags.extend(turn.cache_miss.clone().map(Flag::CacheMiss));
    }
    flags.extend(jumps.into_iter().filter(|jump| is_asked(jump.turn)).map(Flag::Jump));
    for (rank, costly) in (1..).zip(costliest) {
        if is_asked(costly.turn) {
            flags.push(Flag::CostlyTurn { turn: costly.turn, rank });
        }
    }
    flags
}

/// The compactions at `line`, and those after which one of `pieces` was read again.
pub fn compaction_flags(all: Vec<CompactionEffect>, line: u64, pieces: &[&Piece]) -> Vec<Flag> {
    let mut flags = Vec::new();
    for effect in all {
        let compaction_line = effect.compaction.line;
        for Piece { item, .. } in pieces {
            if !item.reads.is_empty() && effect.reread.iter().any(|read| read.line == item.line) {
                flags.push(Flag::ReadAfterCompaction { line: item.line, compaction_line });
            }
        }
        if compaction_line == line {
            flags.push(Flag::Compaction(effect));
        }
    }
    flags
}

/// The onset and the cycles that `analyze` finds among `turns`, or at `line`.
pub fn repetition_flags(
    session: &Session,
    calls: &ModelCalls<'_>,
    info: &SessionInfo,
    turns: &[&TurnRow],
    line: u64,
) -> Vec<Flag> {
    let call_numbered =
        |seq: u64| calls.list.iter().find(|call| call.seq == seq).map(|call| call.header);
    let found = analysis(session, calls, info, overlap::THRESHOLD);
    let mut flags = Vec::new();
    for repeated in found.evidence.iter().chain(&found.cycles) {
        let Some(call) = call_numbered(repeated.seq) else { continue };
        // A call that was not measured is no turn.
        let is_asked = turns.iter().any(|turn| Some(turn.id) == call.id)
            || (turns.is_empty() && call.line == line);
        if is_asked {
            flags.push(Flag::Repetition {
                line: repeated.line,
                earlier_line: call_numbered(repeated.repeats_seq).map(|earlier| earlier.line),
                ngram_jaccard: repeated.ngram_jaccard,
            });
        }
    }
    flags
}
