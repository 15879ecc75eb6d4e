//! Tells, in one look at its bytes, that a line holds none of some words and so need not be parsed.
//!
//! Strings are found as in simdjson's first stage: drop the escaped quotes, and take the prefix XOR
//! of the others. A line is passed over only if there is no doubt. Any other goes to the parser.
//!
//! Here the mark is `"cost"`. The string `"call"` has the same first byte and length, so it is a
//! suspect too, and `"cwd"` is not.
//!
//! ```text
//! bytes            {"cwd":"call"}
//! quotes           .1...1.1....1.
//! in_strings       .1111..11111..
//! first_bytes      ..1.....1.....
//! expected_closes  ......1.....1.
//! closing_quotes   .....1......1.
//! suspects         ............1.
//! ```

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::masks::{
    CHUNK, before_first, bits_of, escaped_bytes, first_offset, following, prefix_xor, repeat_last,
};
use super::prefetch::prefetch_past;

const MARK_COUNT: usize = 4;

/// Strings or keys, of 1 to 62 bytes that need no escape. Each is known by its first byte and its
/// length, so it should be rare in both.
pub type Marks = [&'static str; MARK_COUNT];

/// All that the prefilter knows of a mark.
#[derive(Clone, Copy)]
struct MarkShape {
    first_byte: u8,
    length: u32,
}

impl MarkShape {
    #[inline(always)]
    fn of(mark: &str) -> Self {
        Self { first_byte: mark.as_bytes()[0], length: mark.len() as u32 }
    }
}

/// What each chunk leaves to the next.
#[derive(Default)]
struct ChunkCarry {
    /// 1 if the chunk ended in a backslash that escapes.
    first_is_escaped: u64,
    /// All ones if the chunk ended inside a string, and else zero.
    in_string: u64,
    /// 1 if the chunk ended in an opening quote.
    opened_string: u64,
    /// Where in the next chunk a mark that has begun would have its closing quote.
    expected_closes: u64,
    /// Opening braces less closing braces, outside strings. In a damaged line this may wrap.
    depth: u32,
}

/// The length of the first of `lines`, if no string or key in it is one of `marks` and it is not
/// cut short: it is an object whose quotes and braces all close. Other damage goes unseen.
///
/// Only whole chunks are looked at, so a line that ends in the last few bytes gives `None`.
pub fn unmarked_line(level: Level, lines: &[u8], marks: &Marks) -> Option<usize> {
    if !lines.starts_with(b"{\"") {
        return None;
    }
    let length = dispatch!(level, simd => balanced_unmarked_line(simd, lines, marks))?;
    let ends_object = lines[..length].trim_ascii_end().ends_with(b"}");
    if ends_object { Some(length) } else { None }
}

/// The length of the first of `lines`, if its quotes and braces close and it can hold no mark.
#[inline(always)]
fn balanced_unmarked_line<S: Simd>(simd: S, lines: &[u8], marks: &Marks) -> Option<usize> {
    let marks = marks.map(MarkShape::of);
    let mut carry = ChunkCarry::default();
    let (chunks, _remainder) = lines.as_chunks::<CHUNK>();
    for (number, chunk) in chunks.iter().enumerate() {
        prefetch_past(simd, chunk);
        let bytes = u8x64::from_slice(simd, chunk);
        let line_breaks = bits_of(bytes, b'\n');
        let escaped = escaped_bytes(bits_of(bytes, b'\\'), &mut carry.first_is_escaped);
        let quotes = bits_of(bytes, b'"') & !escaped;
        // A mark could be spelled with `\u` escapes too.
        let unicode_escapes = bits_of(bytes, b'u') & escaped;

        // Most chunks lie wholly within one string, which is then too long to be a mark.
        let is_mid_string = (quotes | unicode_escapes | line_breaks | !carry.in_string) == 0;
        if is_mid_string {
            carry.opened_string = 0;
            carry.expected_closes = 0;
            continue;
        }

        let on_line = before_first(line_breaks);
        let quotes = quotes & on_line;
        // If the chunk began inside a string, its quotes mean the opposite, so every bit is
        // flipped.
        let in_strings = prefix_xor(quotes) ^ carry.in_string;
        carry.in_string = repeat_last(in_strings);

        let outside_strings = !in_strings & on_line;
        let opening_braces = bits_of(bytes, b'{') & outside_strings;
        let closing_braces = bits_of(bytes, b'}') & outside_strings;
        carry.depth = carry.depth.wrapping_add(opening_braces.count_ones());
        carry.depth = carry.depth.wrapping_sub(closing_braces.count_ones());

        // `in_strings` covers a string's opening quote, and not its closing one.
        let opening_quotes = quotes & in_strings;
        let closing_quotes = quotes & !in_strings;
        let first_bytes = following(opening_quotes, &mut carry.opened_string);
        let expected_closes = expected_closes(bytes, first_bytes, marks, &mut carry);
        let suspects = (expected_closes & closing_quotes) | (unicode_escapes & on_line);

        // One test serves for both ways out of the loop.
        if (suspects | line_breaks) != 0 {
            let length = number * CHUNK + first_offset(line_breaks) + 1;
            let can_skip = suspects == 0 && carry.in_string == 0 && carry.depth == 0;
            return if can_skip { Some(length) } else { None };
        }
    }
    None
}

/// Where in this chunk a string that begins as a mark does would close, were it that mark.
/// `first_bytes` are the first bytes of the chunk's strings.
#[inline(always)]
fn expected_closes<S: Simd>(
    bytes: u8x64<S>,
    first_bytes: u64,
    marks: [MarkShape; MARK_COUNT],
    carry: &mut ChunkCarry,
) -> u64 {
    let mut in_this_chunk = carry.expected_closes;
    let mut in_next_chunk = 0;
    for mark in marks {
        let starts = first_bytes & bits_of(bytes, mark.first_byte);
        // The closing quote is `length` bytes on. The second shift keeps the bits that the first
        // pushes off the end.
        in_this_chunk |= starts << mark.length;
        in_next_chunk |= starts >> (u64::BITS - mark.length);
    }
    carry.expected_closes = in_next_chunk;
    in_this_chunk
}
