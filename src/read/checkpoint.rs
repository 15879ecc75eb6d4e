//! Saves a reader's state between runs, so that the next reads only what was appended.
//!
//! A checkpoint is a cache: one that is missing, damaged or from another build is ignored. The
//! reader itself notices a log that no longer matches.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Reader, Stamp, State};
use crate::model::id::Digest;
use crate::sys::atomic_file;

const MAGIC: &[u8; 8] = b"ctxrot\0\x01";
const EXTENSION: &str = "checkpoint";
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
const DRAFTS_KEPT_FOR: Duration = Duration::from_secs(600);
const MOST_KEPT: usize = 200;
/// Reading this much again is cheaper than writing a checkpoint.
const WORTH_SAVING: u64 = 64 << 10;

pub struct Checkpoint {
    path: PathBuf,
    /// The identity of the program, whose prices and formulas are part of the state.
    build: Digest,
    /// How much had been read when the state was loaded.
    loaded: Option<u64>,
}

pub fn folder(cache_dir: &Path) -> PathBuf {
    cache_dir.join("checkpoints")
}

pub fn is_ours(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION) || is_draft(path)
}

fn is_draft(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with(atomic_file::TEMPORARY_PREFIX))
}

impl Checkpoint {
    /// Gives `reader` the state that was saved for its file and settings, if there is one.
    pub fn resume(reader: &mut Reader, cache_dir: &Path) -> Self {
        let (options, rules) = (&reader.options, &reader.options.rules);
        let format = options.format.map(|format| format.name);
        let settings =
            (format, options.tokenizer, rules.method, &rules.scope, rules.prices.fingerprint);
        let log = std::path::absolute(reader.path()).unwrap_or_default();
        let name = Digest::of(format!("{settings:?}{log:?}{:?}", reader.path()));
        let program = std::env::current_exe().and_then(|path| path.metadata());
        let build = Digest::of(format!(
            "{}{:?}",
            env!("CARGO_PKG_VERSION"),
            program.ok().as_ref().map(Stamp::of)
        ));
        let path = folder(cache_dir).join(format!("{:016x}.{EXTENSION}", name.0));
        let mut checkpoint = Self { path, build: build.and_number(name.0), loaded: None };
        if let Some(state) =
            std::fs::read(&checkpoint.path).ok().and_then(|bytes| decode(&bytes, checkpoint.build))
        {
            reader.state = state;
            checkpoint.loaded = Some(reader.bytes_read());
        }
        checkpoint
    }

    pub fn save(&self, reader: &Reader) -> io::Result<()> {
        let is_close = |loaded: u64| (loaded..loaded + WORTH_SAVING).contains(&reader.bytes_read());
        if self.loaded.is_some_and(is_close) && !reader.has_restarted && !reader.is_partial() {
            return Ok(());
        }
        let folder = self.path.with_file_name("");
        atomic_file::create_private_folder(&folder)?;
        let body = postcard::to_stdvec(&reader.state).map_err(io::Error::other)?;
        let mut draft = atomic_file::AtomicFile::new(&self.path)?;
        draft.write_all(&seal(&body, self.build))?;
        draft.publish(atomic_file::IfExists::Replace)?;
        prune(&folder)
    }
}

pub fn seal(body: &[u8], build: Digest) -> Vec<u8> {
    [MAGIC, &build.and(body).0.to_le_bytes(), body].concat()
}

/// The checksum is seeded with `build`, so it fails for another build as it does for damage.
pub fn decode(bytes: &[u8], build: Digest) -> Option<State> {
    let (checksum, body) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    (build.and(body).0.to_le_bytes() == *checksum).then(|| postcard::from_bytes(body).ok())?
}

fn prune(folder: &Path) -> io::Result<()> {
    let aged = |entry: std::fs::DirEntry| {
        Some((entry.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default(), entry.path()))
    };
    let mut files: Vec<_> =
        folder.read_dir()?.flatten().filter_map(aged).filter(|(_, path)| is_ours(path)).collect();
    files.sort();
    for (rank, (age, path)) in files.iter().enumerate() {
        if rank >= MOST_KEPT || *age > if is_draft(path) { DRAFTS_KEPT_FOR } else { KEPT_FOR } {
            // Another run may be pruning too.
            let _ = std::fs::remove_file(path);
        }
    }
    Ok(())
}
