//! The trait by which records are got out of a file.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::location::ListedLog;
use super::pieces::Pieces;
use crate::input::blocks::Blocks;
use crate::input::error::ReadFailure;
use crate::input::stamp::Stamp;
use crate::input::strategy::Strategy;
use crate::input::text::read_head;
use crate::input::walk::Found;
use crate::model::id::Digest;

/// One way of keeping records on disk. A store knows nothing of what the records mean: a decoder
/// does, and any store can feed any decoder.
///
/// # Who drives it
///
/// A search asks each store to [`list`](Self::list) the files that it [`names`](Self::names).
///
/// The reader opens a log, and takes the first store that [`recognises`](Self::recognises) it. On
/// each refresh it asks whether the log [`continues`](Self::continues) what has been read. If so,
/// it decodes the [`records_since`](Self::records_since) its offset, and otherwise it starts again
/// from offset 0. Then it keeps the [`stamp`](Self::stamp), and a [`bookmark`](Self::bookmark), for
/// the next refresh.
///
/// # What is required
///
/// `names`, `recognises` and `records_since`. The defaults suit a file that is one log, and is read
/// again whole whenever it changes. A store never writes to a log.
///
/// # Errors
///
/// An error from a method ends that log's read, and names the log. An error among the blocks ends
/// it after the records before, and is a warning if there were any.
pub trait Store: Sync {
    /// Whether a search should take a file with this name, less any compression suffix. A search
    /// goes by name since it cannot open every file.
    fn names(&self, file_name: &str) -> bool;

    /// The logs in a file that a search has found.
    fn list(&self, file: Found) -> Vec<ListedLog> {
        vec![ListedLog::of_file(file)]
    }

    /// Whether this store can read `log`, by its content and never by its name.
    fn recognises(&self, log: &OpenLog) -> bool;

    fn stamp(&self, log: &OpenLog) -> Stamp {
        Stamp::of(&log.metadata)
    }

    /// The records after the first `offset` bytes of them, as lines of JSON.
    fn records_since(
        &self,
        log: &OpenLog,
        offset: u64,
        strategy: Strategy,
    ) -> Result<Records, ReadFailure>;

    /// A hash by which to know the first `offset` bytes again, if a read can resume after them.
    fn bookmark(&self, _log: &OpenLog, _offset: u64) -> io::Result<Option<Digest>> {
        Ok(None)
    }

    /// Whether `log` still starts with what an earlier read took from it.
    fn continues(&self, log: &OpenLog, earlier: &EarlierRead) -> io::Result<bool> {
        Ok(self.stamp(log) == earlier.stamp)
    }
}

/// A log's file, opened once so that its stamp and its records are of the same file.
pub struct OpenLog {
    /// `None` for a session in a database.
    file: Option<File>,
    pub metadata: Metadata,
    /// The file's first bytes, which have been read from it.
    pub head: Vec<u8>,
    /// Set if the file only leads to the log, as a database does to one of its sessions.
    pub pieces: Option<Box<dyn Pieces>>,
}

impl OpenLog {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = match File::open(path) {
            // This is how Windows refuses to open a folder.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && path.is_dir() => {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            opened => opened?,
        };
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let head = read_head(&file)?;
        Ok(Self { file: Some(file), metadata, head, pieces: None })
    }

    /// Opens no handle of its own on `database`. On Unix, closing one would release the locks that
    /// SQLite holds there for every session that this process is reading.
    pub fn in_database(database: &Path, pieces: Box<dyn Pieces>) -> io::Result<Self> {
        let metadata = database.metadata()?;
        Ok(Self { file: None, metadata, head: Vec::new(), pieces: Some(pieces) })
    }

    pub fn file(&self) -> io::Result<&File> {
        self.file.as_ref().ok_or_else(|| io::ErrorKind::InvalidInput.into())
    }
}

pub struct Records {
    pub blocks: Blocks,
    /// How many bytes the blocks hold, if the store can resume anywhere among them. Only then may
    /// the reader stop early.
    pub resumable_length: Option<u64>,
}

/// Where a finished read stopped.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct EarlierRead {
    /// The log as it was when the read began.
    pub stamp: Stamp,
    pub offset: u64,
    pub bookmark: Option<Digest>,
}
