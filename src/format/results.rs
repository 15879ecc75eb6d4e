//! What is kept of a tool's result: its hash, its lines, and whether it is an error worth telling.

use std::borrow::Cow;

use super::builder::{AsText, EventBuilder, joined};
use crate::json::{Json, Text};
use crate::model::event::{ContentKind, ResultLines, ToolResult};
use crate::model::id::Digest;

/// Shorter errors, such as `Exit code 1`, say too little to be called the same.
const TELLING_ERROR_CHARS: usize = 40;

impl EventBuilder {
    pub(super) fn result<'a>(&mut self, outcome: ToolResult, texts: &[impl AsText<'a>]) {
        self.framed_result(outcome, texts, texts);
    }

    /// A result that is a string, or any other value.
    pub(super) fn json_result(&mut self, outcome: ToolResult, value: Json<'_>) {
        match value.string() {
            Some(text) => self.result(outcome, &[text]),
            None => self.result(outcome, &[&value.to_text()]),
        }
    }

    /// Completes `outcome` from `output`: the part of `texts` that the tool itself wrote, without
    /// the timings and ids that a host puts around it.
    pub(super) fn framed_result<'a>(
        &mut self,
        mut outcome: ToolResult,
        texts: &[impl AsText<'a>],
        output: &[impl AsText<'a>],
    ) {
        if !self.wants_content() {
            return;
        }
        outcome.lines = lines_in(output.first().map(|&text| text.into()).unwrap_or_default());
        let error = outcome.failed.then(|| joined(output));
        if !error.as_deref().is_some_and(is_denial) {
            outcome.hash = Some(
                output.iter().fold(Digest::default(), |id, &text| Digest(text.into().hash(id.0))),
            );
            outcome.error_hash = error.as_deref().and_then(error_hash);
        }
        self.text(ContentKind::ToolResult(outcome), texts);
    }

    /// A result as frameworks log it: its text or only its size, and any error apart from it.
    pub(super) fn reported_result(
        &mut self,
        outcome: ToolResult,
        output: Json<'_>,
        error: Json<'_>,
        bytes: Option<u64>,
    ) {
        let message = Some(error.to_text()).filter(|message| !message.is_empty());
        let outcome = ToolResult {
            failed: message.is_some(),
            error: message.as_deref().map(Into::into),
            ..outcome
        };
        let text = output.to_text();
        match message.as_deref() {
            _ if !output.is_some() => {
                let error_hash = message.as_deref().and_then(error_hash);
                self.uncaptured(
                    ContentKind::ToolResult(ToolResult { error_hash, ..outcome }),
                    bytes.unwrap_or(0),
                );
            }
            Some(message) if text.is_empty() => self.framed_result(outcome, &[""], &[message]),
            _ => self.result(outcome, &[&text]),
        }
    }
}

fn is_denial(error: &str) -> bool {
    const DENIALS: [&str; 7] = [
        "The user doesn't want to",
        "[Request interrupted by user",
        "Permission to use ",
        "Permission for this ",
        "User cancelled",
        "rejected by user",
        "Sibling tool call errored",
    ];
    let opening = &error[..error.floor_char_boundary(200)];
    DENIALS.iter().any(|denial| opening.contains(denial))
}

fn error_hash(error: &str) -> Option<Digest> {
    error.chars().nth(TELLING_ERROR_CHARS - 1)?;
    Some(Digest::of(error.bytes().filter(|byte| !byte.is_ascii_digit()).collect::<Vec<_>>()))
}

fn lines_in(text: Text<'_>) -> ResultLines {
    // A host may append a reminder of a few lines to a listing.
    const TRAILER_LINES: usize = 12;
    let number = |line: Cow<'_, str>| {
        let line = line.trim_start_matches(' ');
        let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
        digits.parse().ok().filter(|_| rest.starts_with(['\t', '→']))
    };
    let last = || text.lines().rev().take(TRAILER_LINES).find_map(number);
    match text.lines().next().and_then(number).and_then(|first| Some((first, last()?))) {
        Some((first, last)) if first <= last => ResultLines::Numbered(first, last),
        _ => {
            let blank = text.lines().rev().take_while(|line| line.trim().is_empty()).count();
            ResultLines::Count(text.line_breaks().saturating_sub(blank) as u32 + 1)
        }
    }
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
