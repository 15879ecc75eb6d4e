//! The folder in the cache in which hooks remember. To lose it only repeats a message or drops a
//! carried note.

use std::path::{Path, PathBuf};
use std::time::Duration;

pub const SAID: &str = "said";
pub const NOTE: &str = "note";
pub const TAKEN_NOTE: &str = "taken";
pub const CLEARED: &str = "cleared";

pub fn folder(cache_dir: &Path) -> PathBuf {
    cache_dir.join("hooks")
}

pub fn is_ours(path: &Path) -> bool {
    [SAID, NOTE, TAKEN_NOTE, CLEARED].iter().any(|extension| has_extension(path, extension))
}

/// The time since the file at `path` was written. `None` if there is none.
pub fn age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// The files with `extension` in `folder`. Those older than `kept_for` are deleted, and left out.
pub fn current_files(folder: &Path, extension: &str, kept_for: Duration) -> Vec<PathBuf> {
    let mut current = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        if !has_extension(&path, extension) {
            continue;
        }
        if age(&path) > Some(kept_for) {
            // Another run may be deleting it too.
            let _ = std::fs::remove_file(path);
        } else {
            current.push(path);
        }
    }
    current
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}
