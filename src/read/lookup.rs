//! Finds one session in a catalog: by its id, or as the newest.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::bail;

use super::catalog::Catalog;
use super::folded_sessions::IDS_NAMED;
use super::head::{Head, Reach, head};
use crate::format::FORMATS;
use crate::input::store::location::{ListedLog, Location};
use crate::model::paths;

/// The one session whose id is or starts with `prefix`.
pub fn by_id(catalog: &Catalog, prefix: &str) -> anyhow::Result<Location> {
    // Most files are named after their session, and most name it in their first record. So the
    // slower searches are seldom needed.
    let mut found = among_named_files(catalog, prefix);
    for reach in [Reach::Start, Reach::WholeFile] {
        if found.is_empty() {
            found = among_all_files(catalog, prefix, reach);
        }
    }
    if found.len() > 1 && !found.contains_key(prefix) {
        let ids: Vec<&str> = found.keys().take(IDS_NAMED).map(String::as_str).collect();
        bail!(
            "`{prefix}` matches {} sessions: {}. Give more of the id",
            found.len(),
            ids.join(", ")
        );
    }
    // An exact match sorts first.
    let Some(location) = found.into_values().next() else {
        bail!(
            "{prefix}: no such file, and no session has this id in {}. Run `ctxrot sessions` to list them",
            catalog.places()
        );
    };
    Ok(location)
}

/// Sessions by id. Of two logs with one id, the newer is kept.
type Matches = BTreeMap<String, Location>;

/// A file of one session is also found by its name, which a copy may not share with its content.
fn among_named_files(catalog: &Catalog, prefix: &str) -> Matches {
    let mut found = Matches::new();
    for log in &catalog.logs {
        let Some(stem) = file_stem(log.path()).filter(|stem| stem.contains(prefix)) else {
            continue;
        };
        let Ok(head) = head(&log.location, Reach::Start) else { continue };
        add_matches(&mut found, log, &head, prefix);
        let has_match = head.ids.iter().any(|id| id.starts_with(prefix));
        if !has_match && !head.format.decoder.dialect().many_sessions && stem.starts_with(prefix) {
            found.entry(stem.to_owned()).or_insert_with(|| log.location.clone());
        }
    }
    found
}

fn among_all_files(catalog: &Catalog, prefix: &str, reach: Reach) -> Matches {
    let mut found = Matches::new();
    for log in &catalog.logs {
        if let Ok(head) = head(&log.location, reach) {
            add_matches(&mut found, log, &head, prefix);
        }
    }
    found
}

fn add_matches(found: &mut Matches, log: &ListedLog, head: &Head, prefix: &str) {
    for id in head.ids.iter().filter(|id| id.starts_with(prefix)) {
        let mut location = log.location.clone();
        if head.format.decoder.dialect().many_sessions {
            location.session = Some(id.to_string());
        }
        found.entry(id.to_string()).or_insert(location);
    }
}

/// The file's name up to its first dot.
fn file_stem(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.split('.').next()
}

/// The newest log that is a transcript.
pub fn newest(catalog: &Catalog) -> Option<&ListedLog> {
    catalog.logs.iter().find(|log| head(&log.location, Reach::Start).is_ok())
}

/// The newest of `logs` begun in `cwd`, or else in the nearest folder above it in the same
/// repository. Only the first `most_opened` logs are opened to see where they began.
pub fn newest_in_project<'a>(
    logs: &'a [ListedLog],
    cwd: &Path,
    most_opened: usize,
) -> Option<&'a ListedLog> {
    let depth = cwd.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    let folders: Vec<Cow<'_, str>> =
        cwd.ancestors().take(depth + 1).map(Path::to_string_lossy).collect();
    let mut nearest: Option<(usize, &ListedLog)> = None;
    for (rank, log) in logs.iter().enumerate() {
        if log.length == 0 {
            continue;
        }
        let mut distance = folders.iter().position(|folder| is_filed_under(log, folder));
        if distance.is_none() && rank < most_opened {
            distance = folder_begun_in(log, &folders);
        }
        let Some(distance) = distance else { continue };
        if distance == 0 {
            return Some(log);
        }
        if nearest.is_none_or(|(best, _)| distance < best) {
            nearest = Some((distance, log));
        }
    }
    nearest.map(|(_, log)| log)
}

fn is_filed_under(log: &ListedLog, folder: &str) -> bool {
    FORMATS.iter().any(|format| format.layout.is_filed_under(log.path(), folder))
}

/// The index of the folder in which the log says that its session began.
fn folder_begun_in(log: &ListedLog, folders: &[Cow<'_, str>]) -> Option<usize> {
    let cwd = head(&log.location, Reach::Start).ok()?.cwd?;
    let began = paths::resolve(&cwd, ".");
    folders.iter().position(|folder| paths::resolve(folder, ".") == began)
}
