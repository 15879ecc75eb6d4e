//! The event builder's methods for tool results. They keep a result's hash, its lines, and whether
//! it is an error that can be told from others.

use super::builder::EventBuilder;
use super::content::{AsText, join_lines};
use crate::json::{Json, Text};
use crate::model::content::{ContentKind, ResultLines, ToolResult};
use crate::model::id::Digest;

/// Shorter errors, such as `Exit code 1`, say too little to be called the same.
const DISTINCTIVE_ERROR_CHARS: usize = 40;

/// What hosts say of a call that was refused or stopped, and so did not fail by itself.
const DENIALS: [&str; 7] = [
    "The user doesn't want to",
    "[Request interrupted by user",
    "Permission to use ",
    "Permission for this ",
    "User cancelled",
    "rejected by user",
    "Sibling tool call errored",
];
/// How far into an error a denial is looked for.
const DENIAL_BYTES: usize = 200;

/// A host may append a reminder of a few lines to a listing.
const TRAILER_LINES: usize = 12;

impl EventBuilder {
    /// Adds a result whose text is all of `texts`, and fills in its lines and hashes.
    pub fn add_tool_result<'a>(&mut self, result: ToolResult, texts: &[impl AsText<'a>]) {
        self.add_wrapped_tool_result(result, texts, texts);
    }

    /// Adds a result that is a string, or any other value.
    pub fn add_json_tool_result(&mut self, result: ToolResult, value: Json<'_>) {
        match value.string() {
            Some(text) => self.add_tool_result(result, &[text]),
            None => self.add_tool_result(result, &[&value.to_text()]),
        }
    }

    /// Adds a result that the host has wrapped in timings and ids. Its size is that of `texts`. Its
    /// lines and hashes are those of `output`, which is the part that the tool itself wrote.
    pub fn add_wrapped_tool_result<'a>(
        &mut self,
        mut result: ToolResult,
        texts: &[impl AsText<'a>],
        output: &[impl AsText<'a>],
    ) {
        if !self.wants_content() {
            return;
        }
        if result.lines == ResultLines::Unknown {
            result.lines = lines_in(output.first().map(|&text| text.into()).unwrap_or_default());
        }
        if result.failed {
            let error = join_lines(output);
            if !is_denial(&error) {
                result.hash = Some(hash_of(output));
                result.error_hash = error_hash(&error);
            }
        } else {
            result.hash = Some(hash_of(output));
        }
        self.add_text(ContentKind::ToolResult(result), texts);
    }

    /// Adds a result as frameworks log it: its `output` or else only its size in `bytes`, and any
    /// `error` apart from that.
    pub fn add_framework_tool_result(
        &mut self,
        mut result: ToolResult,
        output: Json<'_>,
        error: Json<'_>,
        bytes: Option<u64>,
    ) {
        let error = error.to_text();
        result.failed = !error.is_empty();
        if result.failed {
            result.error = Some(error.as_ref().into());
        }
        if !output.is_some() {
            result.error_hash = error_hash(&error);
            self.add_uncaptured(ContentKind::ToolResult(result), bytes.unwrap_or(0));
            return;
        }
        let text = output.to_text();
        if result.failed && text.is_empty() {
            self.add_wrapped_tool_result(result, &[""], &[&error]);
        } else {
            self.add_tool_result(result, &[&text]);
        }
    }
}

/// The hash by which a failed result with this text is told from others. `None` for a denial, and
/// for a short error.
pub fn hash_of_error(error: &str) -> Option<Digest> {
    if is_denial(error) { None } else { error_hash(error) }
}

fn hash_of<'a>(texts: &[impl AsText<'a>]) -> Digest {
    let mut hash = 0;
    for &text in texts {
        hash = text.into().hash(hash);
    }
    Digest(hash)
}

fn is_denial(error: &str) -> bool {
    let opening = &error[..error.floor_char_boundary(DENIAL_BYTES)];
    DENIALS.iter().any(|denial| opening.contains(denial))
}

/// A hash that ignores digits, or `None` for a short error.
fn error_hash(error: &str) -> Option<Digest> {
    let is_distinctive = error.chars().nth(DISTINCTIVE_ERROR_CHARS - 1).is_some();
    if !is_distinctive {
        return None;
    }
    let without_digits: Vec<u8> = error.bytes().filter(|byte| !byte.is_ascii_digit()).collect();
    Some(Digest::of(without_digits))
}

/// The range of a numbered listing, or else the number of lines before any blank ones at the end.
fn lines_in(text: Text<'_>) -> ResultLines {
    if let Some(numbered) = numbered_lines(text) {
        return numbered;
    }
    let blank_at_end = text.lines().rev().take_while(|line| line.trim().is_empty()).count();
    ResultLines::Count(text.line_breaks().saturating_sub(blank_at_end) as u32 + 1)
}

fn numbered_lines(text: Text<'_>) -> Option<ResultLines> {
    let first = line_number(&text.lines().next()?)?;
    let last = text.lines().rev().take(TRAILER_LINES).find_map(|line| line_number(&line))?;
    if first <= last { Some(ResultLines::Numbered(first, last)) } else { None }
}

/// The number that a line of a listing starts with, as in `  40→text`.
fn line_number(line: &str) -> Option<u32> {
    let line = line.trim_start_matches(' ');
    let digit_count = line.bytes().take_while(u8::is_ascii_digit).count();
    let (digits, rest) = line.split_at(digit_count);
    if rest.starts_with(['\t', '→']) { digits.parse().ok() } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numbered_listing_gives_its_range() {
        let lines_in = |text: &str| lines_in(text.into());
        assert_eq!(lines_in("    40→a\n    41→b\n\n<reminder>\n"), ResultLines::Numbered(40, 41));
        assert_eq!(lines_in("1\ta\n2\tb"), ResultLines::Numbered(1, 2));
        assert_eq!(lines_in("1 error\n2 warnings\n"), ResultLines::Count(2));
    }

    #[test]
    fn errors_match_without_their_digits() {
        let error = |n| error_hash(&format!("connection to the database timed out after {n} ms"));
        assert_eq!(error(5), error(1200));
        assert!(error(5).is_some());
        assert_eq!(error_hash("Exit code 1"), None);
        assert!(is_denial("The user doesn't want to proceed with this tool use."));
    }
}
