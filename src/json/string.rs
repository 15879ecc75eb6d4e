//! JSON strings: finding where one ends, and undoing its escapes.

use wide::u8x16;

/// How many zero bytes must follow the text. They end any scan, and let it read whole blocks.
pub const PADDING: usize = 80;

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Plain,
    /// Only the escapes that compact JSON must have.
    Compact,
    /// Escapes that could have been written another way.
    Free,
}

#[inline(always)]
fn lane(bytes: &[u8], at: usize) -> Option<u8x16> {
    Some(u8x16::from(*bytes.get(at..)?.first_chunk::<16>()?))
}

#[inline(always)]
fn is(lane: u8x16, byte: u8) -> u8x16 {
    lane.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
fn is_control(lane: u8x16) -> u8x16 {
    lane.min(u8x16::splat(0x1f)).simd_eq(lane)
}

/// The place of the quote that closes the string whose content starts at `at`, if it is valid.
#[inline(always)]
pub fn end(padded: &[u8], mut at: usize) -> Option<(usize, Spelling)> {
    loop {
        let lane = lane(padded, at)?;
        let stops = (is(lane, b'"') | is(lane, b'\\') | is_control(lane)).to_bitmask();
        if stops != 0 {
            at += stops.trailing_zeros() as usize;
            return if padded[at] == b'"' {
                Some((at, Spelling::Plain))
            } else {
                end_after_escapes(padded, at)
            };
        }
        at += 16;
    }
}

/// Takes 64 bytes at a time, one bit for each, so that the common escapes cost no branch.
fn end_after_escapes(padded: &[u8], mut at: usize) -> Option<(usize, Spelling)> {
    let (mut spelling, mut first_is_escaped) = (Spelling::Compact, 0);
    loop {
        let block = padded.get(at..)?.first_chunk::<64>()?;
        let (mut stops, mut backslashes, mut common) = (0, 0, 0);
        for start in [0, 16, 32, 48] {
            let (lane, bits) =
                (lane(block, start)?, |set: u8x16| u64::from(set.to_bitmask()) << start);
            let (quote, backslash) = (is(lane, b'"'), is(lane, b'\\'));
            stops |= bits(quote | is_control(lane));
            backslashes |= bits(backslash);
            common |= bits(quote | backslash | is(lane, b'n') | is(lane, b't'));
        }
        let escaped = escaped_bits(backslashes, &mut first_is_escaped);
        stops &= !escaped;
        let inside = stops.wrapping_sub(1) & !stops;
        let mut rare = escaped & !common & inside;
        while rare != 0 {
            match &padded[at + rare.trailing_zeros() as usize..] {
                [b'r' | b'b' | b'f', ..] => {}
                [b'/', ..] => spelling = Spelling::Free,
                [b'u', digits @ ..] if code_unit(digits).is_some() => spelling = Spelling::Free,
                _ => return None,
            }
            rare &= rare - 1;
        }
        if stops != 0 {
            at += stops.trailing_zeros() as usize;
            return (padded[at] == b'"').then_some((at, spelling));
        }
        at += 64;
    }
}

/// The bytes that follow an odd run of backslashes. Adding a run's first bit to the run carries
/// to just past its end, and the run is odd if those two places differ in parity.
#[inline(always)]
fn escaped_bits(backslashes: u64, first_is_escaped: &mut u64) -> u64 {
    const EVEN: u64 = 0x5555_5555_5555_5555;
    let runs = backslashes & !*first_is_escaped;
    let starts = runs & !(runs << 1);
    let past_even = runs.wrapping_add(starts & EVEN) & !runs;
    let (past_odd, runs_on) = runs.overflowing_add(starts & !EVEN);
    let escaped = (past_even & !EVEN) | (past_odd & !runs & EVEN) | *first_is_escaped;
    *first_is_escaped = runs_on.into();
    escaped
}

fn code_unit(digits: &[u8]) -> Option<u16> {
    let add = |unit: u16, digit: &u8| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16);
    digits.get(..4)?.iter().try_fold(0, add)
}

/// The text of a string that [`end`] accepted. A lone surrogate becomes U+FFFD.
pub fn unescape(raw: &str) -> String {
    let (bytes, mut text, mut done) = (raw.as_bytes(), String::with_capacity(raw.len()), 0);
    for (number, block) in bytes.chunks(64).enumerate() {
        let mut backslashes = backslash_bits(block);
        while backslashes != 0 {
            let at = 64 * number + backslashes.trailing_zeros() as usize;
            backslashes &= backslashes - 1;
            if at >= done {
                text.push_str(&raw[done..at]);
                let (character, length) = escape_at(&bytes[at..]);
                text.push(character);
                done = at + length;
            }
        }
    }
    text + &raw[done..]
}

#[inline(always)]
fn backslash_bits(block: &[u8]) -> u64 {
    let bits = |block: &[u8; 64]| {
        let at = |start| {
            lane(block, start).map_or(0, |lane| u64::from(is(lane, b'\\').to_bitmask()) << start)
        };
        at(0) | at(16) | at(32) | at(48)
    };
    block.first_chunk().map(bits).unwrap_or_else(|| {
        let mut padded = [0; 64];
        padded[..block.len()].copy_from_slice(block);
        bits(&padded)
    })
}

/// The character that `bytes` starts by escaping, and the length of the escape.
#[inline(always)]
fn escape_at(bytes: &[u8]) -> (char, usize) {
    let character = match bytes[1] {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\x08',
        b'f' => '\x0c',
        b'u' => {
            let unit = |at| code_unit(bytes.get(at..)?.strip_prefix(b"\\u")?);
            let decoded = char::decode_utf16(unit(0).into_iter().chain(unit(6))).next();
            let character = decoded.and_then(Result::ok).unwrap_or(char::REPLACEMENT_CHARACTER);
            return (character, 6 * character.len_utf16());
        }
        other => other.into(),
    };
    (character, 2)
}

/// The length of `text` in compact JSON, without its quotes.
pub fn escaped_len(text: &str) -> usize {
    let length = |byte| match byte {
        b'"' | b'\\' | 8..=10 | 12 | 13 => 2,
        0..32 => 6,
        _ => 1,
    };
    text.bytes().map(length).sum()
}
