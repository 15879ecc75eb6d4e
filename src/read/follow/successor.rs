//! Notices when the project's agent has gone on in a new session.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::input::store::location::{ListedLog, Location};
use crate::model::collections::Set;
use crate::read::catalog::{Catalog, SearchPlaces};
use crate::read::head::{Reach, head};
use crate::read::lookup;
use crate::read::reader::Reader;
use crate::session::keep::Keep;

/// Every agent's folders are searched this often, and when the current log's own folder changes.
const SEARCH_EVERY: Duration = Duration::from_secs(5);

pub struct SuccessorSearch {
    /// The logs that are not new.
    known: Set<PathBuf>,
    searched_at: Instant,
    folder_modified: Option<SystemTime>,
    /// A new file has too little in it to tell whose it is, so the search must be made again soon.
    is_undecided: bool,
}

impl SuccessorSearch {
    pub fn start(places: &SearchPlaces) -> anyhow::Result<Self> {
        let catalog = Catalog::search(places)?;
        Ok(Self {
            known: catalog.logs.into_iter().map(|log| log.location.path).collect(),
            searched_at: Instant::now(),
            folder_modified: None,
            is_undecided: false,
        })
    }

    /// Keeps a log that has only moved from being taken for a new one.
    pub fn add_known(&mut self, path: PathBuf) {
        self.known.insert(path);
    }

    /// The newest session that has begun since the last search: in the current folder's project, or
    /// else in that of the session that `reader` is on.
    pub fn next<H: Keep>(&mut self, reader: &Reader<H>, places: &SearchPlaces) -> Option<Location> {
        let folder = reader.path().parent()?;
        let modified = folder.metadata().and_then(|folder| folder.modified()).ok();
        let has_folder_changed = modified != self.folder_modified;
        self.folder_modified = modified;
        if !has_folder_changed && !self.is_undecided && self.searched_at.elapsed() < SEARCH_EVERY {
            return None;
        }
        let new_logs = self.take_new_logs(Catalog::search(places).ok()?);
        let mut found = lookup::newest_in_project(&new_logs, &places.env.cwd, usize::MAX);
        if found.is_none() {
            let began = reader.session().ok()?.profile.session.facts.first_cwd.as_deref()?;
            found = lookup::newest_in_project(&new_logs, Path::new(began), usize::MAX);
        }
        found.map(|log| log.location.clone())
    }

    /// The logs that were not known, and have enough in them to name their session.
    fn take_new_logs(&mut self, catalog: Catalog) -> Vec<ListedLog> {
        self.searched_at = Instant::now();
        self.is_undecided = false;
        let mut new_logs = Vec::new();
        for log in catalog.logs {
            if self.known.contains(log.path()) {
                continue;
            }
            if head(&log.location, Reach::Start).is_ok_and(|head| !head.ids.is_empty()) {
                self.known.insert(log.path().to_owned());
                new_logs.push(log);
            } else if log.modified.elapsed().is_ok_and(|age| age < SEARCH_EVERY) {
                self.is_undecided = true;
            }
        }
        new_logs
    }
}
