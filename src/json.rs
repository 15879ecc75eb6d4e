//! A forgiving view of a parsed JSON value. A missing member, or one of the wrong type, reads as
//! nothing, so that the rest of a record still counts.

use serde::ser::{Serialize, Serializer};
use simd_json::{Buffers, INPUT_PADDING, Node, StaticNode, Tape};

use crate::units::{Id, Time, Usd};

/// Parses one text after another into the same buffers.
#[derive(Default)]
pub struct Parser {
    /// simd-json rewrites what it parses, even when it fails, so it gets a copy.
    copy: Vec<u8>,
    buffers: Buffers,
    tape: Option<Tape<'static>>,
}

impl Parser {
    pub fn parse<T>(
        &mut self,
        text: &[u8],
        read: impl FnOnce(Json<'_>) -> T,
    ) -> Result<T, simd_json::Error> {
        self.copy.clear();
        self.copy.reserve(text.len() + INPUT_PADDING);
        self.copy.extend_from_slice(text);
        self.copy.extend_from_slice(&[b' '; INPUT_PADDING]);
        let mut tape = self.tape.take().unwrap_or_else(Tape::null).reset();
        let parsed =
            simd_json::fill_tape_padded(&mut self.copy, text.len(), &mut self.buffers, &mut tape);
        let result = parsed.map(|()| read(Json(&tape.0)));
        self.tape = Some(tape.reset());
        result
    }
}

/// One value: its own node on the tape, followed by those of its descendants.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(&'a [Node<'a>]);

impl<'a> Json<'a> {
    /// Splits the first value off `nodes`.
    fn take(nodes: &mut &'a [Node<'a>]) -> Option<Self> {
        let length = match nodes.first()? {
            Node::Object { count, .. } | Node::Array { count, .. } => count + 1,
            _ => 1,
        };
        let (value, rest) = nodes.split_at_checked(length)?;
        *nodes = rest;
        Some(Self(value))
    }

    pub fn members(self) -> impl Iterator<Item = (&'a str, Json<'a>)> {
        let mut nodes = if self.is_object() { &self.0[1..] } else { &[] };
        std::iter::from_fn(move || {
            let (Node::String(key), rest) = nodes.split_first()? else { return None };
            nodes = rest;
            Some((*key, Self::take(&mut nodes)?))
        })
    }

