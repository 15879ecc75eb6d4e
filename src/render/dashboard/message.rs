//! What the keyboard, the signal handler and the workers tell the dashboard.

use std::path::PathBuf;

use crossterm::event::KeyEvent;

use crate::read::catalog::Target;
use crate::report::portrait::{Content, Portrait};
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
    Portrait(Target, Result<Box<Portrait>, String>),
    /// The text of the session's call with this index.
    Content(Target, usize, Content),
}
