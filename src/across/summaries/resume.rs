//! Reads a large log on from its checkpoint, to the state that one read from its start would give.

use std::time::Instant;

use crate::input::error::ReadError;
use crate::input::store::location::ListedLog;
use crate::read::checkpoint::{Checkpoint, Saved};
use crate::read::reader::Reader;
use crate::read::settings::ReadSettings;
use crate::read::sources::StampedLog;

/// With fewer bytes in its files, a session is read again about as fast as it is saved and loaded.
pub(super) const WORTH_A_CHECKPOINT: u64 = 8 << 20;

/// Reads a log to its end, from its checkpoint if it is large.
pub fn open(log: &ListedLog, settings: ReadSettings) -> Result<Reader, ReadError> {
    if log.length >= WORTH_A_CHECKPOINT
        && log.stamp.is_some()
        && let Some(reader) = resume(log, &settings.clone().sharing_folders(), None)
    {
        return Ok(reader);
    }
    Reader::open(log.location.clone(), settings)
}

/// `None` if the log has to be read in the usual way. The reader is partial if `deadline` came first.
pub(super) fn resume<H: Saved>(
    log: &ListedLog,
    settings: &ReadSettings,
    deadline: Option<Instant>,
) -> Option<Reader<H>> {
    let mut reader = Reader::new(log.location.clone(), settings.clone().following());
    let cache_dir = settings.env.cache_dir.as_deref();
    let checkpoint = cache_dir.map(|cache_dir| Checkpoint::resume(&mut reader, cache_dir));
    reader.refresh(deadline).ok()?;
    if !reader.is_partial() && has_other_surroundings(&reader, log) {
        reader = Reader::new(log.location.clone(), settings.clone().following());
        reader.was_rewritten = true;
        reader.refresh(deadline).ok()?;
    }
    if let Some(checkpoint) = checkpoint
        && (reader.is_partial() || reader.state.bytes_read() >= WORTH_A_CHECKPOINT)
    {
        // Without the checkpoint, the next run only has more to read.
        let _ = checkpoint.save(&reader);
    }
    if reader.is_partial() {
        return Some(reader);
    }
    // A follower takes a log's format on less evidence than other readers do.
    if !reader.state.has_known_record() {
        return None;
    }
    reader.stop_following().ok()?;
    Some(reader)
}

/// Whether the state has a part, a project or a title that a new read would not find.
fn has_other_surroundings<H: Saved>(reader: &Reader<H>, log: &ListedLog) -> bool {
    let Some(format) = reader.format() else { return false };
    let stamped = StampedLog::of(log);
    let now = stamped.sources_now(format, reader.state.first_id(), &reader.settings);
    let read = stamped.sources_read(reader);
    now.map(|now| now.sources.surroundings) != read.map(|sources| sources.surroundings)
}
