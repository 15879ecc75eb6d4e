//! Why a transcript could not be read.

use std::io;
use std::path::{Path, PathBuf};

/// Why a transcript could not be read. The message names the path, the cause and what to try.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("no such file. Check the path, or run `ctxrot sessions` to list your sessions")]
    Missing,
    #[error("this is a folder, not a file. Name a transcript in it, or search it with --dir")]
    Folder,
    #[error(
        "the file is empty. If the agent has only just started, try again after its first reply"
    )]
    Empty,
    #[error(
        "this is an SQLite database, which is not read. If the Python ctxrot wrote it, \
         run that tool's `export --all --format ctxrot` and pass the result"
    )]
    Sqlite,
    #[error(
        "not a transcript in any known format{0}. Pass an agent's JSONL log, \
         or name its format with --input-format"
    )]
    UnknownFormat(String),
    #[error("{0}")]
    Session(String),
    #[error("cannot be read: {0}")]
    Io(io::Error),
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            io::ErrorKind::IsADirectory => Self::Folder,
            _ => Self::Io(error),
        }
    }
}

impl Error {
    pub(crate) fn new(path: &Path, cause: impl Into<Cause>) -> Self {
        Self { path: path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn is_missing(&self) -> bool {
        matches!(self.cause, Cause::Missing)
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self.cause, Cause::Empty)
    }
}
