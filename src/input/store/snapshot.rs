//! Opens another program's SQLite file, so that neither its data nor its folder changes.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row};

use crate::input::stamp::Stamp;
use crate::input::text::read_head;

const WAIT_FOR_LOCK: Duration = Duration::from_secs(2);
/// The place in a file's header of the byte that is 2 in write-ahead mode.
const JOURNAL_MODE_OFFSET: usize = 18;

/// A database as it was when it was opened, with what was still in its write-ahead log.
pub struct Snapshot {
    connection: Mutex<Connection>,
    /// Set if the file is read without locks, which is sound only while its stamp stays.
    unlocked: Option<(PathBuf, Stamp)>,
}

impl Snapshot {
    /// A file in write-ahead mode that has no log is not in use. SQLite would make a log and an
    /// index beside it, or fail in a read-only folder, so it is opened as immutable.
    pub fn open(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        let stamp = Stamp::of(&path.metadata()?);
        let mut log = path.clone().into_os_string();
        log.push("-wal");
        let is_idle = !Path::new(&log).exists()
            && read_head(File::open(&path)?)?.get(JOURNAL_MODE_OFFSET) == Some(&2);
        let uri = format!("file:{}?immutable={}", escaped(&path), u8::from(is_idle));
        let connection = connect(&uri).map_err(explained)?;
        Ok(Self { connection: Mutex::new(connection), unlocked: is_idle.then_some((path, stamp)) })
    }

    /// What `read` makes of each row that `query` gives.
    pub fn rows<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> io::Result<Vec<T>> {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let mut statement = connection.prepare(query).map_err(explained)?;
        let rows = statement.query_map(parameters, read).and_then(Iterator::collect);
        if let Some((path, stamp)) = &self.unlocked
            && Stamp::of(&path.metadata()?) != *stamp
        {
            return Err(io::Error::other("the database changed while it was read. Try again"));
        }
        rows.map_err(explained)
    }

    pub fn tables(&self) -> io::Result<Vec<String>> {
        self.rows("SELECT name FROM sqlite_master WHERE type = 'table'", [], |row| row.get(0))
    }
}

fn connect(uri: &str) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(uri, flags)?;
    connection.busy_timeout(WAIT_FOR_LOCK)?;
    connection.execute_batch("PRAGMA trusted_schema = OFF; BEGIN")?;
    Ok(connection)
}

/// A path as a URI spells it.
fn escaped(path: &Path) -> String {
    let mut text = String::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        if byte.is_ascii_alphanumeric() || byte == b'/' {
            text.push(char::from(byte));
        } else {
            text.push_str(&format!("%{byte:02X}"));
        }
    }
    text
}

fn explained(error: rusqlite::Error) -> io::Error {
    let cause = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "another program has locked the database. Try again when it has finished".to_owned()
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            "the database is damaged. The `.recover` command of sqlite3 may save a copy".to_owned()
        }
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            "the database has changes that cannot be read in a read-only place. \
             Copy it with its -wal or -journal file to a folder that you can write to"
                .to_owned()
        }
        Some(ErrorCode::Unknown) | None => {
            // The rest of the message is the query.
            let message = error.to_string();
            let fault = message.split(" in SELECT").next().unwrap_or_default();
            format!(
                "the database's tables are not as expected ({fault}). It may need a newer ctxrot"
            )
        }
        Some(_) => error.to_string(),
    };
    io::Error::other(cause)
}
