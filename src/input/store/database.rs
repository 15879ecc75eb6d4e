//! The sessions in an SQLite file. Each is named by the file's path with its id added, as in
//! `opencode.db/ses_1`.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::location::{ListedLog, Location};
use super::opencode::tables::OpenCodeTables;
use super::pieces::Pieces;
use super::python_ctxrot::PythonCtxrotTables;
use super::snapshot::Snapshot;
use super::source::{Source, StoredSession};
use crate::input::error::ReadFailure;

/// A database is read by the first of these that recognises its tables.
const SOURCES: [&dyn Source; 2] = [&OpenCodeTables, &PythonCtxrotTables];

pub fn list(path: &Path) -> Result<Vec<ListedLog>, ReadFailure> {
    let snapshot = Snapshot::open(path)?;
    let mut logs = Vec::new();
    for session in sessions_of(source_of(&snapshot)?, &snapshot)? {
        let location = Location::of_file(path.join(&session.id));
        logs.push(ListedLog {
            location,
            modified: session.modified,
            length: session.length,
            stamp: None,
        });
    }
    Ok(logs)
}

/// The session whose id is or starts with `wanted`, or without that the latest.
pub fn open_session(path: &Path, wanted: Option<&str>) -> Result<Box<dyn Pieces>, ReadFailure> {
    let snapshot = Arc::new(Snapshot::open(path)?);
    let source = source_of(&snapshot)?;
    if let Some(id) = wanted
        && let Some(pieces) = source.open(&snapshot, id)?
    {
        return Ok(pieces);
    }
    let mut sessions = sessions_of(source, &snapshot)?;
    if let Some(start) = wanted {
        sessions.retain(|session| session.id.starts_with(start));
        if start.is_empty() && sessions.len() > 1 {
            return Err(io::Error::other("its sessions could not be listed. Try again").into());
        }
        if sessions.len() != 1 {
            return Err(ReadFailure::Session(format!(
                "`{start}` matches {} sessions of the database. Run `ctxrot sessions` to list them",
                sessions.len()
            )));
        }
    }
    let latest = sessions.iter().max_by_key(|session| session.modified);
    let id = &latest.ok_or(ReadFailure::Empty)?.id;
    source.open(&snapshot, id)?.ok_or(ReadFailure::Empty)
}

/// `None` also if the database cannot be read.
pub fn title(path: &Path, session: &str) -> Option<String> {
    let snapshot = Snapshot::open(path).ok()?;
    source_of(&snapshot).ok()?.title(&snapshot, session)
}

/// An id becomes the last name of a path, so it must not lead anywhere else.
fn sessions_of(source: &dyn Source, snapshot: &Snapshot) -> io::Result<Vec<StoredSession>> {
    let sessions = source.sessions(snapshot)?;
    let is_name = |id: &str| Path::new(id).file_name() == Some(id.as_ref());
    if !sessions.iter().all(|session| is_name(&session.id)) {
        return Err(io::Error::other("the database is damaged: a session's id is a path"));
    }
    Ok(sessions)
}

fn source_of(snapshot: &Snapshot) -> Result<&'static dyn Source, ReadFailure> {
    let tables = snapshot.tables()?;
    if let Some(source) = SOURCES.into_iter().find(|source| source.recognises(&tables)) {
        return Ok(source);
    }
    if tables.iter().any(|table| table.starts_with("session_v")) {
        let cause = "the database is of a newer OpenCode than this ctxrot knows";
        return Err(io::Error::other(cause).into());
    }
    Err(ReadFailure::Sqlite)
}
