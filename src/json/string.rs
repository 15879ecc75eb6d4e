//! JSON strings that hold escapes: measuring them, and undoing the escapes.

use std::cell::OnceCell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::Span;
use super::index::{CHUNK, is, is_control};

pub struct Escaped {
    pub span: Span,
    /// The length of its text.
    pub length: u32,
    /// Its length in compact JSON, without its quotes.
    pub compact_length: u32,
    pub line_breaks: u32,
    /// It has only the escapes that compact JSON must have, in their usual spelling.
    pub is_compact: bool,
    pub text: OnceCell<String>,
}

impl Escaped {
    /// Checks and measures the string that begins with the `plain` bytes, adds it to `list`, and
    /// returns the place of its closing quote.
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

    /// Takes a chunk at a time, so that the common escapes cost no branch.
    #[inline(always)]
    fn measure<S: Simd>(simd: S, padded: &[u8], plain: Range<usize>) -> Option<Self> {
        let (mut at, mut first_is_escaped) = (plain.end, 0);
        let (mut escape_bytes, mut line_breaks, mut rare) = (0, 0, RareEscapes::default());
        let end = loop {
            let bytes = u8x64::from_slice(simd, padded.get(at..at + CHUNK)?);
            let (quote, backslash, n) = (is(bytes, b'"'), is(bytes, b'\\'), is(bytes, b'n'));
            let escaped = escaped_bits(backslash.to_bitmask(), &mut first_is_escaped);
            let ends = (quote | is_control(bytes)).to_bitmask() & !escaped;
            let within = ends.wrapping_sub(1) & !ends;
            let escaped = escaped & within;
            escape_bytes += (escaped | backslash.to_bitmask() & within).count_ones();
            line_breaks += (escaped & n.to_bitmask()).count_ones();
            let mut uncommon = escaped & !(quote | backslash | n | is(bytes, b't')).to_bitmask();
            while uncommon != 0 {
                rare.count(padded, at + uncommon.trailing_zeros() as usize - 1)?;
                uncommon &= uncommon - 1;
            }
            if ends != 0 {
                break at + ends.trailing_zeros() as usize;
            }
            at += CHUNK;
        };
        let span = Span { start: plain.start as u32, end: end as u32 };
        (padded[end] == b'"').then(|| Self {
            span,
            length: span.len() - (escape_bytes / 2 - rare.count) - rare.text_saving,
            compact_length: span.len() - rare.compact_saving,
            line_breaks: line_breaks + rare.line_breaks,
            is_compact: !rare.is_respelled,
            text: OnceCell::new(),
        })
    }
}

/// A string's escapes other than those of `"`, `\`, `n` and `t`.
#[derive(Default)]
struct RareEscapes {
    count: u32,
    /// How many bytes shorter they are as text, and in compact JSON.
    text_saving: u32,
    compact_saving: u32,
    line_breaks: u32,
    is_respelled: bool,
    /// The end of the last one.
    end: usize,
}

impl RareEscapes {
    /// `None` if the escape that starts `at` is not valid.
    #[cold]
    fn count(&mut self, bytes: &[u8], at: usize) -> Option<()> {
        self.count += 1;
        // The second half of a surrogate pair went with the first.
        if at >= self.end {
            let (character, length) = escape_at(&bytes[at..])?;
            let compact_length = compact_len(character);
            self.end = at + length;
            self.text_saving += (length - character.len_utf8()) as u32;
            self.compact_saving += (length - compact_length) as u32;
            self.line_breaks += u32::from(character == '\n');
            self.is_respelled |=
                length != compact_length || bytes[at..self.end].iter().any(u8::is_ascii_uppercase);
        }
        Some(())
    }
}

/// The bytes that a backslash escapes. Subtracting the runs of backslashes from an alternating
/// pattern borrows through each run, and so restarts the pattern at the run's first byte.
#[inline(always)]
pub fn escaped_bits(backslashes: u64, first_is_escaped: &mut u64) -> u64 {
    const ODD: u64 = 0xaaaa_aaaa_aaaa_aaaa;
    let runs = backslashes & !*first_is_escaped;
    let escapers = ((runs << 1 | ODD).wrapping_sub(runs) ^ ODD) & runs;
    escapers << 1 | std::mem::replace(first_is_escaped, escapers >> 63)
}

/// The text of a string that the parser accepted. A lone surrogate becomes U+FFFD.
pub fn unescape(spelling: &str) -> String {
    let (bytes, mut text) = (spelling.as_bytes(), String::with_capacity(spelling.len()));
    let mut done = 0;
    // Escapes come in runs, such as a line break and the tabs after it.
    while let Some(distance) = match bytes.get(done) {
        Some(b'\\') => Some(0),
        _ => memchr::memchr(b'\\', &bytes[done..]),
    } {
        text.push_str(&spelling[done..done + distance]);
        let (character, length) = escape_at(&bytes[done + distance..]).unwrap_or(('\\', 1));
        text.push(character);
        done += distance + length;
    }
    text + &spelling[done..]
}

/// The character that `bytes` starts by escaping, and the length of the escape.
#[inline(always)]
fn escape_at(bytes: &[u8]) -> Option<(char, usize)> {
    let character = match *bytes.get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\x08',
        b'f' => '\x0c',
        byte @ (b'"' | b'\\' | b'/') => byte.into(),
        _ => {
            let unit = |at| code_unit(bytes.get(at..)?.strip_prefix(b"\\u")?);
            let decoded = char::decode_utf16(std::iter::once(unit(0)?).chain(unit(6))).next()?;
            let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((character, 6 * character.len_utf16()));
        }
    };
    Some((character, 2))
}

fn code_unit(digits: &[u8]) -> Option<u16> {
    let add = |unit: u16, digit: &u8| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16);
    digits.get(..4)?.iter().try_fold(0, add)
}

fn compact_len(character: char) -> usize {
    match character {
        '"' | '\\' | '\x08' | '\t' | '\n' | '\x0c' | '\r' => 2,
        '\0'..' ' => 6,
        _ => character.len_utf8(),
    }
}