    pub fn elements(self) -> impl Iterator<Item = Json<'a>> + Clone {
        let mut nodes = if self.is_array() { &self.0[1..] } else { &[] };
        std::iter::from_fn(move || Self::take(&mut nodes))
    }

    #[inline]
    pub fn get(self, key: &str) -> Json<'a> {
        self.members().find(|(name, _)| *name == key).map(|(_, value)| value).unwrap_or_default()
    }

    /// The values of several members, found in one pass.
    #[inline]
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Json<'a>; N] {
        let mut values = [Json::default(); N];
        for (name, value) in self.members() {
            if let Some(index) = keys.iter().position(|key| *key == name) {
                values[index] = value;
            }
        }
        values
    }

    /// `self` if it has a value, else `other`.
    pub fn or(self, other: Json<'a>) -> Json<'a> {
        if self.is_some() { self } else { other }
    }

    /// Present, though perhaps null.
    pub fn exists(self) -> bool {
        !self.0.is_empty()
    }

    /// Present and not null.
    pub fn is_some(self) -> bool {
        !matches!(self.0.first(), None | Some(Node::Static(StaticNode::Null)))
    }

    pub fn is_object(self) -> bool {
        matches!(self.0.first(), Some(Node::Object { .. }))
    }

    pub fn is_array(self) -> bool {
        matches!(self.0.first(), Some(Node::Array { .. }))
    }

    pub fn is_true(self) -> bool {
        matches!(self.0.first(), Some(Node::Static(StaticNode::Bool(true))))
    }

    pub fn str(self) -> Option<&'a str> {
        match self.0.first() {
            Some(Node::String(text)) => Some(text),
            _ => None,
        }
    }

    /// The string, or an empty one.
    pub fn text(self) -> &'a str {
        self.str().unwrap_or_default()
    }

    pub fn nonempty(self) -> Option<&'a str> {
        self.str().filter(|text| !text.is_empty())
    }

    pub fn id(self) -> Option<Id> {
        self.nonempty().map(Id::of)
    }

    pub fn number(self) -> Option<f64> {
        match self.0.first()? {
            Node::Static(StaticNode::U64(number)) => Some(*number as f64),
            Node::Static(StaticNode::I64(number)) => Some(*number as f64),
            Node::Static(StaticNode::F64(number)) => Some(*number).filter(|n| n.is_finite()),
            _ => None,
        }
    }

    /// A number that can be a count: not negative, and at most ten billion.
    pub fn count(self) -> Option<u64> {
        self.number().filter(|number| (0.0..=1e10).contains(number)).map(|number| number as u64)
    }

    /// A number that can be a price: not negative, and at most a million.
    pub fn dollars(self) -> Option<Usd> {
        self.number().filter(|number| (0.0..=1e6).contains(number)).map(Usd::from_dollars)
    }

    /// An ISO date-time, or seconds or milliseconds since 1970.
    pub fn time(self) -> Option<Time> {
        match self.number() {
            Some(millis) if millis > 1e11 => Time::from_epoch_seconds(millis / 1e3),
            Some(seconds) => Time::from_epoch_seconds(seconds),
            None => Time::parse(self.str()?),
        }
    }

    /// Every string in the value, keys included.
    pub fn strings(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(|node| match node {
            Node::String(text) => Some(*text),
            _ => None,
        })
    }

    /// The length of the value as compact JSON, which is how agents write it. Unlike its length
    /// in the file, this does not change when the file is saved with other spacing or escapes.
    pub fn compact_len(self) -> u64 {
        let digits = |number: u64| number.checked_ilog10().map_or(1, |log| log as usize + 1);
        let length = |node: &Node<'_>| match *node {
            Node::String(text) => text.len() + 2 + escape_overhead(text.as_bytes()),
            Node::Object { len, .. } => (2 * len + 1).max(2),
            Node::Array { len, .. } => (len + 1).max(2),
            Node::Static(StaticNode::Null | StaticNode::Bool(true)) => 4,
            Node::Static(StaticNode::Bool(false)) => 5,
            Node::Static(StaticNode::U64(number)) => digits(number),
            Node::Static(StaticNode::I64(number)) => {
                digits(number.unsigned_abs()) + usize::from(number < 0)
            }
            Node::Static(StaticNode::F64(number)) => serde_json::json!(number).to_string().len(),
        };
        self.0.iter().map(length).sum::<usize>() as u64
    }

    /// A hash of the value that ignores the order of members.
    pub fn fingerprint(self) -> Id {
        match self.0.first() {
            Some(Node::String(text)) => Id::of(text),
            Some(Node::Object { .. }) => fingerprint_of_members(self.members()),
            Some(Node::Array { .. }) => {
                self.elements().fold(Id(1), |id, value| id.and_number(value.fingerprint().0))
            }
            _ => Id(self.number().map_or(2 + u64::from(self.is_true()), f64::to_bits)),
        }
    }

    /// A string as it is, nothing as an empty string, and anything else as compact JSON.
    pub fn to_text(self) -> std::borrow::Cow<'a, str> {
        match self.str() {
            Some(text) => text.into(),
            None if self.is_some() => serde_json::to_string(&self).unwrap_or_default().into(),
            None => "".into(),
        }
    }
}

/// A hash of an object's members that ignores their order.
pub fn fingerprint_of_members<'a>(members: impl Iterator<Item = (&'a str, Json<'a>)>) -> Id {
    Id(members.fold(0, |sum, (key, value)| sum.wrapping_add(value.fingerprint().and(key).0)))
}

/// The bytes that escapes add to a JSON string. Written so that the compiler vectorises it.
fn escape_overhead(text: &[u8]) -> usize {
    let mut overhead = 0;
    for chunk in text.chunks(224) {
        let (mut escaped, mut rare) = (0u8, 0u8);
        for &byte in chunk {
            escaped += u8::from((byte < 0x20) | (byte == b'"') | (byte == b'\\'));
            rare |= u8::from((byte < 8) | (byte == 11) | (byte.wrapping_sub(14) < 18));
        }
        overhead += usize::from(escaped);
        if rare != 0 {
            let as_hex = |byte: &&u8| matches!(**byte, 0..8 | 11 | 14..32);
            overhead += 4 * chunk.iter().filter(as_hex).count();
        }
    }
    overhead
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0.first() {
            Some(Node::String(text)) => to.serialize_str(text),
            Some(Node::Object { .. }) => to.collect_map(self.members()),
            Some(Node::Array { .. }) => to.collect_seq(self.elements()),
            Some(Node::Static(StaticNode::U64(number))) => to.serialize_u64(*number),
            Some(Node::Static(StaticNode::I64(number))) => to.serialize_i64(*number),
            Some(Node::Static(StaticNode::F64(number))) => to.serialize_f64(*number),
            Some(Node::Static(StaticNode::Bool(flag))) => to.serialize_bool(*flag),
            None | Some(Node::Static(StaticNode::Null)) => to.serialize_unit(),
        }
    }
}

#[cfg(test)]
pub fn parsed<T>(text: &str, read: impl FnOnce(Json<'_>) -> T) -> T {
    Parser::default().parse(text.as_bytes(), read).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
