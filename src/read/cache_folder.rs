//! What the checkpoints and the summaries share: a folder in the cache whose files are private,
//! appear whole, and are few.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use super::settings::ReadSettings;
use crate::input::stamp::Stamp;
use crate::model::id::Digest;
use crate::model::order::Order;
use crate::sys::atomic_file::{self, AtomicFile, IfExists};

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
/// A file that is still being written after this long was left by a run that was killed.
const UNFINISHED_KEPT_FOR: Duration = Duration::from_secs(600);

pub const CHECKPOINTS: CacheFolder =
    CacheFolder { name: "checkpoints", extension: "checkpoint", most_kept: 200 };
pub const SUMMARIES: CacheFolder =
    CacheFolder { name: "summaries", extension: "summaries", most_kept: 12 };

/// A hash of the program, whose prices and formulas are a part of all that it saves.
pub static THIS_BUILD: LazyLock<Digest> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(|path| path.metadata());
    let stamp = program.map(|metadata| Stamp::of(&metadata).digest());
    stamp.unwrap_or_default().and(env!("CARGO_PKG_VERSION"))
});

pub struct CacheFolder {
    name: &'static str,
    extension: &'static str,
    most_kept: usize,
}

impl CacheFolder {
    pub fn path(&self, cache_dir: &Path) -> PathBuf {
        cache_dir.join(self.name)
    }

    pub fn file(&self, cache_dir: &Path, key: Digest) -> PathBuf {
        self.path(cache_dir).join(format!("{:016x}.{}", key.0, self.extension))
    }

    /// Whether the file at `path` is one of this folder's, finished or not.
    pub fn owns(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == self.extension) || is_unfinished(path)
    }

    /// Puts `bytes` in place of the [`file`](Self::file) at `path`, and deletes old files.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let folder = atomic_file::folder_of(path);
        atomic_file::create_private_folder(folder)?;
        let mut file = AtomicFile::new(path)?;
        file.write_all(bytes)?;
        file.publish(IfExists::Replace)?;
        self.prune(folder)
    }

    /// Deletes the files that are too old, and all but the newest.
    fn prune(&self, folder: &Path) -> io::Result<()> {
        let mut by_age = Vec::new();
        for entry in folder.read_dir()?.flatten() {
            if let Ok(modified) = entry.metadata().and_then(|metadata| metadata.modified())
                && self.owns(&entry.path())
            {
                by_age.push((modified.elapsed().unwrap_or_default(), entry.path()));
            }
        }
        by_age.order();
        for (rank, (age, path)) in by_age.iter().enumerate() {
            let kept_for = if is_unfinished(path) { UNFINISHED_KEPT_FOR } else { KEPT_FOR };
            if rank >= self.most_kept || *age > kept_for {
                // Another run may be pruning too.
                let _ = std::fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// A hash of every setting that shapes a reader's state.
pub fn key_of_settings(settings: &ReadSettings) -> Digest {
    let ReadSettings { format, tokenizer, detail, redacts, reads_limits, fold, .. } = settings;
    let decoding = (format.map(|format| format.name), tokenizer, detail, redacts, reads_limits);
    let folding = (fold.method, &fold.scope, fold.prices.fingerprint);
    Digest::of(format!("{decoding:?}{folding:?}"))
}

fn is_unfinished(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().starts_with(atomic_file::TEMPORARY_PREFIX)
}
