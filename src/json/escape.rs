//! JSON's escapes, one at a time: what each stands for, and how to undo them.

/// The length of an escape such as `\n`.
pub const SHORT_ESCAPE: usize = 2;
/// The length of an escape such as `\u20ac`, which spells one UTF-16 code unit.
const UNICODE_ESCAPE: usize = 6;
const HEX_DIGITS: usize = 4;

pub struct DecodedEscape {
    pub character: char,
    /// The bytes that spell it. A surrogate pair is read as one escape, of twelve.
    pub length: usize,
}

/// The text of a string that the parser accepted. A lone surrogate becomes U+FFFD.
pub fn unescape(spelling: &str) -> String {
    const BARE_BACKSLASH: DecodedEscape = DecodedEscape { character: '\\', length: 1 };
    let bytes = spelling.as_bytes();
    let mut text = String::with_capacity(spelling.len());
    let mut done = 0;
    while let Some(backslash) = next_backslash(bytes, done) {
        text.push_str(&spelling[done..backslash]);
        let escape = decode_escape(&bytes[backslash..]).unwrap_or(BARE_BACKSLASH);
        text.push(escape.character);
        done = backslash + escape.length;
    }
    text.push_str(&spelling[done..]);
    text
}

#[inline(always)]
fn next_backslash(bytes: &[u8], from: usize) -> Option<usize> {
    // Escapes come in runs, such as a line break and the tabs after it, and those need no search.
    if bytes.get(from) == Some(&b'\\') {
        return Some(from);
    }
    let distance = memchr::memchr(b'\\', &bytes[from..])?;
    Some(from + distance)
}

/// The escape that `bytes` starts with, or `None` if it is not valid.
#[inline(always)]
pub fn decode_escape(bytes: &[u8]) -> Option<DecodedEscape> {
    let character = match *bytes.get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\x08',
        b'f' => '\x0c',
        byte @ (b'"' | b'\\' | b'/') => char::from(byte),
        _ => return decode_unicode_escape(bytes),
    };
    Some(DecodedEscape { character, length: SHORT_ESCAPE })
}

#[inline(always)]
fn decode_unicode_escape(bytes: &[u8]) -> Option<DecodedEscape> {
    let first = code_unit_at(bytes, 0)?;
    // The decoder takes the second only if the two make a surrogate pair.
    let second = code_unit_at(bytes, UNICODE_ESCAPE);
    let units = std::iter::once(first).chain(second);
    let character = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some(DecodedEscape { character, length: UNICODE_ESCAPE * character.len_utf16() })
}

/// The value of the `\u` escape at the offset `at`, if there is one.
fn code_unit_at(bytes: &[u8], at: usize) -> Option<u16> {
    let digits = bytes.get(at..)?.strip_prefix(b"\\u")?.get(..HEX_DIGITS)?;
    let mut unit = 0;
    for &digit in digits {
        unit = 16 * unit + char::from(digit).to_digit(16)? as u16;
    }
    Some(unit)
}

/// The bytes that `character` takes in a string of compact JSON.
pub fn compact_length_of(character: char) -> usize {
    match character {
        '"' | '\\' | '\x08' | '\t' | '\n' | '\x0c' | '\r' => SHORT_ESCAPE,
        '\0'..' ' => UNICODE_ESCAPE,
        _ => character.len_utf8(),
    }
}
