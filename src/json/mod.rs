//! A forgiving view of a parsed JSON value. A missing member, or one of the wrong type, reads as
//! nothing, so that the rest of a record still counts.

mod parser;
mod string;
#[cfg(test)]
mod tests;

use serde::ser::{Serialize, Serializer};

use self::parser::Node;
pub use self::parser::{Error, Parser};
use crate::units::{Id, Time, Usd};

/// One value: its own node, followed by those of its descendants.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(&'a [Node<'a>]);

impl<'a> Json<'a> {
    /// Splits the first value off `nodes`.
    #[inline]
    fn take(nodes: &mut &'a [Node<'a>]) -> Option<Self> {
        let length = match nodes.first()? {
            Node::Object { descendants } | Node::Array { descendants } => descendants + 1,
            _ => 1,
        };
        let (value, rest) = nodes.split_at_checked(length)?;
        *nodes = rest;
        Some(Self(value))
    }

    pub fn members(self) -> impl Iterator<Item = (&'a str, Json<'a>)> {
        let mut nodes = if self.is_object() { &self.0[1..] } else { &[] };
        std::iter::from_fn(move || {
            let (key, rest) = nodes.split_first()?;
            nodes = rest;
            Some((key.str()?, Self::take(&mut nodes)?))
        })
    }

    pub fn elements(self) -> impl Iterator<Item = Json<'a>> + Clone {
        let mut nodes = if self.is_array() { &self.0[1..] } else { &[] };
        std::iter::from_fn(move || Self::take(&mut nodes))
    }

    #[inline(always)]
    pub fn get(self, key: &str) -> Json<'a> {
        self.members().find(|(name, _)| *name == key).map(|(_, value)| value).unwrap_or_default()
    }

    /// The values of several members, found in one pass.
    #[inline(always)]
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Json<'a>; N] {
        let mut values = [Json::default(); N];
        for (name, value) in self.members() {
            // Inlined and unrolled, this compares with constants.
            for index in 0..N {
                if keys[index] == name {
                    values[index] = value;
                }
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
        !matches!(self.0.first(), None | Some(Node::Null))
    }

    pub fn is_object(self) -> bool {
        matches!(self.0.first(), Some(Node::Object { .. }))
    }

    pub fn is_array(self) -> bool {
        matches!(self.0.first(), Some(Node::Array { .. }))
    }

    pub fn is_true(self) -> bool {
        matches!(self.0.first(), Some(Node::Bool(true)))
    }

    #[inline]
    pub fn str(self) -> Option<&'a str> {
        self.0.first()?.str()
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
        let Node::Number(digits) = self.0.first()? else { return None };
        let whole = digits.parse::<u32>().ok().map(f64::from);
        whole.or_else(|| digits.parse().ok().filter(|number: &f64| number.is_finite()))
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
        self.0.iter().filter_map(Node::str)
    }

    /// The length of the value as compact JSON, which is how agents write it. Unlike its length
    /// in the file, this does not change when the file is saved with other spacing or escapes.
    pub fn compact_len(self) -> u64 {
        // Each node is charged for the comma, colon or closing bracket that follows it.
        let length = |node: &Node<'_>| {
            1 + match *node {
                Node::Plain(raw) | Node::Escaped { raw, is_compact: true, .. } => raw.len() + 2,
                Node::Escaped { .. } => node.str().map_or(0, string::escaped_len) + 2,
                Node::Object { descendants } | Node::Array { descendants } => {
                    1 + usize::from(descendants == 0)
                }
                Node::Null | Node::Bool(true) => 4,
                Node::Bool(false) => 5,
                Node::Number(digits)
                    if digits.len() < 19 && digits.bytes().all(|byte| byte.is_ascii_digit()) =>
                {
                    digits.len()
                }
                Node::Number(digits) => {
                    number_of(digits).map_or(digits.len(), |number| number.to_string().len())
                }
            }
        };
        self.0.iter().map(length).sum::<usize>().saturating_sub(1) as u64
    }

    /// A hash of the value that ignores the order of members.
    pub fn fingerprint(self) -> Id {
        match self.0.first() {
            Some(Node::Plain(_) | Node::Escaped { .. }) => Id::of(self.text()),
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

/// `None` for a number too large for a float.
fn number_of(digits: &str) -> Option<serde_json::Number> {
    digits.parse().ok()
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0.first() {
            Some(Node::Plain(_) | Node::Escaped { .. }) => to.serialize_str(self.text()),
            Some(Node::Object { .. }) => to.collect_map(self.members()),
            Some(Node::Array { .. }) => to.collect_seq(self.elements()),
            Some(Node::Number(digits)) => number_of(digits).serialize(to),
            Some(Node::Bool(flag)) => to.serialize_bool(*flag),
            None | Some(Node::Null) => to.serialize_unit(),
        }
    }
}

#[cfg(test)]
pub fn parsed<T>(text: &str, read: impl FnOnce(Json<'_>) -> T) -> T {
    Parser::default().parse(text.as_bytes(), read).unwrap()
}
