//! Reads the note that a session began with, so that the next note goes on from it.

use super::layout::{ENDING, FOLDER_LABEL, Section, TITLE};
use super::quoting::{DATA_PREFIX, USER_PREFIX};
use crate::model::paths;
use crate::session::work_log::{WorkEntry, WorkKind};

/// A note that the agent reads from a file counts in so many of the first turns.
const OPENING_TURNS: u64 = 5;

#[derive(Default)]
pub struct EarlierNote {
    /// The note came in a prompt or from a hook. Anyone could have written one that is in a file.
    is_from_user: bool,
    lines: Vec<String>,
}

/// A line of the note's own, and the quote below it.
pub struct Quote<'a> {
    pub label: &'a str,
    pub text: String,
    pub is_users: bool,
}

/// `text` without the note in it, if it holds one.
pub fn without_note(text: &str) -> String {
    match split_at_note(text) {
        Some([before, _, after]) => format!("{}\n{}", before.trim_end(), after.trim_start()),
        None => text.to_owned(),
    }
}

/// What comes before a note, its body, and what comes after.
fn split_at_note(text: &str) -> Option<[&str; 3]> {
    let (before, rest) = text.split_once(TITLE)?;
    let is_ending = |(offset, _): &(usize, &str)| {
        let start_of_line = rest[..*offset].rsplit('\n').next().unwrap_or_default();
        !start_of_line.contains(['>', '|', '`', ';'])
    };
    let (end, _) = rest.match_indices(ENDING).find(is_ending)?;
    Some([before, &rest[..end], &rest[end + ENDING.len()..]])
}

impl EarlierNote {
    /// The last note that the session was given, or an empty one.
    pub fn among(entries: &[&WorkEntry]) -> Self {
        let mut found = Self::default();
        for entry in entries {
            let is_early = entry.turn <= OPENING_TURNS;
            let (text, is_from_user) = match &entry.kind {
                WorkKind::Prompt => (&*entry.text, true),
                WorkKind::Notice(kind) if is_early => {
                    let is_hooks = kind.contains("hook") || kind == "developer_message";
                    (&*entry.text, is_hooks && entry.turn == 0)
                }
                WorkKind::Call(logged) if is_early && logged.is_read() => {
                    (logged.result_text(), false)
                }
                _ => continue,
            };
            if let Some([_, body, _]) = split_at_note(text)
                && (is_from_user || !found.is_from_user)
            {
                found = Self { is_from_user, lines: lines_of(body) };
            }
        }
        found
    }

    pub fn if_from_user(self) -> Self {
        if self.is_from_user { self } else { Self::default() }
    }

    fn section(&self, section: Section) -> impl Iterator<Item = &str> {
        let lines = self.lines.iter().map(String::as_str);
        let below = lines.skip_while(move |line| *line != section.heading()).skip(1);
        below.take_while(|line| !line.starts_with("## "))
    }

    pub fn quotes(&self, section: Section) -> Vec<Quote<'_>> {
        let mut quotes: Vec<Quote<'_>> = Vec::new();
        for line in self.section(section) {
            let quoted = line.strip_prefix(USER_PREFIX).or(line.strip_prefix(DATA_PREFIX));
            if let Some(quoted) = quoted
                && let Some(quote) = quotes.last_mut()
            {
                quote.text += quoted.strip_prefix(' ').unwrap_or(quoted);
                quote.text.push('\n');
                quote.is_users &= line.starts_with(USER_PREFIX);
            } else if !line.is_empty() {
                quotes.push(Quote {
                    label: line,
                    text: String::new(),
                    is_users: self.is_from_user,
                });
            }
        }
        quotes.retain(|quote| !quote.text.is_empty());
        quotes
    }

    /// The items of a list: what stands before each one's backticks, and what is in them.
    pub fn items(&self, section: Section) -> impl Iterator<Item = (&str, &str)> {
        self.section(section).filter_map(|line| inline_quote(line.strip_prefix("- ")?))
    }

    pub fn files(&self, section: Section) -> Vec<String> {
        let mut place = self.items(Section::Place);
        let folder = place.find(|(label, _)| *label == FOLDER_LABEL).map(|(_, folder)| folder);
        let resolved = |file: &str| match folder {
            Some(folder) if !paths::is_absolute(file) => format!("{folder}/{file}"),
            _ => file.to_owned(),
        };
        self.items(section).map(|(_, file)| resolved(file)).collect()
    }
}

/// What stands before the first backticks of `line`, and what is in them.
pub fn inline_quote(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.split_once('`')?;
    Some((label, rest.split_once('`')?.0))
}

/// Undoes what a host does to a text: it may escape angle brackets, or number the lines.
fn lines_of(body: &str) -> Vec<String> {
    let is_escaped = !body.contains('>');
    let mut lines = Vec::new();
    for line in body.lines() {
        let after_number =
            line.trim_start().trim_start_matches(|letter: char| letter.is_ascii_digit());
        let line = after_number.strip_prefix(['\t', '→']).unwrap_or(line).trim_end();
        lines.push(if is_escaped {
            line.replace("&gt;", ">").replace("&lt;", "<")
        } else {
            line.to_owned()
        });
    }
    lines
}
