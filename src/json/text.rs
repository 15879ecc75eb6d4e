//! Text that can be measured, hashed and looked into at its ends without being decoded.

use std::borrow::Cow;

use super::string::{Escaped, unescape};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy, Default)]
pub struct Text<'a> {
    pub(super) spelling: &'a str,
    /// Set if `spelling` has JSON escapes.
    pub(super) escaped: Option<&'a Escaped>,
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Text<'a> {
    fn from(text: &'a T) -> Self {
        Self { spelling: text.as_ref(), escaped: None }
    }
}

impl<'a> Text<'a> {
    pub fn len(self) -> usize {
        self.escaped.map_or(self.spelling.len(), |escaped| escaped.length as usize)
    }

    #[inline]
    pub fn decoded(self) -> &'a str {
        match self.escaped {
            Some(escaped) => escaped.text.get_or_init(|| unescape(self.spelling)),
            None => self.spelling,
        }
    }

    /// The text's hash, from `seed`. It is the same for any JSON spelling of the text, but is
    /// not that of the same text from outside JSON.
    pub fn hash(self, seed: u64) -> u64 {
        if self.escaped.is_none_or(|escaped| escaped.is_compact) {
            return xxh3_64_with_seed(self.spelling.as_bytes(), seed);
        }
        let quoted = serde_json::Value::from(self.decoded()).to_string();
        xxh3_64_with_seed(&quoted.as_bytes()[1..quoted.len() - 1], seed)
    }

    pub fn line_breaks(self) -> usize {
        let count = || memchr::memchr_iter(b'\n', self.spelling.as_bytes()).count();
        self.escaped.map_or_else(count, |escaped| escaped.line_breaks as usize)
    }

    /// The text split at each `\n`. Only the lines that are taken are decoded.
    pub fn lines(self) -> Lines<'a> {
        let is_escaped = self.escaped.is_some_and(|escaped| escaped.is_compact);
        Lines { rest: Some(if is_escaped { self.spelling } else { self.decoded() }), is_escaped }
    }
}

pub struct Lines<'a> {
    rest: Option<&'a str>,
    is_escaped: bool,
}

impl<'a> Lines<'a> {
    /// What comes before and after each line break in `text`.
    fn splits(
        &self,
        text: &'a str,
    ) -> impl DoubleEndedIterator<Item = (&'a str, &'a str)> + use<'a> {
        let (is_escaped, bytes) = (self.is_escaped, text.as_bytes());
        memchr::memchr_iter(if is_escaped { b'\\' } else { b'\n' }, bytes)
            .filter(move |&at| {
                let backslashes = || bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\');
                !is_escaped || bytes.get(at + 1) == Some(&b'n') && backslashes().count() % 2 == 0
            })
            .map(move |at| (&text[..at], &text[at + 1 + usize::from(is_escaped)..]))
    }

    fn decode(&self, line: &'a str) -> Cow<'a, str> {
        if self.is_escaped && line.contains('\\') { unescape(line).into() } else { line.into() }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let split = self.splits(rest).next();
        self.rest = split.map(|(_, after)| after);
        Some(self.decode(split.map_or(rest, |(line, _)| line)))
    }
}

impl DoubleEndedIterator for Lines<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let split = self.splits(rest).next_back();
        self.rest = split.map(|(before, _)| before);
        Some(self.decode(split.map_or(rest, |(_, line)| line)))
    }
}
