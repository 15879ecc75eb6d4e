//! A value apart from how it was spelled: its form and length as compact JSON, and its hash.

use std::borrow::Cow;

use serde::ser::{Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::tape::Node;
use super::text::Text;
use super::value::Json;

/// The bytes of the quotes around a string.
const QUOTES: u32 = 2;

// These keep the fingerprints of different kinds of value apart.
const STRING_SEED: u64 = 0;
const ARRAY_SEED: u64 = 1;
/// For false, null, a missing value, and a number that is not finite.
const NOTHING_FINGERPRINT: u64 = 2;
const TRUE_FINGERPRINT: u64 = 3;

impl<'a> Json<'a> {
    /// The length of the value as compact JSON, which is how agents write it. Unlike its length
    /// in the file, this does not change when the file is saved with other spacing or escapes.
    pub fn compact_len(self) -> u64 {
        if let Some(Node::Object { length, .. } | Node::Array { length, .. }) = self.node()
            && self.tape.is_compact
        {
            return length.into();
        }
        let Some(nodes) = self.tape.nodes.get(self.place..self.end()) else { return 0 };
        // Each node is charged for the comma, colon or closing bracket that follows it. That is
        // one too many, as nothing follows the value itself.
        let mut length = 0;
        for (&node, place) in nodes.iter().zip(self.place as u32..) {
            length += u64::from(self.compact_len_of_node(node, place)) + 1;
        }
        length - 1
    }

    /// The bytes that the `node` at `place` takes by itself, without its descendants.
    #[inline]
    fn compact_len_of_node(self, node: Node, place: u32) -> u32 {
        match node {
            Node::Plain(span) => span.len() + QUOTES,
            Node::Escaped(number) => self.tape.escaped[number as usize].compact_length + QUOTES,
            Node::Object { end, .. } | Node::Array { end, .. } => {
                // An empty container has no last child to charge for its closing bracket.
                let is_empty = end == place + 1;
                if is_empty { 2 } else { 1 }
            }
            Node::Null => "null".len() as u32,
            Node::True => "true".len() as u32,
            Node::False => "false".len() as u32,
            Node::Natural(span) => span.len(),
            Node::Number(span) => match parse_number(self.spelling(span)) {
                Some(number) => number.to_string().len() as u32,
                None => span.len(),
            },
        }
    }

    /// A hash of the value that ignores the order of members.
    pub fn fingerprint(self) -> u64 {
        match self.node() {
            Some(Node::Plain(_) | Node::Escaped(_)) => Text::from(self).hash(STRING_SEED),
            Some(Node::Object { .. }) => fingerprint_of_members(self.members()),
            Some(Node::Array { .. }) => fingerprint_of_elements(self.elements()),
            Some(Node::True) => TRUE_FINGERPRINT,
            _ => self.number().map_or(NOTHING_FINGERPRINT, f64::to_bits),
        }
    }

    /// A string as it is, nothing as an empty string, and anything else as compact JSON.
    pub fn to_text(self) -> Cow<'a, str> {
        if let Some(text) = self.str() {
            Cow::Borrowed(text)
        } else if self.is_some() {
            Cow::Owned(serde_json::to_string(&self).unwrap_or_default())
        } else {
            Cow::Borrowed("")
        }
    }
}

/// A hash of an object's members. It is a sum, and so ignores their order.
pub fn fingerprint_of_members<'a>(members: impl Iterator<Item = (&'a str, Json<'a>)>) -> u64 {
    let mut sum: u64 = 0;
    for (key, value) in members {
        sum = sum.wrapping_add(xxh3_64_with_seed(key.as_bytes(), value.fingerprint()));
    }
    sum
}

/// A hash of an array's elements. Each hash seeds the next, so their order counts.
fn fingerprint_of_elements<'a>(elements: impl Iterator<Item = Json<'a>>) -> u64 {
    let mut hash = ARRAY_SEED;
    for element in elements {
        hash = xxh3_64_with_seed(&element.fingerprint().to_le_bytes(), hash);
    }
    hash
}

/// `None` for a number that is not finite, or is too large for a float.
fn parse_number(spelling: &str) -> Option<serde_json::Number> {
    spelling.parse().ok()
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.node() {
            Some(Node::Plain(_) | Node::Escaped(_)) => to.serialize_str(self.text()),
            Some(Node::Object { .. }) => to.collect_map(self.members()),
            Some(Node::Array { .. }) => to.collect_seq(self.elements()),
            Some(Node::Natural(span) | Node::Number(span)) => {
                parse_number(self.spelling(span)).serialize(to)
            }
            Some(Node::True) => to.serialize_bool(true),
            Some(Node::False) => to.serialize_bool(false),
            None | Some(Node::Null) => to.serialize_unit(),
        }
    }
}
