//! The list of stores, and which of them a file is for.

use std::io;
use std::path::{Path, PathBuf};

use crate::input::store::definition::{OpenLog, Store};
use crate::input::store::document::DocumentStore;
use crate::input::store::json_lines::JsonLinesStore;
use crate::input::store::location::{ListedLog, Location};
use crate::input::walk::{FileListing, walk};

/// A log is read by the first store that recognises it. The last recognises anything.
const STORES: [&dyn Store; 2] = [&JsonLinesStore, &DocumentStore];

pub fn open(location: &Location) -> io::Result<(&'static dyn Store, OpenLog)> {
    let log = OpenLog::open(location)?;
    let store = STORES.into_iter().find(|store| store.recognises(&log));
    Ok((store.unwrap_or(&DocumentStore), log))
}

/// The logs under `roots`, and a message for each place that could not be searched. A root that is
/// a file is a log whatever its name.
pub fn list(roots: &[PathBuf]) -> (Vec<ListedLog>, Vec<String>) {
    let FileListing { files, problems } = walk(roots, |path| by_name(path).is_some());
    let mut logs = Vec::with_capacity(files.len());
    for file in files {
        let store = by_name(&file.path).unwrap_or(&DocumentStore);
        logs.extend(store.list(file));
    }
    (logs, problems)
}

fn by_name(path: &Path) -> Option<&'static dyn Store> {
    let name = path.file_name()?.to_string_lossy();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    STORES.into_iter().find(|store| store.names(name))
}
