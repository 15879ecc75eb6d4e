//! Checks the spelling of a number, without converting it.

/// Any number of this many digits fits in a `u64`.
const MAX_NATURAL_DIGITS: usize = 18;

// These are not JSON, but Python writes them.
const NAN: &[u8] = b"NaN";
const INFINITY: &[u8] = b"Infinity";

pub struct NumberSpelling {
    /// In bytes.
    pub length: usize,
    /// The number is digits alone, and few enough for a `u64`.
    pub is_natural: bool,
}

/// The number that `bytes`, which must not be empty, starts with.
#[inline(always)]
pub fn scan_number(bytes: &[u8]) -> Option<NumberSpelling> {
    let is_negative = bytes[0] == b'-';
    let sign_end = if is_negative { 1 } else { 0 };
    let integer_end = match bytes[sign_end..] {
        // No digit may follow a leading zero.
        [b'0', ..] => sign_end + 1,
        [b'N', b'a', b'N', ..] if !is_negative => {
            return Some(NumberSpelling { length: NAN.len(), is_natural: false });
        }
        [b'I', ..] if bytes[sign_end..].starts_with(INFINITY) => {
            return Some(NumberSpelling { length: sign_end + INFINITY.len(), is_natural: false });
        }
        _ => digits_end(bytes, sign_end)?,
    };
    let fraction_end = match bytes.get(integer_end) {
        Some(b'.') => digits_end(bytes, integer_end + 1)?,
        _ => integer_end,
    };
    let length = match bytes[fraction_end..] {
        [b'e' | b'E', b'+' | b'-', ..] => digits_end(bytes, fraction_end + 2)?,
        [b'e' | b'E', ..] => digits_end(bytes, fraction_end + 1)?,
        _ => fraction_end,
    };
    let is_natural = length == integer_end && !is_negative && length <= MAX_NATURAL_DIGITS;
    Some(NumberSpelling { length, is_natural })
}

/// The end of the digits that start at `start`, if there is at least one.
#[inline(always)]
fn digits_end(bytes: &[u8], start: usize) -> Option<usize> {
    let count = bytes.get(start..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if count > 0 { Some(start + count) } else { None }
}
