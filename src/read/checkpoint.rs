//! Saves a reader's state between runs, so that the next reads only what was appended.
//!
//! A checkpoint is a cache: one that is missing, damaged or from another build is ignored. The
//! reader itself notices a log that no longer matches.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::reader::Reader;
use super::settings::ReadSettings;
use super::state::ReadState;
use crate::input::store::stamp::Stamp;
use crate::model::id::Digest;
use crate::model::order::Order;
use crate::session::keep::NoHistory;
use crate::sys::atomic_file::{self, AtomicFile, IfExists};

const MAGIC: &[u8; 8] = b"ctxrot\0\x01";
const EXTENSION: &str = "checkpoint";
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
/// A file that is still being written after this long was left by a run that was killed.
const UNFINISHED_KEPT_FOR: Duration = Duration::from_secs(600);
const MOST_KEPT: usize = 200;
/// Reading this much again is cheaper than writing a checkpoint.
const WORTH_SAVING: u64 = 64 << 10;

pub struct Checkpoint {
    path: PathBuf,
    /// A hash of the program, whose prices and formulas are a part of the state, and of the key.
    seed: Digest,
    /// How many bytes had been read in the state that was loaded.
    loaded_bytes: Option<u64>,
}

pub fn folder(cache_dir: &Path) -> PathBuf {
    cache_dir.join("checkpoints")
}

/// Whether the file at `path` is a checkpoint, finished or not.
pub fn is_ours(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION) || is_unfinished(path)
}

fn is_unfinished(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().starts_with(atomic_file::TEMPORARY_PREFIX)
}

impl Checkpoint {
    /// Gives `reader` the state that was saved for its log and settings, if there is one.
    pub fn resume(reader: &mut Reader, cache_dir: &Path) -> Self {
        let key = key_of(reader);
        let path = folder(cache_dir).join(format!("{:016x}.{EXTENSION}", key.0));
        let mut checkpoint = Self { path, seed: this_build().and_digest(key), loaded_bytes: None };
        if let Ok(bytes) = std::fs::read(&checkpoint.path)
            && let Some(state) = decode(&bytes, checkpoint.seed)
        {
            checkpoint.loaded_bytes = Some(state.bytes_read());
            reader.state = state;
        }
        checkpoint
    }

    pub fn save(&self, reader: &Reader) -> io::Result<()> {
        if !self.is_worth_saving(reader) {
            return Ok(());
        }
        let folder = self.path.with_file_name("");
        atomic_file::create_private_folder(&folder)?;
        let body = postcard::to_stdvec(&reader.state).map_err(io::Error::other)?;
        let mut file = AtomicFile::new(&self.path)?;
        file.write_all(&with_checksum(&body, self.seed))?;
        file.publish(IfExists::Replace)?;
        prune(&folder)
    }

    fn is_worth_saving(&self, reader: &Reader) -> bool {
        let Some(loaded) = self.loaded_bytes else { return true };
        let has_read_little = (loaded..loaded + WORTH_SAVING).contains(&reader.state.bytes_read());
        !has_read_little || reader.was_rewritten || reader.is_partial()
    }
}

/// A hash of the log's path and of every setting that shapes the state.
fn key_of(reader: &Reader) -> Digest {
    let ReadSettings { format, tokenizer, fold, redacts, .. } = &reader.settings;
    let format = format.map(|format| format.name);
    let settings = (format, tokenizer, redacts, fold.method, &fold.scope, fold.prices.fingerprint);
    // The state holds subagents' paths as they were spelled, so the spelling counts too.
    let absolute = std::path::absolute(reader.path()).unwrap_or_default();
    Digest::of(format!("{settings:?}{absolute:?}{:?}", reader.path()))
}

fn this_build() -> Digest {
    let program = std::env::current_exe().and_then(|path| path.metadata());
    let stamp = program.ok().as_ref().map(Stamp::of);
    Digest::of(format!("{}{stamp:?}", env!("CARGO_PKG_VERSION")))
}

pub fn with_checksum(body: &[u8], seed: Digest) -> Vec<u8> {
    [MAGIC, &seed.and(body).0.to_le_bytes(), body].concat()
}

/// The checksum starts from `seed`, so it fails for another build as it does for damage.
pub fn decode(bytes: &[u8], seed: Digest) -> Option<ReadState<NoHistory>> {
    let (checksum, body) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    if seed.and(body).0.to_le_bytes() != *checksum {
        return None;
    }
    postcard::from_bytes(body).ok()
}

/// Deletes the checkpoints that are too old, and all but the newest [`MOST_KEPT`].
fn prune(folder: &Path) -> io::Result<()> {
    let mut by_age = Vec::new();
    for entry in folder.read_dir()?.flatten() {
        if let Ok(modified) = entry.metadata().and_then(|metadata| metadata.modified())
            && is_ours(&entry.path())
        {
            by_age.push((modified.elapsed().unwrap_or_default(), entry.path()));
        }
    }
    by_age.order();
    for (rank, (age, path)) in by_age.iter().enumerate() {
        let kept_for = if is_unfinished(path) { UNFINISHED_KEPT_FOR } else { KEPT_FOR };
        if rank >= MOST_KEPT || *age > kept_for {
            // Another run may be pruning too.
            let _ = std::fs::remove_file(path);
        }
    }
    Ok(())
}
