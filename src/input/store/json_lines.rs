//! The store for a plain file with a record a line. Such a file grows by appends, so a read can
//! resume where the last one stopped.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::time::Duration;

use super::definition::{EarlierRead, OpenLog, Records, Store};
use crate::input::blocks::{Blocks, ReadBlocks};
use crate::input::error::ReadFailure;
use crate::input::mapped::MappedBlocks;
use crate::input::strategy::Strategy;
use crate::input::text::is_plain_lines;
use crate::model::id::Digest;

/// A file that changed more recently than this may be live, and is not mapped.
const SETTLED_AFTER: Duration = Duration::from_secs(60);
/// The part already read is recognised by this many evenly spaced samples of this size.
const SAMPLES: u64 = 16;
const SAMPLE_BYTES: u64 = 2048;
/// Up to this length, the samples are made large enough to cover everything.
const FULLY_SAMPLED: u64 = 1 << 20;

pub struct JsonLinesStore;

impl Store for JsonLinesStore {
    fn names(&self, file_name: &str) -> bool {
        file_name.ends_with(".jsonl") || file_name.ends_with(".ndjson")
    }

    fn recognises(&self, log: &OpenLog) -> bool {
        log.metadata.is_file() && is_plain_lines(&log.head)
    }

    fn records_since(
        &self,
        log: &OpenLog,
        offset: u64,
        strategy: Strategy,
    ) -> Result<Records, ReadFailure> {
        let mut file = log.file()?.try_clone()?;
        let length = log.metadata.len();
        let remaining = length.saturating_sub(offset);
        let is_large = strategy.maps_from.is_some_and(|least| remaining >= least);
        let blocks: Blocks = if is_large && is_settled(log) {
            Box::new(MappedBlocks::new(file, offset, length, strategy.block_size))
        } else {
            file.seek(SeekFrom::Start(offset))?;
            // A short append needs no buffer of a whole block. The extra byte finds the end.
            let block_size = remaining.saturating_add(1).min(strategy.block_size as u64);
            Box::new(ReadBlocks::new(file.take(remaining), block_size as usize))
        };
        Ok(Records { blocks, resumable_length: Some(remaining) })
    }

    fn bookmark(&self, log: &OpenLog, offset: u64) -> io::Result<Option<Digest>> {
        hash_of_samples(log.file()?, offset)
    }

    fn continues(&self, log: &OpenLog, earlier: &EarlierRead) -> io::Result<bool> {
        let stamp = self.stamp(log);
        if earlier.bookmark.is_none() {
            return Ok(stamp == earlier.stamp);
        }
        // An append always lengthens a file, so any other change is a rewrite.
        let has_grown = stamp.inode == earlier.stamp.inode && stamp.length > earlier.stamp.length;
        if stamp != earlier.stamp && !has_grown {
            return Ok(false);
        }
        Ok(hash_of_samples(log.file()?, earlier.offset)? == earlier.bookmark)
    }
}

fn is_settled(log: &OpenLog) -> bool {
    let age = log.metadata.modified().ok().and_then(|modified| modified.elapsed().ok());
    age.is_some_and(|age| age >= SETTLED_AFTER)
}

/// A hash of samples from the first `length` bytes of `file`, including both ends. `None` if the
/// file has become shorter than that.
fn hash_of_samples(mut file: &File, length: u64) -> io::Result<Option<Digest>> {
    let size = if length <= FULLY_SAMPLED { length.div_ceil(SAMPLES) } else { SAMPLE_BYTES };
    let mut hash = Digest(length);
    let mut sample = vec![0; size as usize];
    for number in 0..SAMPLES {
        file.seek(SeekFrom::Start((length - size) * number / (SAMPLES - 1)))?;
        match file.read_exact(&mut sample) {
            Ok(()) => hash = hash.and(&sample),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
            Err(error) => return Err(error),
        }
    }
    Ok(Some(hash))
}
