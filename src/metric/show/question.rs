//! What `show` is asked, and what it is told of the session's files.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    /// A line of the session's own log, from 1.
    Line(u64),
    /// A turn of the main thread, from 1.
    Turn(u64),
}

pub struct ShowQuestion {
    pub position: Position,
    /// Give long text whole.
    pub is_full: bool,
    /// The session's own files, oldest first.
    pub files: Vec<LogLines>,
}

/// What reading one file showed of its lines.
pub struct LogLines {
    pub path: PathBuf,
    /// A last line without a line break may be missing from this count.
    pub count: u64,
    /// The first damaged lines, each with what is wrong with it.
    pub damaged: Vec<(u64, String)>,
}
