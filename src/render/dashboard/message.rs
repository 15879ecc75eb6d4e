//! What the keyboard, the signal handler and the workers tell the dashboard.

use std::path::PathBuf;

use crossterm::event::KeyEvent;

use super::content_search::TextMatch;
use super::place::Place;
use super::summary::figures::{SummaryPart, SummarySpan};
use crate::input::store::location::Location;
use crate::report::detail::{CallSections, SessionDetail};
use crate::report::sessions::SessionRow;

pub enum DashboardMessage {
    Key(KeyEvent),
    Redraw,
    Quit,
    /// Where sessions were looked for, and the files that are there.
    Listed {
        places: String,
        files: Vec<PathBuf>,
    },
    /// A file's sessions, and what is wrong with the file.
    Read {
        path: PathBuf,
        rows: Vec<SessionRow>,
        warnings: Vec<String>,
    },
    Summary(SummarySpan, SummaryPart),
    Session(Location, SessionAnswer),
}

pub enum SessionAnswer {
    /// The session's latest detail. Without its text, it has no calls.
    Detail { detail: Box<SessionDetail>, has_text: bool },
    /// Why the log could not be read.
    Unreadable(String),
    /// The text of the call with this index.
    Content(usize, CallSections),
    /// What `show` prints for a place, or its error.
    Shown(Place, Result<String, String>),
    /// Where a text occurs, or why it could not be looked for.
    Found(String, Result<Vec<TextMatch>, String>),
}
