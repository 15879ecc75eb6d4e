//! How far one file has been read, what was wrong in it, and whether it is still the same file.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::decode::Decoded;
use crate::format::RecordWarning;
use crate::input::records::Damage;
use crate::model::event::Event;
use crate::model::id::Digest;

const LINES_KEPT: usize = 100;
/// The part already read is recognised by this many evenly spaced samples of this size.
const SAMPLES: u64 = 16;
const SAMPLE_BYTES: u64 = 2048;
/// Up to this length, the samples are made large enough to cover everything.
const FULLY_SAMPLED: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub length: u64,
    modified: Option<SystemTime>,
    pub inode: u64,
    /// Unlike `modified`, this cannot be set back.
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), (metadata.ctime(), metadata.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let (inode, changed) = (0, (0, 0));
        let modified = metadata.modified().ok().filter(|time| *time >= SystemTime::UNIX_EPOCH);
        Self { length: metadata.len(), modified, inode, changed }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Cursor {
    pub offset: u64,
    line_breaks: u64,
    pub records: u64,
    pub unknown_records: u64,
    pub damaged_lines: u64,
    pub first_damaged: Vec<(u64, Damage)>,
    pub odd_lines: u64,
    pub first_odd: Vec<(u64, RecordWarning)>,
    /// Why the file could not be read to its end.
    pub failure: Option<String>,
    /// The file as it was when the last read began.
    pub stamp: Option<Stamp>,
    /// The read stopped at a deadline.
    pub is_partial: bool,
    /// A hash of the part already read, if a later read can resume from `offset`.
    samples: Option<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Freshness {
    Unchanged,
    Appended,
    Rewritten,
}

impl Cursor {
    /// Moves past a block, and gives its events their line numbers in the file.
    pub fn advance(&mut self, decoded: &mut Decoded) {
        let before = self.line_breaks;
        for event in &mut decoded.builder.events {
            if let Event::Record(record) = event {
                record.line += before;
            }
        }
        self.offset += decoded.bytes;
        self.line_breaks += decoded.line_breaks;
        self.records += decoded.records;
        self.unknown_records += decoded.builder.unknown_records;
        self.damaged_lines += decoded.damaged.len() as u64;
        let damaged = decoded.damaged.iter().map(|(line, damage)| (line + before, *damage));
        self.first_damaged.extend(damaged.take(LINES_KEPT - self.first_damaged.len()));
        self.odd_lines += decoded.builder.warnings.len() as u64;
        let odd = decoded.builder.warnings.iter().map(|found| (found.line + before, found.warning));
        self.first_odd.extend(odd.take(LINES_KEPT - self.first_odd.len()));
    }

    /// Ends a read of `file`, which looked like `stamp` when the read began.
    pub fn finish(&mut self, file: &File, stamp: Stamp, may_resume: bool) -> io::Result<()> {
        self.is_partial &= self.offset < stamp.length;
        self.stamp = Some(stamp);
        self.samples = may_resume.then(|| sample(file, self.offset)).transpose()?;
        Ok(())
    }

    pub fn is_current(&self, stamp: Stamp) -> bool {
        self.stamp == Some(stamp) && !self.is_partial
    }

    pub fn freshness(&self, file: &File, stamp: Stamp) -> io::Result<Freshness> {
        let Some(before) = self.stamp else { return Ok(Freshness::Appended) };
        // An append always lengthens a file, so any other change is a rewrite.
        let may_be_same =
            stamp == before || stamp.inode == before.inode && stamp.length > before.length;
        Ok(match self.samples {
            None if stamp == before => Freshness::Unchanged,
            Some(samples)
                if may_be_same
                    && stamp.length >= self.offset
                    && samples == sample(file, self.offset)? =>
            {
                if self.is_current(stamp) {
                    Freshness::Unchanged
                } else {
                    Freshness::Appended
                }
            }
            _ => Freshness::Rewritten,
        })
    }
}

/// A hash of samples from the first `length` bytes of `file`, including both ends.
fn sample(mut file: &File, length: u64) -> io::Result<Digest> {
    let size = if length <= FULLY_SAMPLED { length.div_ceil(SAMPLES) } else { SAMPLE_BYTES };
    let (mut hash, mut bytes) = (Digest(length), vec![0; size as usize]);
    for number in 0..SAMPLES {
        file.seek(SeekFrom::Start((length - size) * number / (SAMPLES - 1)))?;
        match file.read_exact(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => hash = Digest::default(),
            read => hash = read.map(|()| hash.and(&bytes))?,
        }
    }
    file.rewind()?;
    Ok(hash)
}
