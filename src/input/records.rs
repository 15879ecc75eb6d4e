//! Finds the JSON records in a line, and saves every whole one from a damaged line.

use std::fmt;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::text::without_bom;
use crate::json::{Json, ParseError, Parser};

/// How many times over a damaged line may be scanned, which keeps repair linear.
const MAX_RESCANS: usize = 32;

/// Why some or all of a line could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Damage {
    NotJson,
    CutShort,
    TooLong,
    TooDeep,
    TooManyValues,
}

impl fmt::Display for Damage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NotJson => "not a JSON record",
            Self::CutShort => "a record is cut short",
            Self::TooLong => "over the limit of 256 MiB for a line",
            Self::TooDeep => "over the limit of 1,024 levels of nesting",
            Self::TooManyValues => "over the limit of 8 million values in a line",
        })
    }
}

impl From<ParseError> for Damage {
    fn from(error: ParseError) -> Self {
        match error {
            ParseError::Invalid => Self::NotJson,
            ParseError::TooDeep => Self::TooDeep,
            ParseError::TooManyValues => Self::TooManyValues,
        }
    }
}

/// Receives the records of a line, in order, from [`read_clean_line`] and [`read_line`].
///
/// Both methods are required, and neither can fail or stop the reading. Damage is reported to the
/// caller of [`read_line`], after the visitor has been given every record that could be saved.
pub trait Visitor {
    /// Whether an object found amid damage is a record, and not a part of one. This is not asked
    /// about an object that starts a line or follows a whole record.
    fn recognises(&self, object: Json<'_>) -> bool;

    /// Takes one record. `text` is what it was parsed from.
    fn record(&mut self, record: Json<'_>, text: &[u8]);
}

/// If the first of `lines` is one record and nothing else, as nearly every line is, hands it to
/// `visitor` and returns the line's length.
pub fn read_clean_line(
    parser: &mut Parser,
    lines: &[u8],
    visitor: &mut impl Visitor,
) -> Option<usize> {
    if !lines.starts_with(b"{") {
        return None;
    }
    let parsed = parser.parse_line(lines, |record, line| {
        visitor.record(record, line.trim_ascii_end());
        line.len()
    });
    parsed.ok()
}

/// Hands each whole record in `line` to `visitor`. Fails if anything else was on the line.
pub fn read_line(
    parser: &mut Parser,
    line: &[u8],
    visitor: &mut impl Visitor,
) -> Result<(), Damage> {
    let line = trim(line);
    if line.is_empty() {
        return Ok(());
    }
    if line.starts_with(b"{") {
        match parser.parse(line, |record| visitor.record(record, line)) {
            Ok(()) => return Ok(()),
            Err(ParseError::Invalid) => {}
            Err(over_limit) => return Err(over_limit.into()),
        }
    }
    let valid_utf8 = String::from_utf8_lossy(line);
    LineRepair { parser, visitor, damage: None, at_boundary: true }.read(valid_utf8.as_bytes())
}

/// Whether `tail`, which no line break follows yet, ends with nothing half written.
pub fn is_whole(tail: &[u8]) -> bool {
    let tail = trim(tail);
    tail.starts_with(b"{")
        && tail.ends_with(b"}")
        && value_length(tail).is_ok_and(|length| length == tail.len())
}

/// `bytes` without a byte order mark, and without filler at either end.
fn trim(bytes: &[u8]) -> &[u8] {
    let bytes = without_bom(bytes);
    let leading = bytes.iter().take_while(|&&byte| is_filler(byte)).count();
    let bytes = &bytes[leading..];
    let trailing = bytes.iter().rev().take_while(|&&byte| is_filler(byte)).count();
    &bytes[..bytes.len() - trailing]
}

/// Whether `byte` may stand between records without being damage.
fn is_filler(byte: u8) -> bool {
    const NUL: u8 = 0;
    const DOS_END_OF_FILE: u8 = 0x1a;
    const RECORD_SEPARATOR: u8 = 0x1e;
    byte.is_ascii_whitespace() || matches!(byte, NUL | DOS_END_OF_FILE | RECORD_SEPARATOR)
}

/// Where and why some bytes stop being a JSON value.
struct SyntaxFault {
    /// How many bytes were read to find it.
    scanned: usize,
    damage: Damage,
}

/// The length of the JSON value that `bytes` starts with.
fn value_length(bytes: &[u8]) -> Result<usize, SyntaxFault> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => Ok(values.byte_offset()),
        Some(Err(error)) if !error.is_eof() => {
            Err(SyntaxFault { scanned: error.column(), damage: Damage::NotJson })
        }
        _ => Err(SyntaxFault { scanned: bytes.len(), damage: Damage::CutShort }),
    }
}

/// Whether `bytes`, which starts with a brace, is a record that another starts inside. The second
/// record then makes the parse fail within its own first bytes.
fn is_cut_by_another_record(bytes: &[u8], fault: &SyntaxFault) -> bool {
    const FIRST_KEY_WITHIN: usize = 16;
    const BEFORE_FAULT: usize = 4;
    const AFTER_FAULT: usize = 2;
    let after_brace = &bytes[1..bytes.len().min(FIRST_KEY_WITHIN)];
    if !trim(after_brace).starts_with(b"\"") {
        return false;
    }
    let start = fault.scanned.saturating_sub(BEFORE_FAULT).max(1);
    let end = bytes.len().min(fault.scanned + AFTER_FAULT);
    let Some(near_fault) = bytes.get(start..end) else { return false };
    memchr::memmem::find(near_fault, b"{\"").is_some()
}

