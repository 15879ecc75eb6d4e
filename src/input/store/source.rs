//! The trait for the tables of one program's database.

use std::io;
use std::sync::Arc;
use std::time::SystemTime;

use super::pieces::Pieces;
use super::snapshot::Snapshot;

/// How one program keeps its sessions in SQLite. `database.rs` lists the sources and drives them.
///
/// A source reads only the tables of sessions. An error ends the read of that database or session,
/// and is shown with its path.
pub trait Source {
    /// Whether a database with tables of these names is this program's.
    fn recognises(&self, tables: &[String]) -> bool;

    /// The sessions that are no part of another. Every search asks this, so it reads no content.
    fn sessions(&self, snapshot: &Snapshot) -> io::Result<Vec<StoredSession>>;

    /// The session with exactly this id, if there is one.
    fn open(&self, snapshot: &Arc<Snapshot>, id: &str) -> io::Result<Option<Box<dyn Pieces>>>;

    /// The session's present title. Its lines lack that, since a title can change at any time.
    fn title(&self, snapshot: &Snapshot, id: &str) -> Option<String>;
}

pub struct StoredSession {
    pub id: String,
    pub modified: SystemTime,
    /// About how many bytes its lines have.
    pub length: u64,
}
