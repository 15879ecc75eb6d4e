//! Puts a log's text into a note, so that none of it can pass for the note's own, and only the
//! user's can pass for the user's.
//!
//! Every line of a quote has a prefix, and an inline quote has no line break or backtick. So there
//! is no closing mark for a text to forge.

use std::borrow::Cow;

use crate::model::figures::grouped;
use crate::model::redact::masked;
use crate::render::text::{is_control, plain};

pub const USER_PREFIX: &str = ">";
pub const DATA_PREFIX: &str = "|";
/// A length that cuts nothing.
pub const WHOLE: usize = usize::MAX;
/// Saying that less than this is left out would save no room.
const LEAST_CUT: usize = 60;
const LONGEST_WORD: usize = 24;

#[derive(Clone, Copy)]
pub struct Quoter {
    /// Secrets are masked, before anything is cut.
    pub redacts: bool,
}

impl Quoter {
    /// A person's words, cut in the middle to about `most` characters.
    pub fn user(self, text: &str, most: usize) -> String {
        prefixed(USER_PREFIX, &cut_middle(self.masked(text).trim(), most))
    }

    /// The agent's or a tool's text, cut in the middle to about `most` characters.
    pub fn data(self, text: &str, most: usize) -> String {
        let text = self.masked(text);
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        prefixed(DATA_PREFIX, &without_tags(&cut_middle(&lines.join("\n"), most)))
    }

    /// The first `most` characters of `text`, in backticks.
    pub fn inline(self, text: &str, most: usize) -> String {
        in_backticks(&cut_end(self.masked(text).trim(), most))
    }

    /// The last `most` characters of `text`, in backticks.
    pub fn inline_end(self, text: &str, most: usize) -> String {
        let text = self.masked(text);
        let text = text.trim();
        match text.char_indices().nth_back(most) {
            Some((start, _)) => in_backticks(&format!("…{}", &text[start..])),
            None => in_backticks(text),
        }
    }

    pub fn masked(self, text: &str) -> Cow<'_, str> {
        if self.redacts { masked(text).into() } else { text.into() }
    }
}

pub fn cut_end(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Keeps more of the head than of the tail. A request often ends with its question.
fn cut_middle(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most.saturating_add(LEAST_CUT) {
        return text.to_owned();
    }
    let head: String = text.chars().take(most - most / 3).collect();
    let tail: String = text.chars().skip(length - most / 3).collect();
    // Where it can, the cut falls between words.
    let head = head
        .rsplit_once(char::is_whitespace)
        .filter(|(_, part)| part.len() < LONGEST_WORD)
        .map_or(&*head, |(words, _)| words);
    let tail = tail
        .split_once(char::is_whitespace)
        .filter(|(part, _)| part.len() < LONGEST_WORD)
        .map_or(&*tail, |(_, words)| words);
    let cut = length - head.chars().count() - tail.chars().count();
    format!("{head} [… {} characters cut …] {tail}", grouped(cut as u64))
}

fn prefixed(prefix: &str, text: &str) -> String {
    let mut lines = Vec::new();
    for line in text.lines() {
        let line = format!("{prefix} {}", visible(&line.replace('\t', "    ")));
        lines.push(line.trim_end().to_owned());
    }
    lines.join("\n")
}

fn in_backticks(text: &str) -> String {
    format!("`{}`", without_tags(&visible(text)).replace('`', "'"))
}

/// Unicode's tag characters spell out text that a model reads and a person does not see.
fn visible(line: &str) -> String {
    let is_hidden =
        |letter: char| is_control(letter) || matches!(letter, '\u{e0000}'..='\u{e007f}');
    plain(line).replace(is_hidden, "\u{fffd}")
}

/// A host wraps the note in tags of its own, which data must neither close nor open.
fn without_tags(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let is_before_name = letters
            .peek()
            .is_some_and(|next| next.is_alphabetic() || matches!(next, '/' | '|' | '!'));
        safe.push(if letter == '<' && is_before_name { '‹' } else { letter });
    }
    safe
}
