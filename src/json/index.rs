//! Stage 1: copies a JSON text, and marks its *stops*, the bytes at which a string may end or needs
//! a closer look. These are quotes, backslashes and control characters.
//!
//! The marks do the job of simdjson's structural index, for strings only.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::masks::{CHUNK, control_characters, equal_to, first_offset};
use super::prefetch::prefetch_past;

const BITS_PER_BYTE: usize = 8;
/// The size of one chunk's mask.
const MASK_BYTES: usize = CHUNK / BITS_PER_BYTE;

/// The buffers are grown once for each batch of this many chunks.
const BATCH: usize = 64;

/// How much of the source is the text.
#[derive(Clone, Copy, PartialEq)]
pub enum TextExtent {
    Whole,
    /// Up to and including the first line break.
    FirstLine,
}

/// A text and its stops.
#[derive(Clone, Copy)]
pub struct StopIndex<'a> {
    pub text: &'a [u8],
    /// `text` and at least a chunk more, so that a whole chunk can be loaded from any offset. A
    /// control character ends `text` or comes right after it, so no string runs on past the text.
    pub padded: &'a [u8],
    /// A bit for each byte of `padded`. They are kept as bytes so that a mask can be loaded from
    /// near any offset, and not only from the start of a chunk.
    stops: &'a [u8],
}

impl StopIndex<'_> {
    /// The offset of the first stop from `at` on.
    #[inline(always)]
    pub fn next_stop(&self, mut at: usize) -> Option<usize> {
        loop {
            // Load 64 bits, from the byte that holds the bit for `at`.
            let first_byte = at / BITS_PER_BYTE;
            let bytes = self.stops.get(first_byte..first_byte + MASK_BYTES)?;
            let mask = u64::from_le_bytes(bytes.try_into().ok()?);
            // Shift out the bits before `at`, so that bit 0 stands for `at`.
            let stops_ahead = mask >> (at % BITS_PER_BYTE);
            if stops_ahead != 0 {
                return Some(at + first_offset(stops_ahead));
            }
            at = first_byte * BITS_PER_BYTE + CHUNK;
        }
    }
}

/// Indexes one text after another into the same buffers.
#[derive(Default)]
pub struct Indexer {
    /// A copy of the text, which is safe from changes to a mapped file.
    copy: Vec<[u8; CHUNK]>,
    /// The mask of stops for each chunk of `copy`.
    stops: Vec<[u8; MASK_BYTES]>,
}

impl Indexer {
    #[inline(always)]
    pub fn index<S: Simd>(&mut self, simd: S, source: &[u8], extent: TextExtent) -> StopIndex<'_> {
        let length = self.fill(simd, source, extent);
        let padded = self.copy.as_flattened();
        StopIndex { text: &padded[..length], padded, stops: self.stops.as_flattened() }
    }

    /// Fills both buffers, and returns the length of the text.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, source: &[u8], extent: TextExtent) -> usize {
        let (chunks, remainder) = source.as_chunks::<CHUNK>();
        // The remainder is padded with zeros, which are control characters and so stops.
        let mut last_chunk = [0; CHUNK];
        let mut done = 0;
        loop {
            let mut batch = &chunks[done..chunks.len().min(done + BATCH)];
            let is_last = batch.is_empty();
            if is_last {
                last_chunk[..remainder.len()].copy_from_slice(remainder);
                batch = std::slice::from_ref(&last_chunk);
            }
            // There must be room for a batch, and for a chunk of padding after it.
            if self.copy.len() <= done + BATCH {
                self.grow(done + BATCH + 1, chunks.len() + BATCH + 1);
            }
            let buffers = self.copy[done..].iter_mut().zip(&mut self.stops[done..]);
            for (number, (chunk, (copy, stops))) in batch.iter().zip(buffers).enumerate() {
                prefetch_past(simd, chunk);
                let bytes = u8x64::from_slice(simd, chunk);
                bytes.store_slice(copy);
                *stops = stops_in(bytes).to_le_bytes();
                let line_breaks = equal_to(bytes, b'\n');
                if line_breaks.any_true() && extent == TextExtent::FirstLine {
                    let chunk_start = (done + number) * CHUNK;
                    return chunk_start + first_offset(line_breaks.to_bitmask()) + 1;
                }
            }
            if is_last {
                return source.len();
            }
            done += batch.len();
        }
    }

    /// Lengthens the buffers to `chunks`. Capacity doubles, up to the `most` that can be needed.
    #[cold]
    fn grow(&mut self, chunks: usize, most: usize) {
        if self.copy.capacity() < chunks {
            let capacity = most.min(2 * chunks);
            self.copy.reserve_exact(capacity - self.copy.len());
        }
        self.copy.resize(chunks, [0; CHUNK]);
        self.stops.resize(chunks, [0; MASK_BYTES]);
    }
}

#[inline(always)]
fn stops_in<S: Simd>(bytes: u8x64<S>) -> u64 {
    let quotes = equal_to(bytes, b'"');
    let backslashes = equal_to(bytes, b'\\');
    (quotes | backslashes | control_characters(bytes)).to_bitmask()
}
