//! Undoes gzip and zstd, and refuses compression bombs.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub type Stream = Box<dyn Read + Send>;

/// Real transcripts compress 4 to 20 times.
const MAX_RATIO: u64 = 500;
const ALWAYS_ALLOWED: u64 = 512 << 20;

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn undo(self, packed: Stream) -> io::Result<Stream> {
        let packed_bytes = Arc::<AtomicU64>::default();
        let packed = Counted { inner: packed, bytes: Arc::clone(&packed_bytes) };
        let (name, inner): (_, Stream) = match self {
            Self::Gzip => ("gzip", Box::new(flate2::read::MultiGzDecoder::new(packed))),
            Self::Zstd => ("zstd", Box::new(zstd::Decoder::new(packed)?)),
        };
        Ok(Box::new(Unpacked { name, inner, packed_bytes, bytes: 0 }))
    }
}

struct Counted {
    inner: Stream,
    bytes: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.bytes.fetch_add(read as u64, Relaxed);
        Ok(read)
    }
}

struct Unpacked {
    name: &'static str,
    inner: Stream,
    packed_bytes: Arc<AtomicU64>,
    bytes: u64,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let name = self.name;
        let read = self.inner.read(buffer).map_err(|error| {
            io::Error::other(format!("the {name} data is cut short or damaged ({error})"))
        })?;
        self.bytes += read as u64;
        if self.bytes > ALWAYS_ALLOWED && self.bytes / MAX_RATIO > self.packed_bytes.load(Relaxed) {
            return Err(io::Error::new(
                io::ErrorKind::QuotaExceeded,
                format!(
                    "the {name} data expands past 512 MiB and {MAX_RATIO} times its size, \
                 which is the limit. If it is a real transcript, unpack it first"
                ),
            ));
        }
        Ok(read)
    }
}
