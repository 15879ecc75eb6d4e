//! Asks for a text's bytes before they are needed.

use fearless_simd::Simd;

use super::masks::CHUNK;

/// How far ahead to prefetch, in bytes. A mapped file comes from main memory, and the processor
/// does not look past a page by itself.
const PREFETCH_DISTANCE: usize = 4096;

/// Asks for the memory some way past `chunk` to be cached. This is a hint, so it may lie anywhere.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch_past<S: Simd>(simd: S, chunk: &[u8; CHUNK]) {
    let address = chunk.as_ptr().wrapping_add(PREFETCH_DISTANCE);
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = simd.level().as_sse4_2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(sse: Sse4_2, address: *const u8) {
                _mm_prefetch::<_MM_HINT_T0>(address.cast());
            }
        );
        hint(sse, address);
    }
}
