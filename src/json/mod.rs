//! A JSON parser that checks a whole text, and decodes only the values that are asked for.
//!
//! Most of a transcript's bytes are in long strings that are only ever measured, so the parser is
//! built to pass over strings quickly. This module uses nothing else of the crate.
//!
//! # One line, step by step
//!
//! **Stage 1** (`index.rs`) copies the line 64 bytes at a time, and sets a bit for each *stop*: a
//! quote, a backslash or a control character. The last stop here is the line break. Masks are drawn
//! in the order of the bytes, so the lowest bit is on the left.
//!
//! ```text
//! offset       0         10        20        30
//! bytes        {"usage":{"in":42},"text":"a\n\"b"}
//! stops        .1.....1..1..1.....1....1.1.1.11.1.1
//! ```
//!
//! **Stage 2** (`scanner.rs`) checks the grammar, and lists every key and value as a node on the
//! *tape* (`tape.rs`). Between strings it reads byte by byte. From an opening quote it jumps to the
//! next stop, and if that is a quote, the string is done, however long it is. A node holds offsets
//! and no text. A container's node holds the place on the tape at which its contents end, and its
//! length in bytes.
//!
//! ```text
//! 0  Object { end: 7, length: 35 }
//! 1  Plain(2..7)                      usage
//! 2  Object { end: 5, length: 9 }
//! 3  Plain(11..13)                    in
//! 4  Natural(15..17)                  42
//! 5  Plain(20..24)                    text
//! 6  Escaped(0)                       a\n\"b
//! ```
//!
//! The first stop in the last string is a backslash, so `string.rs` takes over from there, again 64
//! bytes at a time. From the backslashes it works out which bytes are escaped. The first quote that
//! is not escaped ends the string. The measurements go in a list beside the tape, and `Escaped(0)`
//! names the first in that list.
//!
//! ```text
//! bytes        {"usage":{"in":42},"text":"a\n\"b"}
//! backslashes  ............................1.1.....
//! escaped      .............................1.1....
//! ```
//!
//! **Reading** (`value.rs`) walks the tape. `get("text")` compares the key at node 1, which is the
//! wrong one. That key's value ends at 5, so nodes 3 and 4 are never looked at. The key at node 5
//! matches, and the result is a [`Json`] that points at node 6. Its [`Text`] (`text.rs`) is spelled
//! with 6 bytes, among which are 2 escapes that each save a byte. So `len()` is 4 and
//! `line_breaks()` is 1, and nothing has been decoded. Only `decoded()` builds the string, once.
//!
//! A reader that wants only a few kinds of line can skip both stages for the others: see
//! `prefilter.rs`.
//!
//! # What comes from simdjson
//!
//! The design follows Geoff Langdale and Daniel Lemire, "Parsing Gigabytes of JSON per Second"
//! (2019), and their library, simdjson. The techniques are theirs, and the code is our own.
//!
//! - **Two stages**, of which the first turns 64 bytes at a time into bit masks.
//! - **The structural index**, in a reduced form. simdjson lists the offset of every bracket,
//!   comma, colon and value outside strings. Our index stays a bit mask, marks only where a string
//!   may end, and does not know which bytes are inside strings.
//! - **Escaped quotes, found from runs of backslashes** by arithmetic on masks. simdjson does that
//!   to every chunk in stage 1. Here it is done only to strings that hold a backslash, and in the
//!   prefilter.
//! - **A prefix XOR of the quotes** gives the inside of strings. Only the prefilter needs that, and
//!   it uses shifts where the paper uses a carry-less multiplication.
//! - **The tape**, on which a container says where it ends. The paper's parser converts every
//!   number and unescapes every string as it writes the tape. Ours points into the text, and has no
//!   nodes for closing brackets.
//!
//! UTF-8 is checked between the stages, by the `simdutf8` crate.

mod canonical;
mod error;
mod escape;
#[cfg(test)]
mod example;
mod index;
mod masks;
mod number;
mod parser;
mod prefetch;
mod prefilter;
#[cfg(test)]
pub mod reference;
mod scanner;
mod span;
mod spelled;
mod string;
mod tape;
#[cfg(test)]
mod tests;
mod text;
mod value;
pub mod whole;

pub use self::canonical::fingerprint_of_members;
pub use self::error::ParseError;
pub use self::parser::Parser;
pub use self::prefilter::Marks;
pub use self::spelled::Spelled;
pub use self::text::Text;
pub use self::value::{Json, MAX_COUNT};
