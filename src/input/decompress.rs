//! Undoes gzip and zstd, and refuses compression bombs.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::read::MultiGzDecoder;

pub type ByteStream = Box<dyn Read + Send>;

/// How many times its own size a stream may expand to. Real transcripts compress 4 to 20 times.
const MAX_RATIO: u64 = 500;
/// A stream may expand to this many bytes, whatever the ratio.
const ALWAYS_ALLOWED: u64 = 512 << 20;

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// The compression of a stream that starts with `head`, by its magic number.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // An ordinary frame, or a skippable one.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    /// The decompressed stream. Reading it fails if the data is damaged, or expands too far.
    pub fn undo(self, compressed: ByteStream) -> io::Result<ByteStream> {
        let bytes_in = Arc::new(AtomicU64::new(0));
        let counted = CountingReader { inner: compressed, count: Arc::clone(&bytes_in) };
        let decoder: ByteStream = match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(counted)),
            Self::Zstd => Box::new(zstd::Decoder::new(counted)?),
        };
        Ok(Box::new(LimitedDecompressor { compression: self, decoder, bytes_in, bytes_out: 0 }))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }
}

/// Counts the bytes that are read through it. The count is shared, as a decoder owns its reader.
struct CountingReader {
    inner: ByteStream,
    count: Arc<AtomicU64>,
}

impl Read for CountingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.count.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}

struct LimitedDecompressor {
    compression: Compression,
    decoder: ByteStream,
    bytes_in: Arc<AtomicU64>,
    bytes_out: u64,
}

impl LimitedDecompressor {
    fn is_over_limit(&self) -> bool {
        self.bytes_out > ALWAYS_ALLOWED
            && self.bytes_out / MAX_RATIO > self.bytes_in.load(Ordering::Relaxed)
    }
}

impl Read for LimitedDecompressor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let name = self.compression.name();
        let length = self.decoder.read(buffer).map_err(|error| {
            io::Error::other(format!("the {name} data is cut short or damaged ({error})"))
        })?;
        self.bytes_out += length as u64;
        if self.is_over_limit() {
            let message = format!(
                "the {name} data expands past 512 MiB and {MAX_RATIO} times its size, \
                 which is the limit. If it is a real transcript, unpack it first"
            );
            return Err(io::Error::new(io::ErrorKind::QuotaExceeded, message));
        }
        Ok(length)
    }
}
