//! Where a session is.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::input::stamp::Stamp;
use crate::input::walk::Found;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// A file, and which session in it is meant.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub path: PathBuf,
    /// A session's id, or the start of one. Without it, the file's only or latest session is meant.
    pub session: Option<String>,
}

impl Location {
    pub fn of_file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), session: None }
    }

    pub fn is_stdin(&self) -> bool {
        self.path == Path::new(STDIN)
    }
}

/// A log that a search has found.
#[derive(Clone, Debug, PartialEq)]
pub struct ListedLog {
    pub location: Location,
    pub modified: SystemTime,
    /// About how many bytes there are to read.
    pub length: u64,
    /// Of the file at the log's path. A session in a database has none.
    pub stamp: Option<Stamp>,
}

impl ListedLog {
    pub fn of_file(file: Found) -> Self {
        Self {
            location: Location::of_file(file.path),
            modified: file.modified,
            length: file.stamp.length,
            stamp: Some(file.stamp),
        }
    }

    pub fn path(&self) -> &Path {
        &self.location.path
    }
}

/// The file that holds the log at `path`. A session in a database is named as if the database were
/// a folder.
pub fn file_holding(path: &Path) -> &Path {
    path.parent().filter(|parent| parent.is_file()).unwrap_or(path)
}

/// A file's name without a compression suffix.
pub fn uncompressed_name(name: &str) -> &str {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    name.strip_suffix(".zst").unwrap_or(name)
}

/// Whether one of the names in `path` may be `name`. This is far quicker than a walk through them,
/// which would be much of the time of a report from summaries.
pub fn may_have_name(path: &Path, name: &str) -> bool {
    memchr::memmem::find(path.as_os_str().as_encoded_bytes(), name.as_bytes()).is_some()
}

/// The id that a log's name gives it: the name without its extension and any compression suffix.
pub fn id_in_name(path: &Path) -> Option<&str> {
    let name = uncompressed_name(path.file_name()?.to_str()?);
    Path::new(name).file_stem()?.to_str()
}
