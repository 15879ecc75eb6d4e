//! Why a log could not be read, in the command line's words. `crate::error` has the library's.

use std::io;
use std::path::{Path, PathBuf};

/// The message names the log, the cause and what to try.
#[derive(Debug, thiserror::Error)]
#[error("{}: {failure}", .path.as_deref().unwrap_or(Path::new("standard input")).display())]
pub struct ReadError {
    /// `None` for a stream.
    pub path: Option<PathBuf>,
    pub failure: ReadFailure,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadFailure {
    #[error("no such file. Check the path, or run `ctxrot sessions` to list your sessions")]
    Missing(io::Error),
    #[error("this is a folder, not a file. Name a transcript in it, or search it with --dir")]
    Folder(io::Error),
    #[error(
        "the file is empty. If the agent has only just started, try again after its first reply"
    )]
    Empty,
    #[error(
        "this is an SQLite database, but not one of OpenCode's or the Python ctxrot's in a plain file. \
         Pass that file itself, or an export"
    )]
    Sqlite,
    /// With the first damaged line in brackets, if there is one.
    #[error(
        "not a transcript in any known format{0}. Pass an agent's JSONL log, \
         or name its format with --input-format"
    )]
    UnknownFormat(String),
    #[error("{0}. Run `ctxrot sessions` to list the sessions that can be read")]
    Unsupported(Refusal),
    /// The log does not hold the session that was asked for, or holds several that match.
    #[error("{0}")]
    Session(String),
    #[error("cannot be read: {0}")]
    Io(io::Error),
}

/// What a log is that is known, and not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("this is {name}, which {}", if *.is_session { "ctxrot cannot read" } else { "is no transcript" })]
pub struct Refusal {
    pub name: &'static str,
    /// Whether it records model calls, which a total then lacks.
    pub is_session: bool,
}

impl ReadFailure {
    /// No record could be read, and `line` is the first that was damaged.
    pub fn only_damage(line: u64, damage: impl std::fmt::Display) -> Self {
        Self::UnknownFormat(format!(" (line {line}: {damage})"))
    }
}

impl From<io::Error> for ReadFailure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing(error),
            io::ErrorKind::IsADirectory => Self::Folder(error),
            _ => Self::Io(error),
        }
    }
}

impl ReadError {
    pub fn new(path: &Path, failure: ReadFailure) -> Self {
        Self { path: Some(path.to_owned()), failure }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.failure, ReadFailure::Missing(_))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.failure, ReadFailure::Empty)
    }
}
