//! Tells, without reading a log, whether it has changed.

use std::fs::Metadata;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::model::id::Digest;

/// Two equal stamps of one log mean that it has not changed between them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub length: u64,
    modified: Option<SystemTime>,
    /// Zero where the system has none.
    pub inode: u64,
    /// The time of the last change, which unlike `modified` cannot be set back.
    changed: (i64, i64),
}

impl Stamp {
    /// For a log that is not one file, from a hash that changes with it.
    pub fn of_content(hash: Digest) -> Self {
        Self { length: 0, modified: None, inode: 0, changed: (hash.0.cast_signed(), 0) }
    }

    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().filter(|time| *time >= SystemTime::UNIX_EPOCH);
        let portable = Self { length: metadata.len(), modified, inode: 0, changed: (0, 0) };
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            let changed = (metadata.ctime(), metadata.ctime_nsec());
            Self { inode: metadata.ino(), changed, ..portable }
        }
        #[cfg(not(unix))]
        portable
    }
}
