//! Tells, without reading a log, whether it has changed.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::model::id::Digest;

/// A file's times move in steps of at most this, where they have fractions of a second.
const FINE_STEP: Duration = Duration::from_millis(25);
/// FAT has the longest step, of two seconds.
const COARSE_STEP: Duration = Duration::from_millis(2025);

/// Two equal stamps of one log mean that it has not changed between them, if the first
/// [is settled](Self::is_settled).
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

    /// Whether a change from `time` on must give another stamp. Two changes within one step of the
    /// file system's clock can give the same.
    pub fn is_settled(&self, time: SystemTime) -> bool {
        let changed = match self.changed {
            (0, 0) => self.modified_since_epoch(),
            (seconds, nanoseconds) => Duration::new(seconds.max(0) as u64, nanoseconds as u32),
        };
        let step = if changed.subsec_nanos() == 0 { COARSE_STEP } else { FINE_STEP };
        time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time >= changed + step)
    }

    /// The same stamp whatever becomes of the file's owner and permissions.
    pub fn without_change_time(self) -> Self {
        Self { changed: (0, 0), ..self }
    }

    pub fn digest(&self) -> Digest {
        let modified = self.modified_since_epoch().as_nanos() as u64;
        let changed = [self.changed.0, self.changed.1].map(i64::cast_unsigned);
        let numbers = [self.length, modified, self.inode, changed[0], changed[1]];
        Digest::of(numbers.map(u64::to_le_bytes).as_flattened())
    }

    fn modified_since_epoch(&self) -> Duration {
        let modified = self.modified.unwrap_or(SystemTime::UNIX_EPOCH);
        modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(milliseconds: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_millis(milliseconds)
    }

    #[test]
    fn a_stamp_settles_one_step_of_its_clock_after_the_last_change() {
        let fine = Stamp { length: 1, modified: Some(at(5)), inode: 1, changed: (100, 1_000_000) };
        assert!(!fine.is_settled(at(100_020)) && fine.is_settled(at(100_030)));
        let coarse = Stamp { changed: (100, 0), ..fine };
        assert!(!coarse.is_settled(at(101_900)) && coarse.is_settled(at(102_100)));
        let without_change_time = fine.without_change_time();
        assert!(!without_change_time.is_settled(at(20)) && without_change_time.is_settled(at(30)));
    }
}
