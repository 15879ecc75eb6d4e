//! Checks and measures a string that holds escapes, without decoding it.

use std::cell::OnceCell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::escape::{DecodedEscape, SHORT_ESCAPE, compact_length_of, decode_escape};
use super::masks::{
    CHUNK, before_first, control_characters, equal_to, escaped_bytes, first_offset, without_first,
};
use super::span::ByteSpan;

pub struct EscapedString {
    /// The spelling, without its quotes.
    pub span: ByteSpan,
    /// The length of the decoded text, in bytes.
    pub length: u32,
    /// The length in compact JSON, without the quotes.
    pub compact_length: u32,
    pub line_breaks: u32,
    /// The spelling has only the escapes that compact JSON must have, in their usual form.
    pub is_compact: bool,
    /// The decoded text, once it has been asked for.
    pub decoded: OnceCell<String>,
}

impl EscapedString {
    /// Checks and measures the string that begins with the `plain` bytes, which hold no escape.
    /// Adds it to `list` and returns the offset of its closing quote, or `None` if it is not valid.
    ///
    /// This is kept out of the scanner's loop. A function that is not inlined has to turn the SIMD
    /// instructions on again, which `vectorize` does.
    #[inline(never)]
    pub fn scan<S: Simd>(
        simd: S,
        padded: &[u8],
        plain: Range<usize>,
        list: &mut Vec<Self>,
    ) -> Option<usize> {
        simd.vectorize(
            #[inline(always)]
            || {
                let string = Self::measure(simd, padded, plain)?;
                let end = string.span.end as usize;
                list.push(string);
                Some(end)
            },
        )
    }

    /// Takes a chunk at a time, so that the common escapes cost no branch. Those are `\"`, `\\`,
    /// `\n` and `\t`: each is valid, is compact, and is one byte shorter as text.
    #[inline(always)]
    fn measure<S: Simd>(simd: S, padded: &[u8], plain: Range<usize>) -> Option<Self> {
        let mut at = plain.end;
        let mut first_is_escaped = 0;
        // Two for each escape of any kind: its backslash, and the byte after that.
        let mut escape_bytes = 0;
        let mut line_breaks = 0;
        let mut rare = RareEscapes::default();
        let end = loop {
            let bytes = u8x64::from_slice(simd, padded.get(at..at + CHUNK)?);
            let quotes = equal_to(bytes, b'"');
            let backslashes = equal_to(bytes, b'\\');
            let letter_n = equal_to(bytes, b'n');
            let escaped = escaped_bytes(backslashes.to_bitmask(), &mut first_is_escaped);

            // The string stops at the first quote or control character that is not escaped.
            let ends = (quotes | control_characters(bytes)).to_bitmask() & !escaped;
            let in_string = before_first(ends);
            let escaped = escaped & in_string;

            escape_bytes += (escaped | (backslashes.to_bitmask() & in_string)).count_ones();
            line_breaks += (escaped & letter_n.to_bitmask()).count_ones();

            // Any other escape is decoded by itself, from the backslash before its escaped byte.
            let common = (quotes | backslashes | letter_n | equal_to(bytes, b't')).to_bitmask();
            let mut uncommon = escaped & !common;
            while uncommon != 0 {
                rare.add(padded, at + first_offset(uncommon) - 1)?;
                uncommon = without_first(uncommon);
            }

            if ends != 0 {
                break at + first_offset(ends);
            }
            at += CHUNK;
        };
        if padded[end] != b'"' {
            return None;
        }
        let span = ByteSpan::new(plain.start, end);
        let common_escapes = escape_bytes / SHORT_ESCAPE as u32 - rare.count;
        Some(Self {
            span,
            length: span.len() - common_escapes - rare.text_saving,
            compact_length: span.len() - rare.compact_saving,
            line_breaks: line_breaks + rare.line_breaks,
            is_compact: !rare.is_respelled,
            decoded: OnceCell::new(),
        })
    }
}

/// A string's escapes other than those of `"`, `\`, `n` and `t`.
#[derive(Default)]
struct RareEscapes {
    /// A surrogate pair counts as two.
    count: u32,
    /// How many bytes shorter they are as text.
    text_saving: u32,
    /// How many bytes shorter they are in compact JSON.
    compact_saving: u32,
    line_breaks: u32,
    /// Compact JSON spells at least one of them otherwise.
    is_respelled: bool,
    /// The offset at which the last one ends.
    end: usize,
}

impl RareEscapes {
    /// Counts the escape whose backslash is at the offset `at`. `None` if it is not valid.
    #[cold]
    fn add(&mut self, bytes: &[u8], at: usize) -> Option<()> {
        self.count += 1;
        // The second half of a surrogate pair was decoded with the first.
        if at < self.end {
            return Some(());
        }
        let DecodedEscape { character, length } = decode_escape(&bytes[at..])?;
        let compact_length = compact_length_of(character);
        self.end = at + length;
        self.text_saving += (length - character.len_utf8()) as u32;
        self.compact_saving += (length - compact_length) as u32;
        if character == '\n' {
            self.line_breaks += 1;
        }
        // Compact JSON writes hexadecimal digits in lower case.
        if length != compact_length || bytes[at..self.end].iter().any(u8::is_ascii_uppercase) {
            self.is_respelled = true;
        }
        Some(())
    }
}
