//! Passes over a line that cannot hold any of some words, in one look at its bytes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::index::{CHUNK, is};
use super::string::escaped_bits;

/// Strings or keys, of 1 to 62 bytes that need no escape. Each is known by its first byte and its
/// length, so it should be rare in both.
pub type Marks = [&'static str; 3];

/// The length of the first of `lines`, if no string or key in it is one of `marks` and it is not
/// cut short: it is an object whose quotes and braces all close. Other damage goes unseen.
pub fn unmarked_line(level: Level, lines: &[u8], marks: &Marks) -> Option<usize> {
    lines.starts_with(b"{\"").then_some(())?;
    let length = dispatch!(level, simd => closed_line(simd, lines, marks))?;
    lines[..length].trim_ascii_end().ends_with(b"}").then_some(length)
}

#[inline(always)]
fn closed_line<S: Simd>(simd: S, lines: &[u8], marks: &Marks) -> Option<usize> {
    let marks = marks.map(|mark| (mark.as_bytes()[0], mark.len() as u32));
    // What each chunk leaves to the next.
    let (mut first_is_escaped, mut in_string, mut depth) = (0, 0u64, 0u32);
    let (mut opens_last, mut due) = (0, 0);
    for (number, chunk) in lines.as_chunks::<CHUNK>().0.iter().enumerate() {
        let bytes = u8x64::from_slice(simd, chunk);
        let bits = |byte| is(bytes, byte).to_bitmask();
        let line_breaks = bits(b'\n');
        let escaped = escaped_bits(bits(b'\\'), &mut first_is_escaped);
        // A mark could be spelled with `\u` escapes too.
        let (quotes, code_units) = (bits(b'"') & !escaped, bits(b'u') & escaped);
        if quotes | code_units | line_breaks | !in_string == 0 {
            (opens_last, due) = (0, 0);
            continue;
        }
        let on_line = line_breaks.wrapping_sub(1) & !line_breaks;
        let quotes = quotes & on_line;
        let strings = running_parity(quotes) ^ in_string;
        in_string = (strings as i64 >> 63) as u64;
        let outside = !strings & on_line;
        depth = depth.wrapping_add((bits(b'{') & outside).count_ones());
        depth = depth.wrapping_sub((bits(b'}') & outside).count_ones());

        let opens = quotes & strings;
        let firsts = opens << 1 | std::mem::replace(&mut opens_last, opens >> 63);
        let mut closes = std::mem::take(&mut due);
        for (first, length) in marks {
            let starts = firsts & bits(first);
            closes |= starts << length;
            due |= starts >> (64 - length);
        }
        let doubts = closes & quotes & !strings | code_units & on_line;
        if doubts | line_breaks != 0 {
            let length = number * CHUNK + line_breaks.trailing_zeros() as usize + 1;
            return (doubts == 0 && in_string == 0 && depth == 0).then_some(length);
        }
    }
    None
}

/// Each bit becomes the parity of those up to and including it.
#[inline(always)]
fn running_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, distance| bits ^ bits << distance)
}
