//! Finds a log that is no longer where it was.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::input::stamp::Stamp;
use crate::read::catalog::{Catalog, SearchPlaces};
use crate::read::head::head_of_file;
use crate::read::reader::Reader;
use crate::session::keep::Keep;

/// The search near the old place goes this deep, and through this many entries.
const NEARBY_DEPTH: usize = 3;
const NEARBY_ENTRIES: usize = 20_000;

/// The same file, or one of the same name, that holds the reader's session: near its old place, or
/// else among the agents' folders.
pub fn new_place<H: Keep>(reader: &Reader<H>, places: &SearchPlaces) -> Option<PathBuf> {
    let old = std::path::absolute(reader.path()).ok()?;
    let id = reader.session().ok()?.profile.session.facts.id.clone()?;
    let inode = reader.stamp().map(|stamp| stamp.inode).filter(|&inode| inode != 0);
    let is_the_log = |path: &Path| {
        let is_same_file =
            || path.metadata().is_ok_and(|metadata| Some(Stamp::of(&metadata).inode) == inode);
        (path.file_name() == old.file_name() || is_same_file())
            && head_of_file(path).is_some_and(|head| head.ids.contains(&id))
    };

    let above = old.ancestors().nth(2).or(old.parent())?;
    for entry in
        WalkDir::new(above).max_depth(NEARBY_DEPTH).into_iter().flatten().take(NEARBY_ENTRIES)
    {
        if entry.path().is_file() && is_the_log(entry.path()) {
            return Some(entry.into_path());
        }
    }
    let catalog = Catalog::search(places).ok()?;
    let found = catalog.logs.into_iter().find(|log| is_the_log(log.path()))?;
    Some(found.location.path)
}
