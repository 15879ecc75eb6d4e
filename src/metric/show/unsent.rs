//! Lines that hold nothing that a model saw.

use super::question::LogLines;
use crate::model::event::LogOnly;
use crate::report::agent::Agent;
use crate::report::show::UnsentLine;
use crate::report::turns::TurnRow;
use crate::session::line_log::{LineLog, RecordExtra};

/// The last line of the longest of the session's files.
pub fn last_line(log: &LineLog, files: &[LogLines]) -> u64 {
    let mut last = log.records.iter().map(|record| record.line).max().unwrap_or(0);
    if log.is_replayed {
        return last;
    }
    for file in files {
        let last_damaged = file.damaged.last().map_or(0, |(line, _)| *line);
        last = last.max(file.count).max(last_damaged);
    }
    last
}

/// Leaves the record's type out.
pub fn unsent_line(log: &LineLog, files: &[LogLines], turns: &[TurnRow], line: u64) -> UnsentLine {
    let mut damaged = files.iter().flat_map(|file| &file.damaged);
    let damage = damaged.find(|(damaged_line, _)| *damaged_line == line && !log.is_replayed);
    let holds = if let Some((_, damage)) = damage {
        format!("damage ({damage})")
    } else if let Some(record) = log.records.iter().rfind(|record| record.line == line) {
        describe(record.extra).to_owned()
    } else {
        "no record of this session, or only the middle of one".to_owned()
    };
    let turn_lines = turns.iter().filter(|turn| turn.agent == Agent::Main).map(|turn| turn.line);
    let lines = log.pieces.iter().map(|piece| piece.item.line).chain(turn_lines);
    let nearest_line = lines.min_by_key(|other| (other.abs_diff(line), *other));
    UnsentLine { holds, record_type: None, nearest_line }
}

fn describe(extra: RecordExtra) -> &'static str {
    match extra {
        RecordExtra::Nothing | RecordExtra::LogOnly(LogOnly::Other) => "the host's own bookkeeping",
        RecordExtra::LogOnly(LogOnly::Progress) => "a progress report",
        RecordExtra::LogOnly(LogOnly::Snapshots) => "a snapshot of files",
        RecordExtra::LogOnly(LogOnly::Sidechains) => "a subagent's record",
        RecordExtra::LogOnly(LogOnly::ToolMetadata) => "a copy of a tool's result, for display",
        RecordExtra::LogOnly(LogOnly::Requests) => "a copy of a request",
        RecordExtra::LogOnly(LogOnly::Hooks) => "the record of a hook",
        RecordExtra::Counts => "token counts that add no turn to this session",
        RecordExtra::Repeat => "a second copy of an earlier record",
        RecordExtra::Removal => "the host's note that it took something out of the context",
        RecordExtra::Compaction => "the marker of a compaction",
    }
}
