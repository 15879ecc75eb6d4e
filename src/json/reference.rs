//! For tests: a value as serde_json alone reads it, with none of this module's shortcuts, and
//! other ways to spell it.

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use serde_json::{Map, Value};

use super::span::ByteSpan;
use super::string::EscapedString;
use super::tape::{Node, Tape};
use super::value::Json;

/// Hands `read` a view of `value` in which every string is already decoded and measured.
pub fn viewed<T>(value: &Value, read: impl FnOnce(Json<'_>) -> T) -> T {
    let mut builder = TapeBuilder::default();
    builder.add(value);
    let tape = Tape {
        text: &builder.numbers,
        nodes: &builder.nodes,
        escaped: &builder.strings,
        is_compact: false,
    };
    read(Json::root(&tape))
}

/// Writes a tape from a value that is already parsed.
#[derive(Default)]
struct TapeBuilder {
    /// The tape's text, which needs to hold only the numbers.
    numbers: String,
    nodes: Vec<Node>,
    strings: Vec<EscapedString>,
}

impl TapeBuilder {
    fn add(&mut self, value: &Value) {
        // A container's node comes before its contents, but is known only after them.
        let place = self.nodes.len();
        self.nodes.push(Node::Null);
        let node = match value {
            Value::Null => Node::Null,
            Value::Bool(true) => Node::True,
            Value::Bool(false) => Node::False,
            Value::Number(number) => {
                let start = self.numbers.len();
                self.numbers.push_str(&number.to_string());
                Node::Number(ByteSpan::new(start, self.numbers.len()))
            }
            Value::String(text) => {
                self.strings.push(measured(text));
                Node::Escaped(self.strings.len() as u32 - 1)
            }
            Value::Array(elements) => {
                for element in elements {
                    self.add(element);
                }
                Node::Array { end: self.nodes.len() as u32, length: 0 }
            }
            Value::Object(members) => {
                for (key, value) in members {
                    self.add(&Value::from(key.as_str()));
                    self.add(value);
                }
                Node::Object { end: self.nodes.len() as u32, length: 0 }
            }
        };
        self.nodes[place] = node;
    }
}

fn measured(text: &str) -> EscapedString {
    EscapedString {
        span: ByteSpan::new(0, 0),
        length: text.len() as u32,
        compact_length: compact_spelling(text).len() as u32,
        line_breaks: text.matches('\n').count() as u32,
        is_compact: false,
        decoded: text.to_owned().into(),
    }
}

/// `text` as a string of compact JSON, without the quotes.
fn compact_spelling(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// `value` on one line, with members in any order, any spacing, and any escapes.
pub fn respelled(value: &Value, random: &mut TestRng) -> String {
    let text = match value {
        Value::Object(members) => respelled_object(members, random),
        Value::Array(elements) => respelled_array(elements, random),
        Value::String(text) => respelled_string(text, random),
        _ => value.to_string(),
    };
    let before = any_space(random);
    let after = any_space(random);
    format!("{before}{text}{after}")
}

fn respelled_object(members: &Map<String, Value>, random: &mut TestRng) -> String {
    let mut parts = Vec::new();
    for (key, value) in members {
        let key = respelled(&Value::from(key.as_str()), random);
        let value = respelled(value, random);
        let position = random.random_range(0..=parts.len());
        parts.insert(position, format!("{key}:{value}"));
    }
    format!("{{{}}}", parts.join(","))
}

fn respelled_array(elements: &[Value], random: &mut TestRng) -> String {
    let mut parts = Vec::new();
    for element in elements {
        parts.push(respelled(element, random));
    }
    format!("[{}]", parts.join(","))
}

fn respelled_string(text: &str, random: &mut TestRng) -> String {
    let stays_compact: bool = random.random();
    if stays_compact {
        return Value::from(text).to_string();
    }
    let mut spelling = String::new();
    for character in text.chars() {
        spelling.push_str(&respelled_character(character, random));
    }
    format!("\"{spelling}\"")
}

fn respelled_character(character: char, random: &mut TestRng) -> String {
    let mut buffer = [0; 2];
    let units = character.encode_utf16(&mut buffer).iter();
    match random.random_range(0..12) {
        0 => units.map(|unit| format!("\\u{unit:04x}")).collect(),
        1 => units.map(|unit| format!("\\u{unit:04X}")).collect(),
        2 if character == '/' => "\\/".to_owned(),
        _ => compact_spelling(&character.to_string()),
    }
}

fn any_space(random: &mut TestRng) -> &'static str {
    const SPACES: [&str; 5] = ["", "", " ", "\t ", "\r"];
    SPACES[random.random_range(0..SPACES.len())]
}
