//! A forgiving view of a parsed JSON value. A missing member, or one of the wrong type, reads as
//! nothing, so that the rest of a record still counts.

use super::span::ByteSpan;
use super::tape::{Node, Tape};
use super::text::Text;

/// A place that is past the end of any tape, and can still be added to.
const NO_PLACE: usize = usize::MAX / 2;

/// The largest number that is believed as a count.
pub const MAX_COUNT: u64 = 10_000_000_000;

/// One value, by the place of its node on a tape. A missing value has a place with no node.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub(super) tape: &'a Tape<'a>,
    pub(super) place: usize,
}

impl Default for Json<'_> {
    /// A missing value.
    fn default() -> Self {
        Self { tape: &Tape { text: "", nodes: &[], escaped: &[], is_compact: false }, place: 0 }
    }
}

impl<'a> From<Json<'a>> for Text<'a> {
    /// The string, or an empty one.
    fn from(value: Json<'a>) -> Self {
        value.string().unwrap_or_default()
    }
}

/// Moving along the tape.
impl<'a> Json<'a> {
    /// The whole of a parsed text.
    #[inline(always)]
    pub(super) fn root(tape: &'a Tape<'a>) -> Self {
        Self { tape, place: 0 }
    }

    #[inline(always)]
    pub(super) fn node(self) -> Option<Node> {
        self.tape.nodes.get(self.place).copied()
    }

    /// Another value on the same tape.
    #[inline(always)]
    fn at(self, place: usize) -> Self {
        Self { place, ..self }
    }

    /// The place after the value's last node.
    #[inline(always)]
    pub(super) fn end(self) -> usize {
        match self.node() {
            Some(Node::Object { end, .. } | Node::Array { end, .. }) => end as usize,
            _ => self.place + 1,
        }
    }

    /// The values that are directly within this one, up to the place `end`. Before each of them
    /// stand `key_nodes` nodes: one in an object, and none in an array.
    #[inline(always)]
    fn children(self, end: usize, key_nodes: usize) -> impl Iterator<Item = Json<'a>> + Clone {
        let mut next = self.place + 1;
        std::iter::from_fn(move || {
            if next >= end {
                return None;
            }
            let child = self.at(next + key_nodes);
            next = child.end();
            Some(child)
        })
    }

    #[inline(always)]
    fn member_values(self) -> impl Iterator<Item = Json<'a>> {
        let end = match self.node() {
            Some(Node::Object { end, .. }) => end as usize,
            _ => 0,
        };
        self.children(end, 1)
    }

    /// The key of the member whose value this is.
    #[inline(always)]
    fn key(self) -> &'a str {
        self.at(self.place - 1).text()
    }

    /// [`Self::key`], without the checks that slicing a `str` makes.
    #[inline(always)]
    fn key_bytes(self) -> &'a [u8] {
        if let Node::Plain(span) = self.tape.nodes[self.place - 1] {
            return &self.tape.text.as_bytes()[span.range()];
        }
        std::hint::cold_path();
        self.key().as_bytes()
    }
}

/// Objects and arrays.
impl<'a> Json<'a> {
    /// An object's keys and values. Any other value has none.
    pub fn members(self) -> impl Iterator<Item = (&'a str, Json<'a>)> {
        self.member_values().map(|value| (value.key(), value))
    }

    /// The members, with keys as bytes, which are quicker to get.
    #[inline(always)]
    pub fn keyed_values(self) -> impl Iterator<Item = (&'a [u8], Json<'a>)> {
        self.member_values().map(|value| (value.key_bytes(), value))
    }

    /// An array's elements. Any other value has none.
    pub fn elements(self) -> impl Iterator<Item = Json<'a>> + Clone {
        let end = match self.node() {
            Some(Node::Array { end, .. }) => end as usize,
            _ => 0,
        };
        self.children(end, 0)
    }

    /// The value of the first member named `key`. Inlined, its many calls would slow the build.
    #[inline(never)]
    pub fn get(self, key: &str) -> Json<'a> {
        for value in self.member_values() {
            if value.key_bytes() == key.as_bytes() {
                return value;
            }
        }
        Self::default()
    }

    /// The values of several members, found in one pass. Of two members with one key, the later is
    /// taken.
    #[inline(always)]
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Json<'a>; N] {
        let mut places = [NO_PLACE; N];
        for value in self.member_values() {
            let key = value.key_bytes();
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

    /// Every string in the value, at any depth, keys included.
    pub fn strings(self) -> impl Iterator<Item = Text<'a>> {
        (self.place..self.end()).filter_map(move |place| self.at(place).string())
    }
}

/// Presence and type.
impl<'a> Json<'a> {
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
}

/// Strings and numbers.
impl<'a> Json<'a> {
    /// The string, not yet decoded.
    #[inline(always)]
    pub fn string(self) -> Option<Text<'a>> {
        let (span, escaped) = match self.node()? {
            Node::Plain(span) => (span, None),
            Node::Escaped(number) => {
                let escaped = &self.tape.escaped[number as usize];
                (escaped.span, Some(escaped))
            }
            _ => return None,
        };
        Some(Text { spelling: self.tape.text.get(span.range())?, escaped })
    }

    /// The string, decoded.
    #[inline]
    pub fn str(self) -> Option<&'a str> {
        self.string().map(Text::decoded)
    }

    /// The string, decoded, or an empty one.
    pub fn text(self) -> &'a str {
        self.str().unwrap_or_default()
    }

    /// The string, decoded, unless it is empty.
    pub fn nonempty(self) -> Option<&'a str> {
        self.str().filter(|text| !text.is_empty())
    }

    /// The number, if it is finite.
    pub fn number(self) -> Option<f64> {
        match self.node()? {
            Node::Natural(span) => Some(self.natural(span) as f64),
            Node::Number(span) => {
                let number: f64 = self.spelling(span).parse().ok()?;
                if number.is_finite() { Some(number) } else { None }
            }
            _ => None,
        }
    }

    /// A number that can be a count: not negative, and at most ten billion. A fraction is dropped.
    #[inline]
    pub fn count(self) -> Option<u64> {
        let count = match self.node()? {
            Node::Natural(span) => self.natural(span),
            _ => self.number().filter(|number| *number >= 0.0)? as u64,
        };
        if count <= MAX_COUNT { Some(count) } else { None }
    }

    pub(super) fn spelling(self, span: ByteSpan) -> &'a str {
        &self.tape.text[span.range()]
    }

    /// The value of a [`Node::Natural`].
    #[inline]
    fn natural(self, span: ByteSpan) -> u64 {
        let mut number = 0;
        for digit in &self.tape.text.as_bytes()[span.range()] {
            number = 10 * number + u64::from(digit - b'0');
        }
        number
    }
}
