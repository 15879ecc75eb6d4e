//! How bytes are read and shared among threads. No choice here changes a result.

/// Below this length, mapping and unmapping a file cost more than copying it.
pub const WORTH_MAPPING: u64 = 256 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    /// The fewest unread bytes for which a file is mapped. `None` maps none.
    pub maps_from: Option<u64>,
    pub block_size: usize,
    /// Decoding threads; 0 is one for each core.
    pub threads: usize,
    /// A store leaves out the records that it can tell are still being written.
    pub holds_back: bool,
}

impl Default for Strategy {
    fn default() -> Self {
        Self { maps_from: None, block_size: 1 << 20, threads: 0, holds_back: false }
    }
}
