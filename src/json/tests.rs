//! Tests of the parser as a whole, most of them against serde_json.

use fearless_simd::Level;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use serde_json::value::RawValue;

use super::parser::Parser;
use super::text::Text;
use super::value::Json;

/// A pattern for a part of a string. Long runs carry letters and backslashes across chunks.
const STRING_PART: &str = r#"(a|n|u|é|😀|/| |x{1,70}|\\[ntrbf/"]|(\\\\){1,40}|\\u00[0-7][0-9a-fA-F]|\\u20ac|\\ud83d\\uDE00)"#;
const SCALAR: &str = r"null|true|false|0|-?[1-9][0-9]{0,22}(\.[0-9]{1,4})?([eE][+-]?[0-9]{1,2})?";

/// A JSON text with its members in any order, and any spacing and escapes.
fn any_spelling() -> impl Strategy<Value = String> {
    prop_oneof![any_string(), SCALAR]
        .prop_recursive(4, 40, 5, |value| prop_oneof![any_array(value.clone()), any_object(value)])
}

fn any_string() -> impl Strategy<Value = String> {
    prop::collection::vec(STRING_PART, 0..12).prop_map(|parts| format!("\"{}\"", parts.concat()))
}

fn with_any_spacing(value: BoxedStrategy<String>) -> impl Strategy<Value = String> {
    ("[ \t\r\n]{0,2}", value, " ?").prop_map(|(before, value, after)| before + &value + &after)
}

fn any_array(value: BoxedStrategy<String>) -> impl Strategy<Value = String> {
    prop::collection::vec(with_any_spacing(value), 0..5)
        .prop_map(|elements| format!("[{}]", elements.join(",")))
}

fn any_object(value: BoxedStrategy<String>) -> impl Strategy<Value = String> {
    prop::collection::vec((any_string(), with_any_spacing(value)), 0..5)
        .prop_map(with_distinct_keys)
        .prop_shuffle()
        .prop_map(|members| format!("{{{}}}", members.join(",")))
}

/// Spells each member with its number at the start of its key.
fn with_distinct_keys(members: Vec<(String, String)>) -> Vec<String> {
    let mut spelled = Vec::new();
    for (number, (key, value)) in members.into_iter().enumerate() {
        let after_opening_quote = &key[1..];
        spelled.push(format!("\"{number}:{after_opening_quote} :{value}"));
    }
    spelled
}

/// A parser for each set of instructions that this machine has.
fn parsers() -> Vec<Parser> {
    #[allow(unused_mut, reason = "only x86-64 has more levels")]
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    {
        use fearless_simd::Simd;
        if let Some(sse) = Level::new().as_sse4_2() {
            levels.push(sse.level());
        }
        if let Some(avx) = Level::new().as_avx2() {
            levels.push(avx.level());
        }
    }
    levels.into_iter().map(Parser::with_level).collect()
}

