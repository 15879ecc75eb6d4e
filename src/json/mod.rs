//! A forgiving view of a parsed JSON value. A missing member, or one of the wrong type, reads as
//! nothing, so that the rest of a record still counts.

mod index;
mod parser;
mod prefilter;
#[cfg(test)]
pub mod reference;
mod string;
#[cfg(test)]
mod tests;
mod text;

use std::ops::Range;

use serde::ser::{Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::parser::Parser;
pub use self::prefilter::Marks;
use self::string::Escaped;
pub use self::text::Text;

const MAX_DEPTH: usize = 1024;
/// The most values and keys in one text, which bounds the memory that it takes.
const MAX_VALUES: usize = 8_000_000;

#[derive(Debug, PartialEq)]
pub enum Error {
    Invalid,
    TooDeep,
    TooManyValues,
}

/// A parsed text.
struct Document<'a> {
    text: &'a str,
    nodes: &'a [Node],
    escaped: &'a [Escaped],
    /// It is known to be spelled as compact JSON is.
    is_compact: bool,
}

/// A value, or an object's key. A container is followed by its descendants, up to node `end`, and
/// takes `length` bytes of the text.
#[derive(Clone, Copy)]
enum Node {
    Null,
    True,
    False,
    /// Digits alone, and few enough for a `u64`.
    Natural(Span),
    Number(Span),
    Plain(Span),
    /// By its number in [`Document::escaped`].
    Escaped(u32),
    Object {
        end: u32,
        length: u32,
    },
    Array {
        end: u32,
        length: u32,
    },
}

#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn len(self) -> u32 {
        self.end - self.start
    }

    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One value, by the place of its node. A missing one has no node.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a Document<'a>,
    place: usize,
}

impl Default for Json<'_> {
    fn default() -> Self {
        Self {
            document: &Document { text: "", nodes: &[], escaped: &[], is_compact: false },
            place: 0,
        }
    }
}

impl<'a> From<Json<'a>> for Text<'a> {
    /// The string, or an empty one.
    fn from(value: Json<'a>) -> Self {
        value.string().unwrap_or_default()
    }
}

impl<'a> Json<'a> {
    #[inline(always)]
    fn node(self) -> Option<Node> {
        self.document.nodes.get(self.place).copied()
    }

    #[inline(always)]
    fn at(self, place: usize) -> Self {
        Self { place, ..self }
    }

    /// The place after the value's last node.
    #[inline(always)]
    fn end(self) -> usize {
        match self.node() {
            Some(Node::Object { end, .. } | Node::Array { end, .. }) => end as usize,
            _ => self.place + 1,
        }
    }

