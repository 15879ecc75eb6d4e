//! The library's error.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::input::error::{ReadError, ReadFailure};

/// Why a transcript, or a table of prices, could not be read.
///
/// The message names the path and the cause. To act on an error, match on its [`kind`](Self::kind).
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    cause: String,
    source: Option<io::Error>,
}

/// The kinds of [`Error`]. Later versions may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such file.
    NotFound,
    /// The path is a folder.
    IsFolder,
    /// The log has no record yet. An agent that has only just started leaves one like that.
    Empty,
    /// The content is no transcript in any format that ctxrot reads.
    UnknownFormat,
    /// The prices are in neither format that ctxrot reads, or one of their rates is impossible.
    InvalidPrices,
    /// Reading failed for another reason, which [`source`](std::error::Error::source) gives.
    Io,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file that could not be read, if the input was one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The command line's messages name its flags and commands, so the library has its own.
    pub(crate) fn of_read(error: ReadError) -> Self {
        let (kind, cause, source) = match error.failure {
            ReadFailure::Missing(source) => {
                (ErrorKind::NotFound, "no such file".into(), Some(source))
            }
            ReadFailure::Folder(source) => {
                (ErrorKind::IsFolder, "this is a folder, not a file".into(), Some(source))
            }
            ReadFailure::Empty if error.path.is_some() => {
                (ErrorKind::Empty, "the file is empty".into(), None)
            }
            ReadFailure::Empty => (ErrorKind::Empty, "the transcript is empty".into(), None),
            ReadFailure::Sqlite => (
                ErrorKind::UnknownFormat,
                "this is an SQLite database of an unknown program".into(),
                None,
            ),
            ReadFailure::UnknownFormat(damage) => (
                ErrorKind::UnknownFormat,
                format!("not a transcript in any known format{damage}"),
                None,
            ),
            ReadFailure::Unsupported(refusal) => {
                (ErrorKind::UnknownFormat, refusal.to_string(), None)
            }
            ReadFailure::Session(message) => (ErrorKind::NotFound, message, None),
            ReadFailure::Io(source) => {
                (ErrorKind::Io, format!("cannot be read: {source}"), Some(source))
            }
        };
        Self { kind, path: error.path, cause, source }
    }

    pub(crate) fn of_prices(path: Option<&Path>, error: &anyhow::Error) -> Self {
        Self {
            kind: ErrorKind::InvalidPrices,
            path: path.map(Path::to_owned),
            cause: format!("cannot read these prices: {error:#}"),
            source: None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(out, "{}: ", path.display())?;
        }
        out.write_str(&self.cause)
    }
}

impl std::error::Error for Error {
    /// The operating system's error, if there was one.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        let source = self.source.as_ref()?;
        Some(source)
    }
}
