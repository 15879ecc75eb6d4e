use proptest::prelude::*;
use serde_json::Value;

use super::*;

/// A JSON text with its members in any order, and any spacing and escapes.
fn any_spelling() -> impl Strategy<Value = String> {
    let pieces = r#"(a|n|u|é|😀|/| |x{1,70}|\\[ntrbf/"]|(\\\\){1,40}|\\u00[0-7][0-9a-fA-F]|\\u20ac|\\ud83d\\uDE00)"#;
    let string = move || {
        prop::collection::vec(pieces, 0..12).prop_map(|all| format!("\"{}\"", all.concat()))
    };
    let scalar = r"null|true|false|0|-?[1-9][0-9]{0,22}(\.[0-9]{1,4})?([eE][+-]?[0-9]{1,2})?";
    prop_oneof![string(), scalar].prop_recursive(4, 40, 5, move |value| {
        let spaced = || ("[ \t\r\n]{0,2}", value.clone(), " ?").prop_map(|(a, b, c)| a + &b + &c);
        let member =
            |(n, (key, value)): (usize, (String, String))| format!("\"{n}:{} :{value}", &key[1..]);
        prop_oneof![
            prop::collection::vec(spaced(), 0..5).prop_map(|all| format!("[{}]", all.join(","))),
            prop::collection::vec((string(), spaced()), 0..5)
                .prop_map(move |all| all.into_iter().enumerate().map(member).collect::<Vec<_>>())
                .prop_shuffle()
                .prop_map(|members| format!("{{{}}}", members.join(","))),
        ]
    })
}

/// One for each set of instructions that this machine has.
fn parsers() -> Vec<Parser> {
    use fearless_simd::{Level, Simd};
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(Level::new().as_sse4_2().map(Simd::level));
        levels.extend(Level::new().as_avx2().map(Simd::level));
    }
    levels.into_iter().map(Parser::at).collect()
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 400, ..crate::quick_and_seeded() })]

    #[test]
    fn any_spelling_reads_as_in_serde_json(text in any_spelling()) {
        let reference: Value = serde_json::from_str(&text).unwrap();
        let compact = reference.to_string();
        let view = |json: Json<'_>| (serde_json::json!(json), json.compact_len(), json.fingerprint());
        let fingerprint = parsed(&compact, |json| json.fingerprint());
        for mut parser in parsers() {
            let read = parser.parse(text.as_bytes(), view).unwrap();
            prop_assert_eq!(&read, &(reference.clone(), compact.len() as u64, fingerprint));
            prop_assert_eq!(parser.parse(compact.as_bytes(), view).unwrap(), read);
        }
    }

    #[test]
    fn text_is_measured_and_split_as_if_decoded(text in any_spelling()) {
        let compact = serde_json::from_str::<Value>(&text).unwrap().to_string();
        let check = |json: Json<'_>| json.strings().for_each(|text| {
            let (forward, mut backward): (Vec<_>, Vec<_>) = (text.lines().collect(), text.lines().rev().collect());
            backward.reverse();
            let lines: Vec<_> = text.decoded().split('\n').collect();
            assert_eq!((text.len(), text.line_breaks()), (text.decoded().len(), lines.len() - 1));
            assert!(forward == lines && backward == lines);
        });
        parsed(&text, check);
        parsed(&compact, check);
    }

    #[test]
    fn the_sieve_passes_only_whole_lines_without_a_mark(text in any_spelling(), place: prop::sample::Index, shift in 0..64usize) {
        let line = |middle: &str| format!("{{\"{}\":[{},{middle}]}}", "k".repeat(shift), text.replace('\n', " "));
        let (plain, marks) = (line(r#""\"zebra\"""#).replace("\\u", "\\n"), ["zebra", "yak", "wildebeest"]);
        let cut = &plain[..plain.floor_char_boundary(place.index(plain.len() - 1) + 1)];
        let marked = [r#""zebra""#, r#"{"yak":1}"#, r#""wildebeest""#, r#""y\u0061k""#].map(line);
        for parser in parsers() {
            let passed = |line: &str| parser.unmarked_line(format!("{line}\n{:64}", "").as_bytes(), &marks);
            prop_assert_eq!(passed(&plain), Some(plain.len() + 1));
            prop_assert_eq!([passed(cut), passed(&format!("{cut}{plain}"))], [None; 2]);
            prop_assert_eq!(marked.each_ref().map(|line| passed(line)), [None; 4]);
        }
    }

    #[test]
    fn damage_is_refused_as_in_serde_json(text in any_spelling(), place: prop::sample::Index) {
        let at = place.index(text.len());
        for damage in b"\"\\,:{}[]0-.e \t\0\xff".chunks(1).chain([&b""[..]]) {
            for rest in [&text.as_bytes()[at..], &text.as_bytes()[at + 1..], b""] {
                let damaged = [&text.as_bytes()[..at], damage, rest].concat();
                let is_valid = serde_json::from_slice::<&serde_json::value::RawValue>(&damaged).is_ok();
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
