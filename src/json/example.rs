//! Tests that hold the worked example in this module's header true. Each row of the example is
//! drawn from what the parser does, and then looked for in the header.

use fearless_simd::{Level, dispatch};

use super::index::{Indexer, TextExtent};
use super::masks::escaped_bytes;
use super::parser::Parser;
use super::tape::{Node, Tape};
use super::value::Json;

const HEADER: &str = include_str!("mod.rs");
const LINE: &str = concat!(r#"{"usage":{"in":42},"text":"a\n\"b"}"#, "\n");

fn assert_header_has(row: &str) {
    let line = format!("//! {}", row.trim_end());
    assert!(HEADER.lines().any(|found| found == line), "the header lacks this line:\n{line}");
}

fn assert_header_has_mask(name: &str, mask: u64) {
    let draw = |offset: usize| if mask & (1 << offset) == 0 { '.' } else { '1' };
    let drawn: String = (0..LINE.len()).map(draw).collect();
    assert_header_has(&format!("{name:13}{drawn}"));
}

fn mask_where(is_marked: impl Fn(usize) -> bool) -> u64 {
    (0..LINE.len()).filter(|&offset| is_marked(offset)).map(|offset| 1 << offset).sum()
}

fn with_parsed_line(check: impl FnOnce(Json<'_>)) {
    Parser::default().parse_line(LINE.as_bytes(), |json, _| check(json)).unwrap();
}

fn spelling_of<'a>(node: Node, tape: &Tape<'a>) -> &'a str {
    match node {
        Node::Plain(span) | Node::Natural(span) => &tape.text[span.range()],
        Node::Escaped(number) => &tape.text[tape.escaped[number as usize].span.range()],
        _ => "",
    }
}

#[test]
fn the_masks_are_as_drawn() {
    assert_header_has(&format!("{:13}{LINE}", "bytes"));

    let mut indexer = Indexer::default();
    let index = dispatch!(Level::new(), simd => {
        indexer.index(simd, LINE.as_bytes(), TextExtent::FirstLine)
    });
    assert_header_has_mask("stops", mask_where(|offset| index.next_stop(offset) == Some(offset)));

    let backslashes = mask_where(|offset| LINE.as_bytes()[offset] == b'\\');
    assert_header_has_mask("backslashes", backslashes);
    assert_header_has_mask("escaped", escaped_bytes(backslashes, &mut 0));
}

#[test]
fn the_tape_is_as_listed() {
    with_parsed_line(|json| {
        assert_eq!(json.tape.nodes.len(), 7);
        for (place, &node) in json.tape.nodes.iter().enumerate() {
            let shown = format!("{node:?}");
            assert_header_has(&format!("{place}  {shown:33}{}", spelling_of(node, json.tape)));
        }
    });
}

#[test]
fn the_string_is_found_and_measured_without_being_decoded() {
    with_parsed_line(|json| {
        let value = json.get("text");
        assert_eq!(value.place, 6);

        let text = value.string().unwrap();
        assert_eq!(text.spelling.len(), 6);
        assert_eq!(text.len(), 4);
        assert_eq!(text.line_breaks(), 1);

        let decoded = &json.tape.escaped[0].decoded;
        assert!(decoded.get().is_none());
        assert_eq!(text.decoded(), "a\n\"b");
        assert!(decoded.get().is_some());
    });
}
