//! Lists the files under some folders.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::model::units::Set;

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub path: PathBuf,
    pub modified: SystemTime,
    pub length: u64,
}

/// The files that `wanted` picks, and a message for each place that could not be searched. Links
/// are followed, and hidden folders too. A root that does not exist is no problem.
pub fn walk(roots: &[PathBuf], wanted: impl Fn(&Path) -> bool) -> (Vec<Found>, Vec<String>) {
    let (mut files, mut problems, mut folders) = (Vec::new(), Vec::new(), Set::default());
    for root in roots.iter().filter(|root| root.exists()) {
        // Two roots, or a link, can lead to one folder.
        let is_new = |entry: &walkdir::DirEntry| {
            !entry.file_type().is_dir()
                || entry.path().canonicalize().map_or(true, |real| folders.insert(real))
        };
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_new) {
            let file = entry.and_then(|entry| {
                let is_wanted =
                    entry.file_type().is_file() && (entry.depth() == 0 || wanted(entry.path()));
                is_wanted.then(|| Ok((entry.metadata()?, entry.into_path()))).transpose()
            });
            match file {
                Ok(Some((metadata, path))) => {
                    let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
                    files.push(Found { path, modified, length: metadata.len() });
                }
                Ok(None) => {}
                Err(error) => problems.push(error.to_string()),
            }
        }
    }
    // A plain file wins over its compressed copy.
    let plain: Set<PathBuf> = files.iter().map(|file| file.path.clone()).collect();
    let is_packed =
        |path: &Path| path.extension().is_some_and(|suffix| suffix == "zst" || suffix == "gz");
    files.retain(|file| !(is_packed(&file.path) && plain.contains(&file.path.with_extension(""))));
    (files, problems)
}