    /// The value, and every key and value within it.
    fn descendants(self) -> impl Iterator<Item = Json<'a>> {
        (self.place..self.end()).map(move |place| self.at(place))
    }

    /// The values of an object's members, or else an array's elements.
    #[inline(always)]
    fn children(self, are_members: bool) -> impl Iterator<Item = Json<'a>> + Clone {
        let end = match (self.node(), are_members) {
            (Some(Node::Object { end, .. }), true) | (Some(Node::Array { end, .. }), false) => {
                end as usize
            }
            _ => 0,
        };
        let mut next = self.place + 1;
        std::iter::from_fn(move || {
            let child = (next < end).then(|| self.at(next + usize::from(are_members)))?;
            next = child.end();
            Some(child)
        })
    }

    /// The key of a member's value.
    #[inline(always)]
    fn key(self) -> &'a [u8] {
        match self.document.nodes[self.place - 1] {
            Node::Plain(span) => &self.document.text.as_bytes()[span.range()],
            _ => {
                std::hint::cold_path();
                self.at(self.place - 1).text().as_bytes()
            }
        }
    }

    pub fn members(self) -> impl Iterator<Item = (&'a str, Json<'a>)> {
        self.children(true).map(|value| (value.at(value.place - 1).text(), value))
    }

    /// The members, with keys as bytes, which are quicker to get.
    #[inline(always)]
    pub fn keyed_values(self) -> impl Iterator<Item = (&'a [u8], Json<'a>)> {
        self.children(true).map(|value| (value.key(), value))
    }

    pub fn elements(self) -> impl Iterator<Item = Json<'a>> + Clone {
        self.children(false)
    }

    #[inline(always)]
    pub fn get(self, key: &str) -> Json<'a> {
        for value in self.children(true) {
            if value.key() == key.as_bytes() {
                return value;
            }
        }
        Self::default()
    }

    /// The values of several members, found in one pass.
    #[inline(always)]
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Json<'a>; N] {
        let mut places = [usize::MAX / 2; N];
        for value in self.children(true) {
            let key = value.key();
            // Inlined and unrolled, this compares with constants.
            for index in 0..N {
                if keys[index].as_bytes() == key {
                    places[index] = value.place;
                    break;
                }
            }
        }
        places.map(|place| self.at(place))
    }

    /// `self` if it has a value, else `other`.
    pub fn or(self, other: Json<'a>) -> Json<'a> {
        if self.is_some() { self } else { other }
    }

    /// Present, though perhaps null.
    pub fn exists(self) -> bool {
        self.node().is_some()
    }

    /// Present and not null.
    pub fn is_some(self) -> bool {
        !matches!(self.node(), None | Some(Node::Null))
    }

    pub fn is_object(self) -> bool {
        matches!(self.node(), Some(Node::Object { .. }))
    }

    pub fn is_array(self) -> bool {
        matches!(self.node(), Some(Node::Array { .. }))
    }

    pub fn is_true(self) -> bool {
        matches!(self.node(), Some(Node::True))
    }

    /// The string, not yet decoded.
    #[inline]
    pub fn string(self) -> Option<Text<'a>> {
        let (span, escaped) = match self.node()? {
            Node::Plain(span) => (span, None),
            Node::Escaped(number) => {
                let escaped = &self.document.escaped[number as usize];
                (escaped.span, Some(escaped))
            }
            _ => return None,
        };
        Some(Text { spelling: self.document.text.get(span.range())?, escaped })
    }

    #[inline]
    pub fn str(self) -> Option<&'a str> {
        self.string().map(Text::decoded)
    }

    /// The string, or an empty one.
    pub fn text(self) -> &'a str {
        self.str().unwrap_or_default()
    }

    pub fn nonempty(self) -> Option<&'a str> {
        self.str().filter(|text| !text.is_empty())
    }

    pub fn number(self) -> Option<f64> {
        match self.node()? {
            Node::Natural(span) => Some(self.natural(span) as f64),
            Node::Number(span) => {
                self.spelling(span).parse().ok().filter(|number: &f64| number.is_finite())
            }
            _ => None,
        }
    }

    fn spelling(self, span: Span) -> &'a str {
        &self.document.text[span.range()]
    }

    #[inline]
    fn natural(self, span: Span) -> u64 {
        let digits = self.document.text.as_bytes()[span.range()].iter();
        digits.fold(0, |number, digit| 10 * number + u64::from(digit - b'0'))
    }

    /// A number that can be a count: not negative, and at most ten billion.
    #[inline]
    pub fn count(self) -> Option<u64> {
        match self.node()? {
            Node::Natural(span) => Some(self.natural(span)),
            _ => self.number().filter(|number| *number >= 0.0).map(|number| number as u64),
        }
        .filter(|count| *count <= 10_000_000_000)
    }

    /// Every string in the value, keys included.
    pub fn strings(self) -> impl Iterator<Item = Text<'a>> {
        self.descendants().filter_map(Json::string)
    }

    /// The length of the value as compact JSON, which is how agents write it. Unlike its length
    /// in the file, this does not change when the file is saved with other spacing or escapes.
    pub fn compact_len(self) -> u64 {
        if let Some(Node::Object { length, .. } | Node::Array { length, .. }) = self.node()
            && self.document.is_compact
        {
            return length.into();
        }
        // Each node is charged for the comma, colon or closing bracket that follows it.
        let Some(nodes) = self.document.nodes.get(self.place..self.end()) else { return 0 };
        let length = |(node, place): (&Node, u32)| match *node {
            Node::Plain(span) => span.len() + 2,
            Node::Escaped(number) => self.document.escaped[number as usize].compact_length + 2,
            Node::Object { end, .. } | Node::Array { end, .. } => 1 + u32::from(end == place + 1),
            Node::Null | Node::True => 4,
            Node::False => 5,
            Node::Natural(span) => span.len(),
            Node::Number(span) => number_of(self.spelling(span))
                .map_or(span.len(), |number| number.to_string().len() as u32),
        };
        let lengths = nodes.iter().zip(self.place as u32..).map(length);
        lengths.map(|length| u64::from(length) + 1).sum::<u64>() - 1
    }

    /// A hash of the value that ignores the order of members.
    pub fn fingerprint(self) -> u64 {
        match self.node() {
            Some(Node::Plain(_) | Node::Escaped(_)) => Text::from(self).hash(0),
            Some(Node::Object { .. }) => fingerprint_of_members(self.members()),
            Some(Node::Array { .. }) => self
                .elements()
                .fold(1, |seed, value| xxh3_64_with_seed(&value.fingerprint().to_le_bytes(), seed)),
            _ => self.number().map_or(2 + u64::from(self.is_true()), f64::to_bits),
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
pub fn fingerprint_of_members<'a>(members: impl Iterator<Item = (&'a str, Json<'a>)>) -> u64 {
    members.fold(0, |sum, (key, value)| {
        sum.wrapping_add(xxh3_64_with_seed(key.as_bytes(), value.fingerprint()))
    })
}

/// `None` for a number too large for a float.
fn number_of(digits: &str) -> Option<serde_json::Number> {
    digits.parse().ok()
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.node() {
            Some(Node::Plain(_) | Node::Escaped(_)) => to.serialize_str(self.text()),
            Some(Node::Object { .. }) => to.collect_map(self.members()),
            Some(Node::Array { .. }) => to.collect_seq(self.elements()),
            Some(Node::Natural(span) | Node::Number(span)) => {
                number_of(self.spelling(span)).serialize(to)
            }
            Some(Node::True | Node::False) => to.serialize_bool(self.is_true()),
            None | Some(Node::Null) => to.serialize_unit(),
        }
    }
}

#[cfg(test)]
pub fn parsed<T>(text: &str, read: impl FnOnce(Json<'_>) -> T) -> T {
    Parser::default().parse(text.as_bytes(), read).unwrap()
}
