//! One file of summaries: entries one after another, of which the last with each key counts.
//!
//! ```text
//! entry = length of the rest (4 bytes), checksum (8), key (8), the log's path, the summary
//! ```
//!
//! A run appends its new entries in one write, and takes no lock. An entry that was cut short, or
//! mixed with another run's, fails its checksum. Reading stops there, and the file is then written
//! anew, as it is once much of it is outdated.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{self, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::bytes::append;
use crate::model::collections::{Map, Set};
use crate::model::id::Digest;
use crate::read::cache_folder::{SUMMARIES, THIS_BUILD};

const HEADER_BYTES: usize = 12;
/// A file never grows beyond this. The logs whose summaries find no room are read each time.
const MOST_BYTES: usize = 64 << 20;
/// Outdated entries may take up this much, and a quarter of what the current ones do.
const SPARE_BYTES: usize = 64 << 10;

pub struct SummaryFile {
    /// `None` if there is no cache folder.
    path: Option<PathBuf>,
    /// Every checksum starts from this, and so fails for another build as it does for damage.
    seed: Digest,
    most_bytes: usize,
    bytes: Vec<u8>,
    /// Where in `bytes` the current entry of each key is.
    places: Map<Digest, Range<usize>>,
    /// The file is there, and nothing in it is damaged.
    is_sound: bool,
    /// The entries to save, with their keys.
    added: Mutex<Vec<(Digest, Vec<u8>)>>,
}

/// The key of the log at `path`. Warnings spell the path as it was given, so the spelling counts.
pub fn key_of(path: &Path) -> Digest {
    let spelled = Digest::of(path.as_os_str().as_encoded_bytes());
    if path.is_absolute() {
        return spelled;
    }
    spelled.and(path::absolute(path).unwrap_or_default().as_os_str().as_encoded_bytes())
}

impl SummaryFile {
    /// A file that cannot be read has no entries.
    pub fn load(cache_dir: Option<&Path>, name: Digest) -> Self {
        let path = cache_dir.map(|cache_dir| SUMMARIES.file(cache_dir, name));
        let bytes = path.as_deref().and_then(read_if_possible);
        let mut file = Self {
            path,
            seed: THIS_BUILD.and_digest(name),
            most_bytes: MOST_BYTES,
            is_sound: bytes.is_some(),
            bytes: bytes.unwrap_or_default(),
            places: Map::default(),
            added: Mutex::default(),
        };
        let mut start = 0;
        while start < file.bytes.len() {
            let Some((key, length)) = check_entry(&file.bytes[start..], file.seed) else {
                file.is_sound = false;
                break;
            };
            file.places.insert(key, start..start + length);
            start += length;
        }
        file
    }

    /// The summary that the file had for `log` when it was loaded.
    pub fn get(&self, log: &Path) -> Option<&[u8]> {
        let place = self.places.get(&key_of(log))?;
        split_entry(&self.bytes[place.clone()]).map(|(_, summary)| summary)
    }

    pub fn add(&self, log: &Path, summary: &[u8]) {
        if self.path.is_none() || summary.len() > self.most_bytes {
            return;
        }
        let key = key_of(log);
        let mut entry = vec![0; HEADER_BYTES];
        append(&mut entry, &(key, path::absolute(log).unwrap_or_default().to_string_lossy()));
        entry.extend_from_slice(summary);
        let (header, rest) = entry.split_at_mut(HEADER_BYTES);
        header[..4].copy_from_slice(&(rest.len() as u32).to_le_bytes());
        header[4..].copy_from_slice(&self.seed.and(rest).0.to_le_bytes());
        self.added.lock().unwrap_or_else(PoisonError::into_inner).push((key, entry));
    }

    /// Saves the new entries, and takes out those of logs that are gone. `listed` has the keys of
    /// the logs that are known to be there.
    pub fn save(&self, listed: &Set<Digest>) -> io::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let mut kept = self.places.clone();
        kept.retain(|key, place| listed.contains(key) || has_log(&self.bytes[place.clone()]));
        let has_lost_logs = kept.len() < self.places.len();

        let added = std::mem::take(&mut *self.added.lock().unwrap_or_else(PoisonError::into_inner));
        for (key, _) in &added {
            kept.remove(key);
        }
        let kept_bytes: usize = kept.values().map(Range::len).sum();
        let mut new = Vec::with_capacity(added.iter().map(|(_, entry)| entry.len()).sum());
        for (_, entry) in &added {
            if kept_bytes + new.len() + entry.len() <= self.most_bytes {
                new.extend_from_slice(entry);
            }
        }
        if new.is_empty() && !has_lost_logs {
            return Ok(());
        }

