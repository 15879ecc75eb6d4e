//! Takes the place of `database.rs` in a build without the `sqlite` feature.

use std::io;
use std::path::Path;

use super::location::ListedLog;
use super::pieces::Pieces;
use crate::input::error::ReadFailure;

pub fn list(_path: &Path) -> Result<Vec<ListedLog>, ReadFailure> {
    Err(refusal())
}

pub fn open_session(_path: &Path, _session: Option<&str>) -> Result<Box<dyn Pieces>, ReadFailure> {
    Err(refusal())
}

pub fn title(_path: &Path, _session: &str) -> Option<String> {
    None
}

fn refusal() -> ReadFailure {
    ReadFailure::Io(io::Error::other(
        "it is an SQLite database, and this ctxrot was built without the `sqlite` feature",
    ))
}
