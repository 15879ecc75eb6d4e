//! Tells, without reading a log, whether a read would take in the same files and bytes as before.
//!
//! Whatever `state.rs` looks at besides a log's own file must be looked at here too.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::cursor::Cursor;
use super::parts;
use super::reader::Reader;
use super::settings::ReadSettings;
use super::subagent_owners::subagent_files;
use crate::format::{Detail, Format};
use crate::input::stamp::Stamp;
use crate::input::store::location::ListedLog;
use crate::model::id::Digest;
use crate::session::keep::Keep;
use crate::sys::atomic_file::folder_of;

/// What SQLite adds to a database's name for the files that hold a part of its content.
const JOURNAL_SUFFIXES: [&str; 2] = ["-wal", "-journal"];

/// All that a read takes from the disk. Two reads with equal sources and settings give the same.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    /// A hash of the other files' paths, and of the project and the title that lie beside the log.
    pub surroundings: Digest,
    /// A hash of the stamps of all the files.
    stamps: Digest,
}

/// What a read would take in now.
pub struct PresentSources {
    pub sources: Sources,
    pub subagent_paths: Vec<PathBuf>,
}

/// A log, with the stamps that its own files had before it was read.
pub struct StampedLog<'a> {
    log: &'a ListedLog,
    /// Empty unless the log is a session in a database.
    of_database: Vec<Stamp>,
    stamped_at: SystemTime,
}

impl<'a> StampedLog<'a> {
    pub fn of(log: &'a ListedLog) -> Self {
        let stamped_at = SystemTime::now();
        let mut of_database = Vec::new();
        if log.stamp.is_none()
            && let Ok(database) = folder_of(log.path()).canonicalize()
        {
            of_database.extend(stamp_of(&database));
            for suffix in JOURNAL_SUFFIXES {
                let mut path = database.clone().into_os_string();
                path.push(suffix);
                // Run as root, SQLite sets a journal's owner whenever it reads the database.
                of_database.extend(stamp_of(Path::new(&path)).map(Stamp::without_change_time));
            }
        }
        Self { log, of_database, stamped_at }
    }

    fn own_stamps(&self) -> impl Iterator<Item = Stamp> {
        self.log.stamp.into_iter().chain(self.of_database.iter().copied())
    }

    /// What a read would take in now, if the log is in `format` and its first session has `id`.
    /// `None` if a file cannot be looked at, or `settings` share no folders.
    pub fn sources_now(
        &self,
        format: &Format,
        id: Option<&str>,
        settings: &ReadSettings,
    ) -> Option<PresentSources> {
        let path = self.log.path();
        let mut sources = self.own_sources();
        for file in parts::earlier_files(path).map(|(_, files)| files).unwrap_or_default() {
            sources.add_file(&file, stamp_of(&file)?);
        }
        let folders = settings.subagent_folders.as_ref()?;
        let mut subagent_paths = Vec::new();
        for file in subagent_files(path, format, id, |folder| folders.list(folder, format)) {
            sources.add_file(&file.path, stamp_of(&file.path)?);
            subagent_paths.push(file.path);
        }
        sources.add_text(format.layout.project_beside(path).map(Digest::of));
        if self.takes_title(settings) {
            let title = id.and_then(|id| format.layout.title_beside(path, id));
            sources.add_text(title.map(Digest::of));
        }
        Some(PresentSources { sources, subagent_paths })
    }

    /// What `reader` has taken in. `None` if it did not get to the end of every file.
    pub fn sources_read<H: Keep>(&self, reader: &Reader<H>) -> Option<Sources> {
        let state = &reader.state;
        if state.cursors().any(|cursor| cursor.failure.is_some() || cursor.is_partial) {
            return None;
        }
        let mut sources = self.own_sources();
        let earlier = state.earlier_files.iter().map(|(path, cursor)| (path, cursor));
        for (path, cursor) in earlier.chain(&state.subagent_files) {
            sources.add_file(path, cursor.last_read?.stamp);
        }
        sources.add_text(state.project_beside);
        if self.takes_title(&reader.settings) {
            sources.add_text(state.title_beside);
        }
        Some(sources)
    }

    /// Whether any change since `reader` began must show in the stamps. It need not if a file had
    /// only just been written, or if the log is a tree of files, whose stamp is not that of one.
    pub fn would_show_changes<H: Keep>(&self, reader: &Reader<H>) -> bool {
        let is_settled = |stamp: Stamp| stamp.is_settled(self.stamped_at);
        let has_settled =
            |cursor: &Cursor| cursor.last_read.is_some_and(|read| is_settled(read.stamp));
        match self.log.stamp {
            Some(listed) => {
                reader.stamp() == Some(listed) && reader.state.cursors().all(has_settled)
            }
            None => !self.of_database.is_empty() && self.own_stamps().all(is_settled),
        }
    }

    fn own_sources(&self) -> Sources {
        let mut sources = Sources::default();
        for stamp in self.own_stamps() {
            sources.stamps = sources.stamps.and_digest(stamp.digest());
        }
        sources
    }

    /// A database holds its sessions' titles itself.
    fn takes_title(&self, settings: &ReadSettings) -> bool {
        settings.detail > Detail::Totals && self.log.stamp.is_some()
    }
}

impl Sources {
    fn add_file(&mut self, path: &Path, stamp: Stamp) {
        self.surroundings = self.surroundings.and(path.as_os_str().as_encoded_bytes());
        self.stamps = self.stamps.and_digest(stamp.digest());
    }

    fn add_text(&mut self, hash: Option<Digest>) {
        self.surroundings = self.surroundings.and_digest(hash.unwrap_or_default());
    }
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    Some(Stamp::of(&path.metadata().ok()?))
}
