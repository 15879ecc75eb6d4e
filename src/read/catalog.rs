//! Finds sessions on disk: all of them, one by its id, or the newest of a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::bail;

use crate::format::{FORMATS, Format};
use crate::input::walk::{self, Found};
use crate::model::paths;
use crate::read::head::{Reach, head};
use crate::sys::env::Env;

pub struct Catalog {
    pub roots: Vec<PathBuf>,
    /// Newest first, without subagents' files.
    pub files: Vec<Found>,
    pub companions: Vec<Found>,
    /// Folders that could not be searched.
    pub problems: Vec<String>,
}

/// A file, and which session in it is meant.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub path: PathBuf,
    pub session: Option<String>,
}

impl Catalog {
    /// Searches `dirs`, or every agent's own folders if there are none.
    pub fn scan(dirs: &[PathBuf], env: &Env) -> anyhow::Result<Self> {
        if let Some(missing) = dirs.iter().find(|dir| !dir.exists()) {
            bail!("{}: no such folder. Check --dir", missing.display());
        }
        let homes = || FORMATS.iter().flat_map(|format| format.layout.folders(env)).collect();
        let roots: Vec<PathBuf> = if dirs.is_empty() { homes() } else { dirs.to_vec() };
        let walk::FileListing { mut files, problems } = walk::walk(&roots, is_log);
        files.sort_by(|a, b| (b.modified, &b.path).cmp(&(a.modified, &a.path)));
        let formats: Vec<_> =
            FORMATS.iter().map(|&format| (format, format.layout.folders(env))).collect();
        // Outside an agent's own folders, a name says too little to hide another format's log.
        let is_claimed = |file: &Found, claims: fn(&Format, &Path) -> bool| {
            formats.iter().any(|(format, homes)| {
                let is_foreign = || {
                    head(&file.path, Reach::Start).is_ok_and(|head| head.format.name != format.name)
                };
                claims(*format, &file.path)
                    && (homes.iter().any(|home| file.path.starts_with(home)) || !is_foreign())
            })
        };
        let (companions, mut files): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| {
            is_claimed(file, |format, path| format.layout.is_subagent_file(path))
        });
        files.retain(|file| !is_claimed(file, |format, path| format.layout.is_internal_file(path)));
        Ok(Self { roots, files, companions, problems })
    }

    /// Adds a file that may lie outside the searched folders.
    pub fn include(&mut self, path: &Path) {
        let is_same = |file: &Found| {
            file.path.file_name() == path.file_name()
                && file.path.canonicalize().ok() == path.canonicalize().ok()
        };
        if !self.files.iter().any(is_same) {
            self.files.extend(walk::walk(&[path.to_owned()], is_log).files);
        }
    }

    /// For a message that says where sessions were looked for.
    pub fn places(&self) -> String {
        let places: Vec<_> = self.roots.iter().map(|root| root.display().to_string()).collect();
        if places.is_empty() {
            "no folder, as there is no home folder".to_owned()
        } else {
            places.join(", ")
        }
    }

    pub fn by_id(&self, prefix: &str) -> anyhow::Result<Target> {
        let named: Vec<_> = self.files.iter().filter(|file| name_has(&file.path, prefix)).collect();
        let all: Vec<_> = self.files.iter().collect();
        // Most files are named after their session, and most name it in their first record.
        let searches = [(&named, Reach::Start), (&all, Reach::Start), (&all, Reach::WholeFile)];
        for (number, (files, reach)) in searches.into_iter().enumerate() {
            let mut found = BTreeMap::<String, Target>::new();
            for file in files {
                let Ok(head) = head(&file.path, reach) else { continue };
                let many = head.format.decoder.dialect().many_sessions;
                let ids = head.ids.iter().filter(|id| id.starts_with(prefix));
                let mut ids: Vec<_> = ids.map(|id| id.to_string()).collect();
                if ids.is_empty() && number == 0 && !many {
                    ids.extend(
                        file_stem(&file.path)
                            .filter(|stem| stem.starts_with(prefix))
                            .map(str::to_owned),
                    );
                }
                for id in ids {
                    let session = many.then(|| id.clone());
                    found.entry(id).or_insert(Target { path: file.path.clone(), session });
                }
            }
            if found.len() > 1 && !found.contains_key(prefix) {
                let ids: Vec<_> = found.keys().take(8).map(String::as_str).collect();
                bail!(
                    "`{prefix}` matches {} sessions: {}. Give more of the id",
                    found.len(),
                    ids.join(", ")
                );
            }
            if let Some(target) = found.into_values().next() {
                return Ok(target);
            }
        }
        bail!(
            "{prefix}: no such file, and no session has this id in {}. Run `ctxrot sessions` to list them",
            self.places()
        )
    }

    /// The newest session begun in `cwd`, or else in a folder above it in the same repository.
    /// At most `peeks` files are opened to see where they began.
    pub fn newest_in_project(&self, cwd: &Path, peeks: usize) -> Option<&Found> {
        let depth = cwd.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        let folders: Vec<_> = cwd.ancestors().take(depth + 1).map(Path::to_string_lossy).collect();
        let mut nearest: Option<(usize, &Found)> = None;
        for (number, file) in self.files.iter().enumerate().filter(|(_, file)| file.length > 0) {
            let by_place = folders.iter().position(|folder| {
                FORMATS.iter().any(|format| format.layout.is_filed_under(&file.path, folder))
            });
            let by_content = || {
                let began =
                    (number < peeks).then(|| head(&file.path, Reach::Start).ok()?.cwd)??;
                folders
                    .iter()
                    .position(|folder| paths::resolve(folder, ".") == paths::resolve(&began, "."))
            };
            match by_place.or_else(by_content) {
                Some(0) => return Some(file),
                Some(distance) if nearest.is_none_or(|(best, _)| distance < best) => {
                    nearest = Some((distance, file))
                }
                _ => {}
            }
        }
        nearest.map(|(_, file)| file)
    }

    pub fn newest(&self) -> Option<&Found> {
        self.files.iter().find(|file| head(&file.path, Reach::Start).is_ok())
    }
}

fn file_stem(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.split('.').next()
}

fn name_has(path: &Path, text: &str) -> bool {
    file_stem(path).is_some_and(|stem| stem.contains(text))
}

/// A search goes by file name, since it cannot open every file. Formats still go by content.
fn is_log(path: &Path) -> bool {
    let Some(name) = path.file_name().map(|name| name.to_string_lossy()) else { return false };
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    name.ends_with(".jsonl")
        || name.ends_with(".ndjson")
        || name.starts_with("session-") && name.ends_with(".json")
}
