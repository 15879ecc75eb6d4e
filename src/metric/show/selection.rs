//! The pieces and responses that a line or a turn stands for.

use std::collections::BTreeSet;

use crate::model::collections::Set;
use crate::model::content::USER_ROLE_TEXT;
use crate::model::id::ResponseId;
use crate::model::source::ItemSource;
use crate::report::turns::TurnRow;
use crate::session::line_log::{LineLog, Piece, RecordExtra};

#[derive(Default)]
pub struct Selection {
    /// Indexes into the log's pieces.
    pieces: BTreeSet<usize>,
    /// The responses that were asked for, as opposed to those that only made a call.
    pub responses: Set<ResponseId>,
}

impl Selection {
    /// Findings about a turn name the line of its usage, so that line stands for all its output.
    pub fn of_line(log: &LineLog, line: u64, turns: &[TurnRow]) -> Self {
        let mut selection = Self::default();
        for record in log.records.iter().filter(|record| record.line == line) {
            selection.responses.extend(&record.responses);
            if record.extra == RecordExtra::Compaction {
                selection.pieces.extend(summary_from(log, record.first_piece));
            }
        }
        let starts_here =
            |turn: &&TurnRow| turn.line == line && selection.responses.contains(&turn.id);
        let whole_turns: Set<ResponseId> =
            turns.iter().filter(starts_here).map(|turn| turn.id).collect();
        for (index, piece) in log.pieces.iter().enumerate() {
            if piece.item.line == line {
                selection.pieces.insert(as_prompt(log, index).unwrap_or(index));
                selection.responses.extend(piece.response);
            } else if piece.response.is_some_and(|id| whole_turns.contains(&id)) {
                selection.pieces.insert(index);
            }
        }
        selection.add_other_halves(log);
        selection
    }

    /// The messages that `turn` was the first to be sent, all that it wrote, and its calls' results.
    pub fn of_turn(log: &LineLog, turn: &TurnRow) -> Self {
        let mut selection = Self::default();
        selection.responses.insert(turn.id);
        for (index, piece) in log.pieces.iter().enumerate() {
            let is_message = piece.item.tool.is_none() && !piece.item.source.is_model_output();
            let is_new = piece.thread.is_main() && piece.item.turn + 1 == turn.turn;
            if is_message && is_new {
                selection.pieces.insert(as_prompt(log, index).unwrap_or(index));
            } else if piece.response == Some(turn.id) {
                selection.pieces.insert(index);
            }
        }
        selection.add_other_halves(log);
        selection
    }

    pub fn pieces<'a>(&self, log: &'a LineLog) -> Vec<&'a Piece> {
        self.pieces.iter().map(|&index| &log.pieces[index]).collect()
    }

    fn add_other_halves(&mut self, log: &LineLog) {
        let exchanges: Set<usize> = self.pieces(log).iter().map(|piece| piece.exchange).collect();
        for (index, piece) in log.pieces.iter().enumerate() {
            if exchanges.contains(&piece.exchange) {
                self.pieces.insert(index);
            }
        }
    }
}

/// The index of the first summary from `first` on, unless the model wrote something before it.
fn summary_from(log: &LineLog, first: usize) -> Option<usize> {
    for (index, piece) in log.pieces.iter().enumerate().skip(first) {
        if piece.item.source == ItemSource::Summary {
            return Some(index);
        }
        if piece.item.source.is_model_output() && piece.thread.is_main() {
            break;
        }
    }
    None
}

/// Some formats log a prompt first as text of unknown origin. For the index of such a copy, this
/// gives that of the prompt, which is the one that is counted.
fn as_prompt(log: &LineLog, index: usize) -> Option<usize> {
    let copy = &log.pieces[index];
    if copy.item.name != USER_ROLE_TEXT {
        return None;
    }
    let mut later =
        log.pieces[index..].iter().take_while(|later| !later.item.source.is_model_output());
    let offset = later
        .position(|later| later.item.source == ItemSource::Prompt && later.size == copy.size)?;
    Some(index + offset)
}
