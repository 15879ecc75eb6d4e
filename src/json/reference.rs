//! For tests: a value as serde_json alone reads it, with none of this module's shortcuts, and
//! other ways to spell it.

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use serde_json::Value;

use super::string::Escaped;
use super::{Document, Json, Node, Span};

/// Hands `read` a view of `value` in which every string is already decoded and measured.
pub fn viewed<T>(value: &Value, read: impl FnOnce(Json<'_>) -> T) -> T {
    let mut listing = Listing::default();
    listing.add(value);
    let Listing { numbers, nodes, strings } = &listing;
    read(Json {
        document: &Document { text: numbers, nodes, escaped: strings, is_compact: false },
        place: 0,
    })
}

#[derive(Default)]
struct Listing {
    numbers: String,
    nodes: Vec<Node>,
    strings: Vec<Escaped>,
}

impl Listing {
    fn add(&mut self, value: &Value) {
        let place = self.nodes.len();
        self.nodes.push(Node::Null);
        self.nodes[place] = match value {
            Value::Null => Node::Null,
            Value::Bool(true) => Node::True,
            Value::Bool(false) => Node::False,
            Value::Number(number) => {
                let start = self.numbers.len() as u32;
                self.numbers += &number.to_string();
                Node::Number(Span { start, end: self.numbers.len() as u32 })
            }
            Value::String(text) => {
                self.strings.push(Escaped {
                    span: Span { start: 0, end: 0 },
                    length: text.len() as u32,
                    compact_length: value.to_string().len() as u32 - 2,
                    line_breaks: text.matches('\n').count() as u32,
                    is_compact: false,
                    text: text.clone().into(),
                });
                Node::Escaped(self.strings.len() as u32 - 1)
            }
            Value::Array(elements) => {
                elements.iter().for_each(|element| self.add(element));
                Node::Array { end: self.nodes.len() as u32, length: 0 }
            }
            Value::Object(members) => {
                for (key, value) in members {
                    self.add(&key.as_str().into());
                    self.add(value);
                }
                Node::Object { end: self.nodes.len() as u32, length: 0 }
            }
        };
    }
}

/// `value` on one line, with members in any order, any spacing, and any escapes.
pub fn respelled(value: &Value, random: &mut TestRng) -> String {
    let mut each = |parts: Vec<(Option<&String>, &Value)>| {
        let mut spell = |(key, value): (Option<&String>, _)| {
            let key = key.map(|key| respelled(&key.as_str().into(), random) + ":");
            (random.random::<u32>(), key.unwrap_or_default() + &respelled(value, random))
        };
        let mut parts: Vec<_> = parts.into_iter().map(&mut spell).collect();
        if value.is_object() {
            parts.sort();
        }
        parts.into_iter().map(|(_, part)| part).collect::<Vec<_>>().join(",")
    };
    let text = match value {
        Value::Object(members) => {
            format!("{{{}}}", each(members.iter().map(|(key, value)| (Some(key), value)).collect()))
        }
        Value::Array(elements) => {
            format!("[{}]", each(elements.iter().map(|element| (None, element)).collect()))
        }
        Value::String(text) if random.random() => {
            let spelled: String = text.chars().map(|letter| spelled(letter, random)).collect();
            format!("\"{spelled}\"")
        }
        _ => value.to_string(),
    };
    let mut space = || ["", "", " ", "\t ", "\r"][random.random_range(0..5)];
    [space(), &text, space()].concat()
}

fn spelled(letter: char, random: &mut TestRng) -> String {
    let mut units = [0; 2];
    let units = letter.encode_utf16(&mut units).iter();
    match random.random_range(0..12) {
        0 => units.map(|unit| format!("\\u{unit:04x}")).collect(),
        1 => units.map(|unit| format!("\\u{unit:04X}")).collect(),
        2 if letter == '/' => "\\/".to_owned(),
        _ => {
            let quoted = Value::from(letter.to_string()).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        }
    }
}
