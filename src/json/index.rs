//! The first pass over a JSON text: copies it, and marks every byte at which a string may end.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

/// A chunk has one bit of a `u64` for each of its bytes.
pub const CHUNK: usize = 64;
/// The buffers are grown once for each stretch of this many chunks.
const STRETCH: usize = 64;

/// A mapped file comes from main memory, and the processor does not look past a page by itself.
const AHEAD: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// Up to and including the first line break.
    FirstLine,
}

/// Buffers that outlive a text.
#[derive(Default)]
pub struct Indexer {
    /// Safe from changes to a mapped file.
    copy: Vec<[u8; CHUNK]>,
    stops: Vec<[u8; CHUNK / 8]>,
}

#[derive(Clone, Copy)]
pub struct Index<'a> {
    pub text: &'a [u8],
    /// `text` and at least a chunk more. A control character ends `text`, or comes right after it.
    pub padded: &'a [u8],
    /// A bit for each quote, backslash and control character in `padded`.
    stops: &'a [u8],
}

impl Index<'_> {
    /// The first quote, backslash or control character from `at` on.
    #[inline(always)]
    pub fn next_stop(&self, mut at: usize) -> Option<usize> {
        loop {
            let stops = u64::from_le_bytes(self.stops.get(at / 8..at / 8 + 8)?.try_into().ok()?)
                >> (at % 8);
            if stops != 0 {
                return Some(at + stops.trailing_zeros() as usize);
            }
            at = at / 8 * 8 + CHUNK;
        }
    }
}

impl Indexer {
    #[inline(always)]
    pub fn index<S: Simd>(&mut self, simd: S, source: &[u8], extent: Extent) -> Index<'_> {
        let length = self.fill(simd, source, extent);
        let (padded, stops) = (self.copy.as_flattened(), self.stops.as_flattened());
        Index { text: &padded[..length], padded, stops }
    }

    /// Returns the length of the text.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, source: &[u8], extent: Extent) -> usize {
        let (chunks, remainder) = source.as_chunks::<CHUNK>();
        let mut last = [0; CHUNK];
        let mut done = 0;
        loop {
            let mut stretch = &chunks[done..chunks.len().min(done + STRETCH)];
            let is_last = stretch.is_empty();
            if is_last {
                last[..remainder.len()].copy_from_slice(remainder);
                stretch = std::slice::from_ref(&last);
            }
            if self.copy.len() <= done + STRETCH {
                self.grow(done + STRETCH + 1, chunks.len() + STRETCH + 1);
            }
            let buffers = self.copy[done..].iter_mut().zip(&mut self.stops[done..]);
            for (number, (chunk, (copy, stops))) in stretch.iter().zip(buffers).enumerate() {
                prefetch(simd, chunk.as_ptr().wrapping_add(AHEAD));
                let bytes = u8x64::from_slice(simd, chunk);
                bytes.store_slice(copy);
                *stops = (is(bytes, b'"') | is(bytes, b'\\') | is_control(bytes))
                    .to_bitmask()
                    .to_le_bytes();
                let line_breaks = is(bytes, b'\n');
                if line_breaks.any_true() && extent == Extent::FirstLine {
                    return (done + number) * CHUNK
                        + line_breaks.to_bitmask().trailing_zeros() as usize
                        + 1;
                }
            }
            if is_last {
                return source.len();
            }
            done += stretch.len();
        }
    }

    /// Room doubles, up to the `most` chunks that can be needed.
    #[cold]
    fn grow(&mut self, chunks: usize, most: usize) {
        if self.copy.capacity() < chunks {
            self.copy.reserve_exact(most.min(2 * chunks) - self.copy.len());
        }
        self.copy.resize(chunks, [0; _]);
        self.stops.resize(chunks, [0; _]);
    }
}

#[inline(always)]
pub fn is<S: Simd>(bytes: u8x64<S>, byte: u8) -> mask8x64<S> {
    bytes.simd_eq(u8x64::splat(bytes.simd, byte))
}

#[inline(always)]
pub fn is_control<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    bytes.min(u8x64::splat(bytes.simd, 0x1f)).simd_eq(bytes)
}

/// A hint, so `place` may be anywhere.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch<S: Simd>(simd: S, place: *const u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = simd.level().as_sse4_2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(sse: Sse4_2, place: *const u8) {
                _mm_prefetch::<_MM_HINT_T0>(place.cast());
            }
        );
        hint(sse, place);
    }
}
