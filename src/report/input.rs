//! What was read, and what could not be.

use schemars::JsonSchema;
use serde::Serialize;

use crate::format::RecordWarning;
use crate::read::{Cursor, Reader};

const LINES_NAMED: usize = 10;

/// Totals over the session's file and its subagents' files.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Input {
    pub files: u64,
    /// After decompression.
    pub bytes: u64,
    pub records: u64,
    pub damaged_lines: u64,
    /// Records of a type that ctxrot does not know. They are never taken for conversation.
    pub unknown_records: u64,
    /// What is also printed to standard error.
    pub warnings: Vec<String>,
}

impl Input {
    pub fn of(reader: &Reader) -> Self {
        let mut input = Self::default();
        for (path, cursor) in reader.files() {
            input.files += 1;
            input.bytes += cursor.offset;
            input.records += cursor.records;
            input.damaged_lines += cursor.damaged_lines;
            input.unknown_records += cursor.unknown_records;
            input
                .warnings
                .extend(warnings(cursor).map(|warning| format!("{}: {warning}", path.display())));
        }
        input
    }
}

fn warnings(cursor: &Cursor) -> impl Iterator<Item = String> {
    let damaged = (cursor.damaged_lines > 0).then(|| {
        let lines =
            cursor.first_damaged.iter().map(|(line, damage)| format!("line {line} ({damage})"));
        let plural = if cursor.damaged_lines == 1 { "" } else { "s" };
        format!(
            "skipped what is damaged in {} line{plural}: {}",
            cursor.damaged_lines,
            list(lines, cursor.damaged_lines)
        )
    });
    let odd = (cursor.odd_lines > 0).then(|| {
        let line = |(line, oddity): &(u64, RecordWarning)| match oddity {
            RecordWarning::Count => {
                format!("line {line} (a token count that is not a possible number)")
            }
            RecordWarning::NewerVersion => {
                format!("line {line} (a format version that needs a newer ctxrot)")
            }
        };
        format!(
            "left out what could not be used: {}",
            list(cursor.first_odd.iter().map(line), cursor.odd_lines)
        )
    });
    let failure = cursor.failure.as_ref().map(|failure| format!("not read to its end: {failure}"));
    let is_foreign = cursor.records > 0 && cursor.unknown_records == cursor.records;
    let foreign =
        is_foreign.then(|| "no record is of a known type. Check --input-format".to_owned());
    [damaged, odd, failure, foreign].into_iter().flatten()
}

fn list(lines: impl Iterator<Item = String>, total: u64) -> String {
    let named = lines.take(LINES_NAMED).collect::<Vec<_>>().join(", ");
    match total.saturating_sub(LINES_NAMED as u64) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
