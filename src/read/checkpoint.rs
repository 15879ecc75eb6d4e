//! Saves a reader's state between runs, so that the next reads only what was appended.
//!
//! A checkpoint is a cache: one that is missing, damaged or from another build is ignored. The
//! reader itself notices a log that no longer matches.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache_folder::{CHECKPOINTS, THIS_BUILD, key_of_settings};
use super::reader::Reader;
use super::state::ReadState;
use crate::model::id::Digest;
use crate::session::history::History;
use crate::session::keep::{Keep, NoHistory};

const MAGIC: &[u8; 8] = b"ctxrot\0\x01";
/// Reading this much again is cheaper than writing a checkpoint.
const WORTH_SAVING: u64 = 64 << 10;

/// As much of the past as a checkpoint can keep.
pub trait Saved: Keep + Serialize + DeserializeOwned {}

impl Saved for NoHistory {}

/// Of a history, only the turns are saved.
impl Saved for History {}

pub struct Checkpoint {
    path: PathBuf,
    /// A hash of the program, whose prices and formulas are a part of the state, and of the key.
    seed: Digest,
    /// How many bytes had been read in the state that was loaded.
    loaded_bytes: Option<u64>,
}

impl Checkpoint {
    /// Gives `reader` the state that was saved for its log and settings, if there is one.
    pub fn resume<H: Saved>(reader: &mut Reader<H>, cache_dir: &Path) -> Self {
        let key = key_of(reader);
        let path = CHECKPOINTS.file(cache_dir, key);
        let mut checkpoint = Self { path, seed: THIS_BUILD.and_digest(key), loaded_bytes: None };
        if let Ok(bytes) = std::fs::read(&checkpoint.path)
            && let Some(state) = decode(&bytes, checkpoint.seed)
        {
            checkpoint.loaded_bytes = Some(state.bytes_read());
            reader.state = state;
        }
        checkpoint
    }

    pub fn save<H: Saved>(&self, reader: &Reader<H>) -> io::Result<()> {
        if !self.is_worth_saving(reader) {
            return Ok(());
        }
        let body = postcard::to_stdvec(&reader.state).map_err(io::Error::other)?;
        CHECKPOINTS.replace(&self.path, &with_checksum(&body, self.seed))
    }

    fn is_worth_saving<H: Keep>(&self, reader: &Reader<H>) -> bool {
        let Some(loaded) = self.loaded_bytes else { return true };
        let has_read_little = (loaded..loaded + WORTH_SAVING).contains(&reader.state.bytes_read());
        !has_read_little || reader.was_rewritten || reader.is_partial()
    }
}

/// A hash of the log's path and of every setting that shapes the state.
fn key_of<H: Keep>(reader: &Reader<H>) -> Digest {
    // The state holds subagents' paths as they were spelled, so the spelling counts too.
    let absolute = std::path::absolute(reader.path()).unwrap_or_default();
    let kept = std::any::type_name::<H>();
    key_of_settings(&reader.settings).and(format!("{kept}{absolute:?}{:?}", reader.path()))
}

pub fn with_checksum(body: &[u8], seed: Digest) -> Vec<u8> {
    [MAGIC, &seed.and(body).0.to_le_bytes(), body].concat()
}

/// The checksum starts from `seed`, so it fails for another build as it does for damage.
pub fn decode<H: Saved>(bytes: &[u8], seed: Digest) -> Option<ReadState<H>> {
    let (checksum, body) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    if seed.and(body).0.to_le_bytes() != *checksum {
        return None;
    }
    postcard::from_bytes(body).ok()
}
