//! How a transcript is read, and what is kept of it.

use std::sync::Arc;

use super::neighbours::Neighbours;
use crate::format::{Detail, Format, Tokenizer};
use crate::input::source::Strategy;
use crate::session::Rules;

/// Told of each block that is read, by its length.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Options {
    pub strategy: Strategy,
    pub rules: Rules,
    /// Detected by content if `None`.
    pub format: Option<&'static Format>,
    pub tokenizer: Option<Tokenizer>,
    pub detail: Detail,
    /// Keep every turn and item, and not only those in context.
    pub keeps_history: bool,
    /// The files may grow: hold back a half-written line, and be ready to resume.
    pub follows: bool,
    /// Which of a file's sessions to report on.
    pub session: Option<String>,
    pub progress: Option<Progress>,
    /// Shared by the readers of one run over many sessions.
    pub neighbours: Option<Arc<Neighbours>>,
}

impl Options {
    pub fn with_history(self) -> Self {
        Self { keeps_history: true, ..self }
    }

    pub fn keeps_text(&self) -> bool {
        self.detail == Detail::Text
    }

    /// The history, and a journal of every call with its text.
    pub fn with_text(self) -> Self {
        Self { detail: Detail::Text, ..self.with_history() }
    }
}