        let outdated_bytes = self.bytes.len() - kept_bytes;
        let has_room = outdated_bytes <= SPARE_BYTES + (kept_bytes + new.len()) / 4
            && self.bytes.len() + new.len() <= self.most_bytes;
        if self.is_sound && has_room && !has_lost_logs {
            return File::options().append(true).open(path)?.write_all(&new);
        }
        new.reserve(kept_bytes);
        for place in kept.into_values() {
            new.extend_from_slice(&self.bytes[place]);
        }
        SUMMARIES.replace(path, &new)
    }
}

/// Opening a named pipe would wait for a writer.
fn read_if_possible(path: &Path) -> Option<Vec<u8>> {
    let metadata = path.metadata().ok()?;
    let is_possible = metadata.is_file() && metadata.len() <= MOST_BYTES as u64;
    if is_possible { std::fs::read(path).ok() } else { None }
}

/// The key and the length of the entry at the start of `bytes`, if it is whole.
fn check_entry(bytes: &[u8], seed: Digest) -> Option<(Digest, usize)> {
    let (length, bytes) = bytes.split_first_chunk()?;
    let (checksum, bytes) = bytes.split_first_chunk()?;
    let rest = bytes.get(..u32::from_le_bytes(*length) as usize)?;
    if seed.and(rest).0.to_le_bytes() != *checksum {
        return None;
    }
    Some((Digest(u64::from_le_bytes(*rest.first_chunk()?)), HEADER_BYTES + rest.len()))
}

/// The absolute path of an entry's log, and its summary.
fn split_entry(entry: &[u8]) -> Option<(&str, &[u8])> {
    let ((_, log), summary) =
        postcard::take_from_bytes::<(Digest, &str)>(&entry[HEADER_BYTES..]).ok()?;
    Some((log, summary))
}

fn has_log(entry: &[u8]) -> bool {
    split_entry(entry).is_some_and(|(log, _)| Path::new(log).exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAME: Digest = Digest(1);

    /// Saves `summary` for each of `logs`, and returns the file's length.
    fn save(cache: &Path, logs: &[String], summary: &[u8], most_bytes: usize) -> usize {
        let file = SummaryFile { most_bytes, ..SummaryFile::load(Some(cache), NAME) };
        for log in logs {
            file.add(Path::new(log), summary);
        }
        file.save(&named(100).iter().map(|log| key_of(Path::new(log))).collect()).unwrap();
        SUMMARIES.file(cache, NAME).metadata().unwrap().len() as usize
    }

    fn named(count: usize) -> Vec<String> {
        (0..count).map(|number| format!("/logs/{number}")).collect()
    }

    #[test]
    fn a_full_file_keeps_what_it_has_and_grows_no_further() {
        let cache = tempfile::tempdir().unwrap();
        for round in 0..20 {
            assert!(save(cache.path(), &named(100), &[round; 1000], 10_500) <= 10_500);
            assert!(save(cache.path(), &named(1), &[round; 1000], 10_500) <= 10_500);
        }
        let file = SummaryFile::load(Some(cache.path()), NAME);
        assert_eq!(file.places.len(), 10);
        assert_eq!(file.get(Path::new("/logs/0")), Some(&[19; 1000][..]));
    }

    #[test]
    fn outdated_entries_do_not_pile_up() {
        let cache = tempfile::tempdir().unwrap();
        let first = save(cache.path(), &named(10), &[0; 10_000], MOST_BYTES);
        for round in 1..50 {
            let length = save(cache.path(), &named(1), &[round; 10_000], MOST_BYTES);
            assert!(length <= first + first / 4 + SPARE_BYTES);
            let file = SummaryFile::load(Some(cache.path()), NAME);
            assert_eq!(file.get(Path::new("/logs/0")), Some(&[round; 10_000][..]));
            assert_eq!(file.get(Path::new("/logs/9")), Some(&[0; 10_000][..]));
        }
    }

    #[test]
    fn no_cut_and_no_changed_byte_gives_a_wrong_summary() {
        let cache = tempfile::tempdir().unwrap();
        save(cache.path(), &named(3), b"summary", MOST_BYTES);
        let path = SUMMARIES.file(cache.path(), NAME);
        let whole = std::fs::read(&path).unwrap();
        for place in 0..whole.len() {
            let mut changed = whole.clone();
            changed[place] ^= 0x10;
            for damaged in [&whole[..place], &changed] {
                std::fs::write(&path, damaged).unwrap();
                let file = SummaryFile::load(Some(cache.path()), NAME);
                let found: Vec<_> =
                    named(3).iter().filter_map(|log| file.get(Path::new(log))).collect();
                assert_eq!(found, vec![b"summary"; place / (whole.len() / 3)]);
            }
        }
    }
}
