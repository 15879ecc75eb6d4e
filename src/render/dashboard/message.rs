//! What the keyboard, the signal handler and the workers tell the dashboard.

use std::path::PathBuf;

use crossterm::event::KeyEvent;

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
    /// A session's latest detail, or why its log could not be read.
    Detail(Location, Result<Box<SessionDetail>, String>),
    /// The text of the session's call with this index.
    Content(Location, usize, CallSections),
}
