//! The list of stores, and which of them a file is for.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::format::FORMATS;
use crate::input::error::ReadFailure;
use crate::input::store::assembled::{AssembledStore, attach_pieces};
use crate::input::store::database;
use crate::input::store::definition::{OpenLog, Store};
use crate::input::store::document::DocumentStore;
use crate::input::store::json_lines::JsonLinesStore;
use crate::input::store::location::{ListedLog, Location, file_holding, uncompressed_name};
use crate::input::text::is_sqlite;
use crate::input::walk::{FileListing, Found, walk};
use crate::model::order::Order;

/// A log is read by the first store that recognises it. The last recognises anything.
const STORES: [&dyn Store; 3] = [&AssembledStore, &JsonLinesStore, &DocumentStore];

pub fn open(location: &Location) -> Result<(&'static dyn Store, OpenLog), ReadFailure> {
    let log = open_log(location)?;
    let store = STORES.into_iter().find(|store| store.recognises(&log));
    Ok((store.unwrap_or(&DocumentStore), log))
}

fn open_log(location: &Location) -> Result<OpenLog, ReadFailure> {
    let path = &location.path;
    let error = match OpenLog::open(path) {
        Ok(mut log) => {
            attach_pieces(&mut log, path, location.session.as_deref())?;
            return Ok(log);
        }
        Err(error) => error,
    };
    let holder = file_holding(path);
    if holder == path {
        return Err(error.into());
    }
    match database::open_session(holder, path.file_name().and_then(|id| id.to_str())) {
        Ok(pieces) => Ok(OpenLog::in_database(holder, pieces)?),
        Err(failure) if is_database(holder) => Err(failure),
        Err(_) => Err(error.into()),
    }
}

/// The sessions in the file at `path`, newest first, if it is a database of sessions.
pub fn sessions_in_database(path: &Path) -> Vec<ListedLog> {
    let mut logs = Vec::new();
    if is_database(path) {
        logs = database::list(path).unwrap_or_default();
        logs.order_by_key(|log| Reverse(log.modified));
    }
    logs
}

/// A pipe is not opened, as that would take its first bytes.
fn is_database(path: &Path) -> bool {
    path.is_file() && OpenLog::open(path).is_ok_and(|log| is_sqlite(&log.head))
}

/// The files under `roots` that may be logs. A root that is a file is one whatever its name.
pub fn find(roots: &[PathBuf]) -> FileListing {
    walk(roots, is_wanted)
}

/// The logs that `files` hold.
pub fn list(files: Vec<Found>) -> Vec<ListedLog> {
    let mut logs = Vec::with_capacity(files.len());
    for file in files {
        let store = match by_name(&file.path) {
            Some(store) => store,
            None if is_database(&file.path) => &AssembledStore,
            None => &DocumentStore,
        };
        logs.extend(store.list(file));
    }
    logs
}

fn is_wanted(path: &Path) -> bool {
    by_name(path).is_some() || FORMATS.iter().any(|format| format.layout.names(path))
}

fn by_name(path: &Path) -> Option<&'static dyn Store> {
    let name = path.file_name()?.to_string_lossy();
    STORES.into_iter().find(|store| store.names(uncompressed_name(&name)))
}

#[cfg(all(test, target_os = "linux", feature = "sqlite"))]
mod tests {
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn closing_one_session_keeps_the_lock_that_another_needs() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("opencode.db");
        let owner = rusqlite::Connection::open(&path).unwrap();
        let tables = "PRAGMA journal_mode = WAL;
            CREATE TABLE session (id, parent_id, directory, title, version, time_created, time_updated);
            CREATE TABLE message (id, session_id, time_created, time_updated, data);
            CREATE TABLE part (id, message_id, session_id, data);
            INSERT INTO session VALUES ('ses_1', NULL, '/shop', 'Tax', '1.2.0', 0, 0)";
        owner.execute_batch(tables).unwrap();

        let session = Location::of_file(path.join("ses_1"));
        let _still_read = open(&session).unwrap();
        drop(open(&session).unwrap());

        let inode = format!(":{} ", path.metadata().unwrap().ino());
        assert!(std::fs::read_to_string("/proc/locks").unwrap().contains(&inode));
    }
}
