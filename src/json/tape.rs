//! The result of parsing: a flat list of a text's keys and values, in the order in which they
//! stand. The idea and the name are simdjson's.

use super::span::ByteSpan;
use super::string::EscapedString;

/// A parsed text. An index into `nodes` is called a *place*, and the whole value is at place 0.
pub struct Tape<'a> {
    pub text: &'a str,
    pub nodes: &'a [Node],
    /// The strings that hold escapes, in order.
    pub escaped: &'a [EscapedString],
    /// The text is known to be spelled as compact JSON is.
    pub is_compact: bool,
}

/// A value, or an object's key.
///
/// A container is followed by its descendants, up to but not including the place `end`, and takes
/// `length` bytes of the text. In an object, each value comes right after its key.
#[derive(Clone, Copy, Debug)]
pub enum Node {
    Null,
    True,
    False,
    /// Digits alone, and few enough for a `u64`.
    Natural(ByteSpan),
    /// Any other number.
    Number(ByteSpan),
    /// A string with no escapes. The span leaves out the quotes.
    Plain(ByteSpan),
    /// A string with escapes, by its index in [`Tape::escaped`].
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
