//! A value together with the text that spells it, for copying parts of a text unchanged.

use super::tape::Node;
use super::value::Json;

/// The bytes of the quotes around a string.
const QUOTES: u32 = 2;

#[derive(Clone, Copy, Default)]
pub struct Spelled<'a> {
    pub value: Json<'a>,
    /// Starts and ends with the value, with no white space around it.
    pub text: &'a str,
}

impl<'a> Spelled<'a> {
    /// `root` must be the whole of a parsed text.
    pub fn whole(root: Json<'a>) -> Self {
        Self { value: root, text: root.tape.text.trim_ascii() }
    }

    /// An object's keys and values. Any other value has none.
    pub fn members(self) -> impl Iterator<Item = (Spelled<'a>, Spelled<'a>)> {
        let mut children = self.children(self.value.is_object());
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// An array's elements. Any other value has none.
    pub fn elements(self) -> impl Iterator<Item = Spelled<'a>> {
        self.children(self.value.is_array())
    }

    /// The tape has the length of each child, and only punctuation lies between two of them.
    fn children(self, has_any: bool) -> impl Iterator<Item = Spelled<'a>> {
        let end = if has_any { self.value.end() } else { 0 };
        let mut place = self.value.place + 1;
        let mut rest = self.text.get(1..).unwrap_or_default();
        std::iter::from_fn(move || {
            if place >= end {
                return None;
            }
            let value = Json { place, ..self.value };
            let punctuation = rest.bytes().take_while(|&byte| is_punctuation(byte)).count();
            let text = rest.get(punctuation..punctuation + spelled_length(value)?)?;
            rest = &rest[punctuation + text.len()..];
            place = value.end();
            Some(Spelled { value, text })
        })
    }
}

fn is_punctuation(byte: u8) -> bool {
    matches!(byte, b',' | b':') || byte.is_ascii_whitespace()
}

fn spelled_length(value: Json<'_>) -> Option<usize> {
    let length = match value.node()? {
        Node::Null => "null".len() as u32,
        Node::True => "true".len() as u32,
        Node::False => "false".len() as u32,
        Node::Natural(span) | Node::Number(span) => span.len(),
        Node::Plain(span) => span.len() + QUOTES,
        Node::Escaped(number) => value.tape.escaped[number as usize].span.len() + QUOTES,
        Node::Object { length, .. } | Node::Array { length, .. } => length,
    };
    Some(length as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Parser;

    #[test]
    fn each_value_keeps_its_spelling() {
        let text = r#" { "a" : [ 1.50 , "\u00e9\ud83d" ,{ } ] ,"\u0062":null,"c":-1e400 } "#;
        let check = |root: Json<'_>| {
            let members: Vec<_> = Spelled::whole(root).members().collect();
            let texts: Vec<_> = members.iter().map(|(key, value)| [key.text, value.text]).collect();
            let array = r#"[ 1.50 , "\u00e9\ud83d" ,{ } ]"#;
            assert_eq!(texts, [[r#""a""#, array], [r#""\u0062""#, "null"], [r#""c""#, "-1e400"]]);
            let elements: Vec<_> = members[0].1.elements().map(|element| element.text).collect();
            assert_eq!(elements, ["1.50", r#""\u00e9\ud83d""#, "{ }"]);
            assert_eq!(members[0].1.members().count(), 0);
        };
        Parser::default().parse(text.as_bytes(), check).unwrap();
    }
}
