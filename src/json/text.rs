//! Text that can be measured, hashed and looked into at its ends without being decoded.

use std::borrow::Cow;

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::escape::{SHORT_ESCAPE, unescape};
use super::string::EscapedString;

/// A string of a parsed text, or any other `str`.
#[derive(Clone, Copy, Default)]
pub struct Text<'a> {
    /// The text as it is written, without quotes.
    pub(super) spelling: &'a str,
    /// Set if `spelling` has JSON escapes.
    pub(super) escaped: Option<&'a EscapedString>,
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Text<'a> {
    fn from(text: &'a T) -> Self {
        Self { spelling: text.as_ref(), escaped: None }
    }
}

impl<'a> Text<'a> {
    /// The length that the text has when it is decoded, in bytes.
    pub fn len(self) -> usize {
        match self.escaped {
            Some(escaped) => escaped.length as usize,
            None => self.spelling.len(),
        }
    }

    /// The text itself. Escapes are undone on the first call, and the result is kept.
    #[inline]
    pub fn decoded(self) -> &'a str {
        match self.escaped {
            Some(escaped) => escaped.decoded.get_or_init(|| unescape(self.spelling)),
            None => self.spelling,
        }
    }

    /// The hash, from `seed`, of the text's spelling in compact JSON. So the hash is the same for
    /// any JSON spelling of the text, but is not that of the same text from outside JSON.
    pub fn hash(self, seed: u64) -> u64 {
        let is_compact = self.escaped.is_none_or(|escaped| escaped.is_compact);
        if is_compact {
            return xxh3_64_with_seed(self.spelling.as_bytes(), seed);
        }
        let quoted = Value::from(self.decoded()).to_string();
        let compact_spelling = &quoted.as_bytes()[1..quoted.len() - 1];
        xxh3_64_with_seed(compact_spelling, seed)
    }

    /// Whether the text opens with `opening`, which must need no escapes. Nothing is decoded.
    pub fn opens_with(self, opening: &str) -> bool {
        self.spelling.starts_with(opening)
    }

    pub fn line_breaks(self) -> usize {
        match self.escaped {
            Some(escaped) => escaped.line_breaks as usize,
            None => memchr::memchr_iter(b'\n', self.spelling.as_bytes()).count(),
        }
    }

    /// The text split at each `\n`. Only the lines that are taken are decoded.
    pub fn lines(self) -> TextLines<'a> {
        // A compact spelling can be split as it is, since it has one way to write a line break.
        let is_escaped = self.escaped.is_some_and(|escaped| escaped.is_compact);
        let whole = if is_escaped { self.spelling } else { self.decoded() };
        TextLines { rest: Some(whole), is_escaped }
    }
}

/// The lines of a [`Text`], from either end.
pub struct TextLines<'a> {
    /// `None` once the last line has been taken.
    rest: Option<&'a str>,
    /// `rest` is spelled as in compact JSON, and is not decoded.
    is_escaped: bool,
}

impl<'a> TextLines<'a> {
    /// The offset of each line break in `text`.
    fn line_breaks(&self, text: &'a str) -> impl DoubleEndedIterator<Item = usize> + use<'a> {
        let is_escaped = self.is_escaped;
        let bytes = text.as_bytes();
        let first_byte = if is_escaped { b'\\' } else { b'\n' };
        memchr::memchr_iter(first_byte, bytes)
            .filter(move |&at| !is_escaped || starts_escaped_line_break(bytes, at))
    }

    /// What follows the line break at the offset `at`.
    fn after_line_break(&self, text: &'a str, at: usize) -> &'a str {
        let length = if self.is_escaped { SHORT_ESCAPE } else { 1 };
        &text[at + length..]
    }

    fn decode(&self, line: &'a str) -> Cow<'a, str> {
        if self.is_escaped && line.contains('\\') {
            Cow::Owned(unescape(line))
        } else {
            Cow::Borrowed(line)
        }
    }
}

/// Whether the backslash at the offset `at` is followed by `n`, and is not itself escaped.
#[inline]
fn starts_escaped_line_break(bytes: &[u8], at: usize) -> bool {
    if bytes.get(at + 1) != Some(&b'n') {
        return false;
    }
    let backslashes_before = bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
    backslashes_before % 2 == 0
}

impl<'a> Iterator for TextLines<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let Some(at) = self.line_breaks(rest).next() else {
            self.rest = None;
            return Some(self.decode(rest));
        };
        self.rest = Some(self.after_line_break(rest, at));
        Some(self.decode(&rest[..at]))
    }
}

impl DoubleEndedIterator for TextLines<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let Some(at) = self.line_breaks(rest).next_back() else {
            self.rest = None;
            return Some(self.decode(rest));
        };
        self.rest = Some(&rest[..at]);
        Some(self.decode(self.after_line_break(rest, at)))
    }
}
