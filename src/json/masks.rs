//! Bit masks over a chunk of 64 bytes, and the arithmetic on them that takes the place of branches.
//!
//! Bit `i` of a mask stands for byte `i` of the chunk, so `mask << 1` moves each mark to the byte
//! after it. The diagrams follow the order of the bytes: the lowest bit is on the left, and a
//! subtraction borrows towards the right.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

/// The bytes in a chunk: one for each bit of a `u64`.
pub const CHUNK: usize = 64;

const LAST_CONTROL_CHARACTER: u8 = 0x1f;

/// The bytes that equal `byte`.
#[inline(always)]
pub fn equal_to<S: Simd>(bytes: u8x64<S>, byte: u8) -> mask8x64<S> {
    bytes.simd_eq(u8x64::splat(bytes.simd, byte))
}

/// [`equal_to`], as a number.
#[inline(always)]
pub fn bits_of<S: Simd>(bytes: u8x64<S>, byte: u8) -> u64 {
    equal_to(bytes, byte).to_bitmask()
}

/// The bytes that may not stand raw in a string. `min(byte, limit) == byte` says `byte <= limit`
/// without an unsigned comparison, which SSE and AVX2 lack.
#[inline(always)]
pub fn control_characters<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    let capped = bytes.min(u8x64::splat(bytes.simd, LAST_CONTROL_CHARACTER));
    capped.simd_eq(bytes)
}

/// The offset of the first marked byte, or [`CHUNK`] if there is none.
#[inline(always)]
pub fn first_offset(mask: u64) -> usize {
    mask.trailing_zeros() as usize
}

/// The bytes before the first marked one, or all of them if none is marked.
///
/// ```text
/// mask          ...1..1.
/// first_undone  111...1.
/// result        111.....
/// ```
#[inline(always)]
pub fn before_first(mask: u64) -> u64 {
    // Subtracting 1 clears the first mark, sets every bit before it, and leaves the later marks.
    let first_undone = mask.wrapping_sub(1);
    first_undone & !mask
}

/// `mask`, which must not be empty, without its first mark. See [`before_first`] for the
/// subtraction.
#[inline(always)]
pub fn without_first(mask: u64) -> u64 {
    mask & (mask - 1)
}

/// The bytes that follow a marked byte. `carry` is 1 if the last byte of the chunk before was
/// marked, and is updated for the next chunk.
#[inline(always)]
pub fn following(mask: u64, carry: &mut u64) -> u64 {
    let followers = (mask << 1) | *carry;
    *carry = mask >> (CHUNK - 1);
    followers
}

/// All ones if the last byte is marked, and else zero: a signed shift copies the top bit.
#[inline(always)]
pub fn repeat_last(mask: u64) -> u64 {
    (mask as i64 >> (CHUNK - 1)) as u64
}

/// Each bit becomes the XOR of all the bits up to and including it. Applied to quotes, that marks
/// each string from its opening quote to its last byte, as in simdjson.
///
/// ```text
/// bytes   {"ab":"c"}
/// quotes  .1..1.1.1.
/// result  .111..11..
/// ```
#[inline(always)]
pub fn prefix_xor(mut mask: u64) -> u64 {
    // Each step doubles the number of bits that a bit has taken in: 2, 4, and so on up to 64.
    for distance in [1, 2, 4, 8, 16, 32] {
        mask ^= mask << distance;
    }
    mask
}

/// The bytes that a backslash escapes. `first_is_escaped` is 1 if the chunk before ended in a
/// backslash that escapes, and is updated for the next chunk.
///
/// In a run of backslashes, the first, third, fifth and so on escape the byte after them. So each
/// run needs an alternating pattern that starts at the run's own first byte, be its offset even or
/// odd. One subtraction gives that for all runs at once. This is the form that the simdjson library
/// has come to use; the paper gets there with additions.
///
/// ```text
/// bytes        \\\"a\\"
/// runs         111..11.
/// seeded       .111.111
/// subtracted   111....1
/// alternating  1.11.1..
/// escaping     1.1..1..
/// result       .1.1..1.
/// ```
#[inline(always)]
pub fn escaped_bytes(backslashes: u64, first_is_escaped: &mut u64) -> u64 {
    const ODD_OFFSETS: u64 = 0xaaaa_aaaa_aaaa_aaaa;
    // A backslash that the chunk before escapes starts no run.
    let runs = backslashes & !*first_is_escaped;
    // Set the bits of each run but its first, and the bit after the run, where a borrow will stop.
    // The first bit is set only if its offset is odd.
    let seeded = (runs << 1) | ODD_OFFSETS;
    // A run at an odd offset cancels to all zeros. One at an even offset borrows, and is all ones.
    let subtracted = seeded.wrapping_sub(runs);
    // Flipping the odd bits makes either kind alternate, with a one at the run's first byte.
    let alternating = subtracted ^ ODD_OFFSETS;
    let escaping = alternating & runs;
    following(escaping, first_is_escaped)
}
