//! Finds the JSON records in a line, and saves every whole one from a damaged line.

use std::fmt;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::source::without_bom;
use crate::json::{self, Json, Parser};

/// How many times over a damaged line may be scanned, which keeps repair linear.
const RESCANS: usize = 32;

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

impl From<json::Error> for Damage {
    fn from(error: json::Error) -> Self {
        match error {
            json::Error::Invalid => Self::NotJson,
            json::Error::TooDeep => Self::TooDeep,
            json::Error::TooManyValues => Self::TooManyValues,
        }
    }
}

/// Receives the records of a line.
pub trait Visitor {
    /// Whether an object found amid damage is a record, and not a part of one.
    fn recognises(&self, object: Json<'_>) -> bool;

    /// `text` is what `record` was parsed from.
    fn record(&mut self, record: Json<'_>, text: &[u8]);
}

/// If the first of `lines` is one record and nothing else, as nearly every line is, hands it to
/// `visitor` and returns the line's length.
pub fn read_clean_line(
    parser: &mut Parser,
    lines: &[u8],
    visitor: &mut impl Visitor,
) -> Option<usize> {
    let read = |record: Json<'_>, line: &[u8]| {
        visitor.record(record, line.trim_ascii_end());
        line.len()
    };
    lines.starts_with(b"{").then(|| parser.parse_line(lines, read).ok())?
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
    if line[0] == b'{' {
        match parser.parse(line, |record| visitor.record(record, line)) {
            Ok(()) => return Ok(()),
            Err(json::Error::Invalid) => {}
            Err(limit) => return Err(limit.into()),
        }
    }
    salvage(parser, String::from_utf8_lossy(line).as_bytes(), visitor)
}

/// Whether `tail`, which no line break follows yet, ends with nothing half written.
pub fn is_whole(tail: &[u8]) -> bool {
    let tail = trim(tail);
    tail.starts_with(b"{") && tail.ends_with(b"}") && extent(tail) == Ok(tail.len())
}

fn trim(mut bytes: &[u8]) -> &[u8] {
    let is_filler = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, 0 | 0x1a | 0x1e);
    bytes = without_bom(bytes);
    bytes = &bytes[bytes.iter().take_while(|byte| is_filler(byte)).count()..];
    &bytes[..bytes.len() - bytes.iter().rev().take_while(|byte| is_filler(byte)).count()]
}

/// The length of the JSON value that `bytes` starts with, or how far it got and why it failed.
fn extent(bytes: &[u8]) -> Result<usize, (usize, Damage)> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => Ok(values.byte_offset()),
        Some(Err(error)) if !error.is_eof() => Err((error.column(), Damage::NotJson)),
        _ => Err((bytes.len(), Damage::CutShort)),
    }
}

fn salvage(parser: &mut Parser, line: &[u8], visitor: &mut impl Visitor) -> Result<(), Damage> {
    let mut damage = None;
    let mut budget = RESCANS * line.len();
    let mut rest = line;
    // Whether `rest` starts where a record can: after nothing, or after a whole record.
    let mut at_boundary = true;
    while !rest.is_empty() && budget > 0 {
        let Some(start) = memchr::memchr(b'{', rest) else {
            return Err(damage.unwrap_or(Damage::NotJson));
        };
        if start > 0 {
            (at_boundary, rest) = (false, &rest[start..]);
            damage.get_or_insert(Damage::NotJson);
        }
        let length = match extent(rest) {
            Ok(length) => length,
            Err((scanned, cause)) => {
                let opens_record = trim(&rest[1..rest.len().min(16)]).starts_with(b"\"");
                // A record that starts inside another makes the parse fail within its first bytes.
                let near_fault =
                    rest.get(scanned.saturating_sub(4).max(1)..rest.len().min(scanned + 2));
                let spliced = opens_record
                    && near_fault.is_some_and(|near| memchr::memmem::find(near, b"{\"").is_some());
                damage.get_or_insert(if spliced { Damage::CutShort } else { cause });
                budget = budget.saturating_sub(scanned + 1);
                (at_boundary, rest) = (false, &rest[1..]);
                continue;
            }
        };
        let (object, after) = (&rest[..length], trim(&rest[length..]));
        let is_nested = !at_boundary && matches!(after.first(), Some(b',' | b'}' | b']'));
        if !is_nested {
            let taken = parser.parse(object, |record| {
                let is_record = at_boundary || visitor.recognises(record);
                is_record.then(|| visitor.record(record, object)).is_some()
            });
            match taken {
                Ok(taken) => at_boundary = taken,
                Err(json::Error::Invalid) => damage = damage.or(Some(Damage::NotJson)),
                Err(limit) => damage = Some(limit.into()),
            }
        }
        rest = match after.strip_prefix(b",") {
            Some(after_comma) if at_boundary => trim(after_comma),
            _ => after,
        };
    }
    damage.map_or(Ok(()), Err)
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