/// Reads a line that is not simply one record, by trying each opening brace as the start of one.
struct LineRepair<'a, V> {
    parser: &'a mut Parser,
    visitor: &'a mut V,
    /// The first damage on the line, unless a limit was passed later.
    damage: Option<Damage>,
    /// What is left of the line starts where a record can: after nothing, or after a whole record.
    at_boundary: bool,
}

impl<V: Visitor> LineRepair<'_, V> {
    fn read(mut self, line: &[u8]) -> Result<(), Damage> {
        let mut bytes_allowed = MAX_RESCANS * line.len();
        let mut rest = line;
        while !rest.is_empty() && bytes_allowed > 0 {
            let Some(brace) = memchr::memchr(b'{', rest) else {
                self.note_damage(Damage::NotJson);
                break;
            };
            if brace > 0 {
                self.note_damage(Damage::NotJson);
                self.at_boundary = false;
                rest = &rest[brace..];
            }
            match value_length(rest) {
                Ok(length) => {
                    let (object, after) = rest.split_at(length);
                    rest = self.pass_object(object, trim(after));
                }
                Err(fault) => {
                    let is_cut = is_cut_by_another_record(rest, &fault);
                    self.note_damage(if is_cut { Damage::CutShort } else { fault.damage });
                    self.at_boundary = false;
                    bytes_allowed = bytes_allowed.saturating_sub(fault.scanned + 1);
                    rest = &rest[1..];
                }
            }
        }
        match self.damage {
            Some(damage) => Err(damage),
            None => Ok(()),
        }
    }

    /// Reads a whole `object`, unless it is a part of a broken record. Returns what is left of the
    /// bytes `after` it.
    fn pass_object<'l>(&mut self, object: &[u8], after: &'l [u8]) -> &'l [u8] {
        let is_nested = !self.at_boundary && matches!(after.first(), Some(b',' | b'}' | b']'));
        if !is_nested {
            self.read_object(object);
        }
        // A comma may stand between records.
        match after.strip_prefix(b",") {
            Some(after_comma) if self.at_boundary => trim(after_comma),
            _ => after,
        }
    }

    /// Hands `object` to the visitor, if it is a record.
    fn read_object(&mut self, object: &[u8]) {
        let parsed = self.parser.parse(object, |record| {
            if self.at_boundary || self.visitor.recognises(record) {
                self.visitor.record(record, object);
                self.at_boundary = true;
            }
        });
        match parsed {
            Ok(()) => {}
            Err(ParseError::Invalid) => self.note_damage(Damage::NotJson),
            Err(over_limit) => self.damage = Some(over_limit.into()),
        }
    }

    fn note_damage(&mut self, damage: Damage) {
        if self.damage.is_none() {
            self.damage = Some(damage);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Visitor for Vec<String> {
        fn recognises(&self, object: Json<'_>) -> bool {
            object.get("id").exists()
        }

        fn record(&mut self, record: Json<'_>, _: &[u8]) {
            self.push(record.get("id").text().to_owned());
        }
    }

    fn read(line: impl AsRef<[u8]>) -> (String, Option<Damage>) {
        let mut ids = Vec::new();
        let damage = read_line(&mut Parser::default(), line.as_ref(), &mut ids).err();
        (ids.join(" "), damage)
    }

    #[test]
    fn whole_records_on_one_line_are_no_damage() {
        assert_eq!(
            read("\0\0{\"id\":\"a\"}\0{\"id\":\"b\"} {\"id\":\"c\"}\r"),
            ("a b c".into(), None)
        );
    }

    #[test]
    fn a_whole_record_survives_a_cut_at_any_byte_of_the_one_before() {
        let cut = r#"{"x":"a \"{\" b","inner":{"id":"nested"},"list":[{"id":"listed"},1],"n":12}"#;
        for length in 1..cut.len() {
            let (ids, damage) = read(format!(r#"{}{{"id":"whole"}}"#, &cut[..length]));
            // A cut straight after a nested object leaves no sign that it was nested.
            let ambiguous = cut[..length].ends_with("\"}");
            assert!(ids == "whole" || ambiguous && ids.ends_with("whole"), "{length}: {ids}");
            assert!(damage.is_some());
        }
    }

    #[test]
    fn bad_text_becomes_the_replacement_character() {
        assert_eq!(
            read(r#"{"id":"a\ud83d b\ude00 \ud83d\ude00 \\ud83d"}"#).0,
            "a\u{fffd} b\u{fffd} 😀 \\ud83d"
        );
        assert_eq!(read(b"{\"id\":\"a\xffb\"}"), ("a\u{fffd}b".into(), None));
    }

    #[test]
    fn nesting_is_limited() {
        let nested =
            |depth| format!(r#"{{"id":"a","v":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
        assert_eq!(read(nested(1023)), ("a".into(), None));
        assert_eq!(read(nested(1024)), (String::new(), Some(Damage::TooDeep)));
    }

    #[test]
    fn other_values_are_not_records() {
        for line in ["42", "null", "[1]", "hello", "{oops}", r#"{"a":{"b":1},"c":2,}"#] {
            assert_eq!(read(line), (String::new(), Some(Damage::NotJson)), "{line}");
        }
    }
}
