//! Sessions that go on from one file in another. Such a session is named by its last file, and is
//! read from its first.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::format::{FORMATS, Format, SessionPart};
use crate::input::store::location::ListedLog;
use crate::input::walk::is_compressed;
use crate::model::collections::Map;
use crate::model::order::Order;

/// The files that the session at `path` had before it, oldest first, and their format.
pub fn earlier_files(path: &Path) -> Option<(&'static Format, Vec<PathBuf>)> {
    let (format, own) = part_at(path)?;
    if !own.is_continuation {
        return None;
    }
    let mut files = files_of_session(format, path, own.session);
    files.retain(|file| format.layout.part_of_session(file) < Some(own));
    if files.is_empty() { None } else { Some((format, files)) }
}

/// The file in which the session at `path` has gone on, if it has.
pub fn next_file(path: &Path) -> Option<PathBuf> {
    let (format, own) = part_at(path)?;
    let is_later = |part: SessionPart<'_>| part.is_continuation && part > own;
    let mut files = files_of_session(format, path, own.session).into_iter();
    files.find(|file| format.layout.part_of_session(file).is_some_and(is_later))
}

/// Whether the names of two files show that they are parts of one session.
pub fn are_of_one_session(a: &Path, b: &Path) -> bool {
    part_at(a).zip(part_at(b)).is_some_and(|((_, a), (_, b))| a.session == b.session)
}

/// Takes out of `logs` each that is read with a later one, and each lesser copy of a file. The log
/// that stays takes over the time and length of what it stands for.
pub fn keep_last_parts(logs: &mut Vec<ListedLog>) {
    let mut by_session = Map::<&str, Vec<usize>>::default();
    for (index, log) in logs.iter().enumerate() {
        if let Some((_, part)) = part_at(log.path())
            && log.length > 0
        {
            by_session.entry(part.session).or_default().push(index);
        }
    }
    let groups: Vec<Vec<usize>> =
        by_session.into_values().filter(|group| group.len() > 1).collect();
    let mut is_covered = vec![false; logs.len()];
    for mut group in groups {
        let preference_of = |index: usize| preference(logs[index].path(), logs[index].length);
        group.order_by_key(|&index| Reverse(preference_of(index)));
        for (rank, &index) in group.iter().enumerate() {
            let Some(&last) = group[..rank].iter().find(|&&last| covers(&logs[last], &logs[index]))
            else {
                continue;
            };
            is_covered[index] = true;
            logs[last].modified = logs[last].modified.max(logs[index].modified);
            if part_in(logs[last].path()) != part_in(logs[index].path()) {
                logs[last].length += logs[index].length;
            }
        }
    }
    let kept =
        std::mem::take(logs).into_iter().zip(is_covered).filter(|(_, is_covered)| !is_covered);
    logs.extend(kept.map(|(log, _)| log));
}

/// Whether reading `later` reads all that `earlier` holds. The two are of one session.
fn covers(later: &ListedLog, earlier: &ListedLog) -> bool {
    let Some((format, part)) = part_at(later.path()) else { return false };
    let place = |log: &ListedLog| format.layout.place_of_parts(log.path());
    let is_copy = part_in(earlier.path()) == Some(part);
    (part.is_continuation || is_copy) && place(later) == place(earlier)
}

fn part_at(path: &Path) -> Option<(&'static Format, SessionPart<'_>)> {
    FORMATS.iter().find_map(|&format| Some((format, format.layout.part_of_session(path)?)))
}

fn part_in(path: &Path) -> Option<SessionPart<'_>> {
    part_at(path).map(|(_, part)| part)
}

/// Sorts files by their part. Of the copies of one part, the best is the greatest: a plain file
/// before a compressed one, and then the longer.
fn preference(path: &Path, length: u64) -> (Option<SessionPart<'_>>, bool, u64) {
    (part_in(path), !is_compressed(path), length)
}

/// The best copy of each part of `session` that is not empty, oldest first. One part is at `path`.
fn files_of_session(format: &Format, path: &Path, session: &str) -> Vec<PathBuf> {
    let place = format.layout.place_of_parts(path);
    let mut files = Vec::new();
    for folder in &place.folders {
        let entries = WalkDir::new(folder).follow_links(true).max_depth(place.depth);
        for entry in entries.into_iter().flatten() {
            let part = format.layout.part_of_session(entry.path());
            if part.is_some_and(|part| part.session == session)
                && let Ok(metadata) = entry.path().metadata()
                && metadata.is_file()
                && metadata.len() > 0
            {
                files.push((entry.into_path(), metadata.len()));
            }
        }
    }
    files.order_by(|a, b| preference(&b.0, b.1).cmp(&preference(&a.0, a.1)));
    files.dedup_by(|a, b| part_in(&a.0) == part_in(&b.0));
    files.into_iter().rev().map(|(path, _)| path).collect()
}
