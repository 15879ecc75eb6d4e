//! Lists the files under some folders.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::stamp::Stamp;
use crate::model::collections::Set;

/// A file, as it was when it was listed.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub path: PathBuf,
    pub modified: SystemTime,
    pub stamp: Stamp,
}

#[derive(Default)]
pub struct FileListing {
    pub files: Vec<Found>,
    /// A message for each place that could not be searched.
    pub problems: Vec<String>,
    /// One of those places may hold a wanted file.
    pub is_incomplete: bool,
}

/// Lists the files under `roots` that `wanted` picks, and any root that is itself a file. Links are
/// followed, and hidden folders too. A root that does not exist is no problem.
pub fn walk(roots: &[PathBuf], wanted: impl Fn(&Path) -> bool) -> FileListing {
    let mut walker = FolderWalker::default();
    for root in roots {
        if root.exists() {
            walker.search(root, &wanted);
        }
    }
    let mut listing = walker.listing;
    remove_compressed_copies(&mut listing.files);
    listing
}

#[derive(Default)]
struct FolderWalker {
    listing: FileListing,
    /// The real path of each folder so far. Two roots, or a link, can lead to one folder.
    visited: Set<PathBuf>,
    /// The real paths of the folders from the root down to the latest.
    real_paths: Vec<PathBuf>,
}

impl FolderWalker {
    fn search(&mut self, root: &Path, wanted: &impl Fn(&Path) -> bool) {
        let mut entries = WalkDir::new(root).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    if may_hide_files(&error, wanted) {
                        self.listing.is_incomplete = true;
                    }
                    self.listing.problems.push(error.to_string());
                    continue;
                }
            };
            let is_root = entry.depth() == 0;
            if entry.file_type().is_dir() {
                let is_first_visit = self.visit(&entry);
                if !is_first_visit {
                    entries.skip_current_dir();
                }
            } else if entry.file_type().is_file() && (is_root || wanted(entry.path())) {
                self.add_file(entry);
            }
        }
    }

    /// Notes a visit to `folder`, and returns whether it is the first, as far as can be told.
    fn visit(&mut self, folder: &DirEntry) -> bool {
        self.real_paths.truncate(folder.depth());
        // Resolving a path takes a system call for each of its names, and only a link needs it.
        let real_path = match self.real_paths.last() {
            Some(above) if !folder.path_is_symlink() => above.join(folder.file_name()),
            _ => folder.path().canonicalize().unwrap_or_else(|_| folder.path().to_owned()),
        };
        self.real_paths.push(real_path.clone());
        self.visited.insert(real_path)
    }

    fn add_file(&mut self, entry: DirEntry) {
        // The entry's own figures come from its folder, which on Windows lags behind a growing file.
        match entry.path().metadata() {
            Ok(metadata) => self.listing.files.push(Found {
                path: entry.into_path(),
                modified: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
                stamp: Stamp::of(&metadata),
            }),
            Err(error) => {
                self.listing.is_incomplete = true;
                self.listing.problems.push(format!("{}: {error}", entry.path().display()));
            }
        }
    }
}

/// A link that leads back up hides nothing. Nor does one that leads nowhere, unless it has the name
/// of a wanted file.
fn may_hide_files(error: &walkdir::Error, wanted: impl Fn(&Path) -> bool) -> bool {
    match error.io_error().map(io::Error::kind) {
        None => false,
        Some(io::ErrorKind::NotFound) => error.path().is_some_and(wanted),
        Some(_) => true,
    }
}

/// A plain file wins over its compressed copy.
fn remove_compressed_copies(files: &mut Vec<Found>) {
    if !files.iter().any(|file| is_compressed(&file.path)) {
        return;
    }
    let paths: Set<PathBuf> = files.iter().map(|file| file.path.clone()).collect();
    let is_copy = |path: &Path| is_compressed(path) && paths.contains(&path.with_extension(""));
    files.retain(|file| !is_copy(&file.path));
}

pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst" || extension == "gz")
}
