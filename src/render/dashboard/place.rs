//! A place in a session, as `show` is asked for it.

use crate::metric::show::question::Position;
use crate::model::collections::Name;
use crate::report::detail::{CallRow, SessionDetail};

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub position: Position,
    /// The position is in this subagent's transcript, if it has one of its own.
    pub subagent: Option<Name>,
    /// Long text is wanted whole.
    pub is_full: bool,
}

impl Place {
    pub fn of_line(line: u64) -> Self {
        Self { position: Position::Line(line), subagent: None, is_full: false }
    }

    /// A turn of the main thread goes by its line, unless the log has other turns on that line.
    pub fn of_turn(turn: u64, line: u64, detail: &SessionDetail) -> Self {
        let on_line = detail.context_by_turn.iter().filter(|other| other.line == line).count();
        if turn == 0 || on_line <= 1 {
            return Self::of_line(line);
        }
        Self { position: Position::Turn(turn), subagent: None, is_full: false }
    }

    pub fn of_call(call: &CallRow, detail: &SessionDetail) -> Self {
        let subagent = call.thread.subagent().cloned();
        Self { subagent, ..Self::of_turn(call.turn, call.usage_line, detail) }
    }
}
