//! The store for a session that is kept in pieces, such as the rows of a database. The pieces are
//! put together as lines of JSON, so a position in the session is the number of such a line.

use std::io::{self, Read};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use super::definition::{EarlierRead, OpenLog, Records, Store};
use super::location::ListedLog;
use super::pieces::Lines;
use super::{database, opencode};
use crate::input::blocks::{Blocks, ReadBlocks};
use crate::input::error::ReadFailure;
use crate::input::stamp::Stamp;
use crate::input::strategy::Strategy;
use crate::input::text::is_sqlite;
use crate::input::walk::Found;
use crate::model::id::Digest;

pub struct AssembledStore;

impl Store for AssembledStore {
    fn names(&self, file_name: &str) -> bool {
        file_name.starts_with("opencode") && file_name.ends_with(".db")
    }

    /// A database that cannot be listed stands for itself, so that reading it gives the cause. Every
    /// id starts with the empty one, so if the fault passes, no session is taken for all of them.
    fn list(&self, file: Found) -> Vec<ListedLog> {
        if let Ok(logs) = database::list(&file.path) {
            return logs;
        }
        let mut whole = ListedLog::of_file(file);
        whole.location.session = Some(String::new());
        vec![whole]
    }

    fn recognises(&self, log: &OpenLog) -> bool {
        log.pieces.is_some()
    }

    fn stamp(&self, log: &OpenLog) -> Stamp {
        log.pieces.as_ref().map_or_else(|| Stamp::of(&log.metadata), |pieces| pieces.stamp())
    }

    fn records_since(
        &self,
        log: &OpenLog,
        offset: u64,
        strategy: Strategy,
    ) -> Result<Records, ReadFailure> {
        let mut text = text_of(log, strategy.holds_back)?;
        io::copy(&mut text.by_ref().take(offset), &mut io::sink())?;
        let blocks: Blocks = Box::new(ReadBlocks::new(text, strategy.block_size));
        Ok(Records { blocks, resumable_length: None })
    }

    /// Any piece can change in place, so all that was read is hashed.
    fn bookmark(&self, log: &OpenLog, offset: u64) -> io::Result<Option<Digest>> {
        let mut hash = Xxh3::new();
        let start = text_of(log, true)?.take(offset);
        for block in ReadBlocks::new(start, Strategy::default().block_size) {
            hash.update(block?.bytes());
        }
        Ok(Some(Digest(hash.digest())))
    }

    fn continues(&self, log: &OpenLog, earlier: &EarlierRead) -> io::Result<bool> {
        if self.stamp(log) == earlier.stamp {
            return Ok(true);
        }
        Ok(earlier.bookmark.is_some() && self.bookmark(log, earlier.offset)? == earlier.bookmark)
    }
}

/// Finds the pieces of the session that `log` stands for, if it is kept so. `path` is that of the
/// file, and `session` the id, or the start of one, of a session in it.
pub fn attach_pieces(
    log: &mut OpenLog,
    path: &Path,
    session: Option<&str>,
) -> Result<(), ReadFailure> {
    if !log.metadata.is_file() {
        return Ok(());
    }
    if is_sqlite(&log.head) {
        log.pieces = Some(database::open_session(path, session)?);
    } else if let Some(storage) = opencode::folders::storage_of(path) {
        log.pieces = Some(opencode::folders::open_session(&storage, path)?);
    }
    Ok(())
}

fn text_of(log: &OpenLog, holds_back: bool) -> io::Result<LineReader> {
    let pieces = log.pieces.as_ref().ok_or(io::ErrorKind::InvalidInput)?;
    Ok(LineReader { lines: pieces.lines(holds_back)?, line: io::Cursor::default() })
}

struct LineReader {
    lines: Lines,
    line: io::Cursor<Vec<u8>>,
}

impl Read for LineReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 {
            let Some(line) = self.lines.next() else { return Ok(0) };
            self.line = io::Cursor::new(line?);
        }
        self.line.read(buffer)
    }
}