fn parsed<T>(text: &str, read: impl FnOnce(Json<'_>) -> T) -> T {
    Parser::default().parse(text.as_bytes(), read).unwrap()
}

/// All that must not depend on how a value is spelled.
#[derive(Debug, PartialEq)]
struct CanonicalForm {
    value: Value,
    compact_len: u64,
    fingerprint: u64,
}

fn canonical_form(json: Json<'_>) -> CanonicalForm {
    CanonicalForm {
        value: serde_json::json!(json),
        compact_len: json.compact_len(),
        fingerprint: json.fingerprint(),
    }
}

fn assert_measured_and_split_as_if_decoded(text: Text<'_>) {
    let forward: Vec<_> = text.lines().collect();
    let mut backward: Vec<_> = text.lines().rev().collect();
    backward.reverse();
    let lines: Vec<_> = text.decoded().split('\n').collect();
    assert_eq!(text.len(), text.decoded().len());
    assert_eq!(text.line_breaks(), lines.len() - 1);
    assert_eq!(forward, lines);
    assert_eq!(backward, lines);
}

/// What the prefilter makes of `line`, with enough after it to fill its last chunk.
fn prefiltered(parser: &Parser, line: &str) -> Option<usize> {
    let padded = format!("{line}\n{:64}", "");
    parser.unmarked_line(padded.as_bytes(), &["zebra", "yak", "wildebeest", "okapi"])
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_spelling_reads_as_in_serde_json(text in any_spelling()) {
        let value: Value = serde_json::from_str(&text).unwrap();
        let compact = value.to_string();
        let expected = CanonicalForm {
            value,
            compact_len: compact.len() as u64,
            fingerprint: parsed(&compact, |json| json.fingerprint()),
        };
        for mut parser in parsers() {
            for spelling in [&text, &compact] {
                let read = parser.parse(spelling.as_bytes(), canonical_form).unwrap();
                prop_assert_eq!(&read, &expected);
            }
        }
    }

    #[test]
    fn text_is_measured_and_split_as_if_decoded(text in any_spelling()) {
        let compact = serde_json::from_str::<Value>(&text).unwrap().to_string();
        for spelling in [&text, &compact] {
            parsed(spelling, |json| {
                for string in json.strings() {
                    assert_measured_and_split_as_if_decoded(string);
                }
            });
        }
    }

    #[test]
    fn the_prefilter_skips_only_whole_lines_without_a_mark(
        text in any_spelling(),
        cut_at: Index,
        key_length in 0..64usize,
    ) {
        // The key's length moves what follows it to every offset in a chunk.
        let key = "k".repeat(key_length);
        let text = text.replace('\n', " ");
        let line_with = |last: &str| format!("{{\"{key}\":[{text},{last}]}}");
        let unmarked = line_with(r#""\"zebra\"""#).replace("\\u", "\\n");
        let cut = &unmarked[..unmarked.floor_char_boundary(cut_at.index(unmarked.len() - 1) + 1)];
        for parser in parsers() {
            prop_assert_eq!(prefiltered(&parser, &unmarked), Some(unmarked.len() + 1));
            prop_assert_eq!(prefiltered(&parser, cut), None);
            prop_assert_eq!(prefiltered(&parser, &format!("{cut}{unmarked}")), None);
            for mark in [r#""zebra""#, r#"{"yak":1}"#, r#""wildebeest""#, r#""y\u0061k""#] {
                prop_assert_eq!(prefiltered(&parser, &line_with(mark)), None);
            }
        }
    }

    #[test]
    fn damage_is_refused_as_in_serde_json(text in any_spelling(), damage_at: Index) {
        let (before, after) = text.as_bytes().split_at(damage_at.index(text.len()));
        let single_bytes = b"\"\\,:{}[]0-.e \t\0\xff".chunks(1);
        for damage in single_bytes.chain([&b""[..]]) {
            // The damage is put in, replaces a byte, or ends the text.
            for rest in [after, &after[1..], b""] {
                let damaged = [before, damage, rest].concat();
                let is_valid = serde_json::from_slice::<&RawValue>(&damaged).is_ok();
                prop_assert_eq!(Parser::default().parse(&damaged, |_| ()).is_ok(), is_valid);
            }
        }
    }
}

#[test]
fn compact_length_ignores_spelling() {
    let compact = r#"{"a":[1,-20,0.5,null,false],"b":"é\n\"\u001b/","c":{},"d":[]}"#;
    let spaced =
        r#"{ "d": [], "c": { }, "b": "\u00e9\n\"\u001b\/", "a": [1, -20, 5e-1, null, false] }"#;
    assert_eq!(parsed(compact, |json| json.compact_len()), compact.len() as u64);
    assert_eq!(parsed(spaced, |json| json.compact_len()), compact.len() as u64);
}

#[test]
fn fingerprint_ignores_member_order_but_not_values() {
    let of = |text| parsed(text, |json| json.fingerprint());
    assert_eq!(of(r#"{"a":1,"b":[2,3]}"#), of(r#"{"b":[2,3],"a":1}"#));
    assert_ne!(of(r#"{"a":1,"b":[2,3]}"#), of(r#"{"a":1,"b":[3,2]}"#));
    assert_ne!(of(r#"{"a":1,"b":2}"#), of(r#"{"a":2,"b":1}"#));
}

#[test]
fn the_wrong_type_reads_as_nothing() {
    parsed(r#"{"n":"12","big":1e30,"neg":-1,"whole":7.0}"#, |json| {
        let counts = json.pick(["n", "big", "neg", "whole"]).map(Json::count);
        assert_eq!(counts, [None, None, None, Some(7)]);
        assert_eq!(json.get("n").get("deeper").elements().count(), 0);
    });
}

#[test]
fn pythons_non_numbers_are_values_but_no_counts() {
    parsed("[NaN,Infinity,-Infinity,1e999,4]", |json| {
        assert!(json.elements().all(Json::is_some));
        assert_eq!(json.elements().filter_map(Json::count).collect::<Vec<_>>(), [4]);
    });
}
