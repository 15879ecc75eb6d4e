//! Why a text is refused, and the limits that it must keep to.

/// The most containers that may be open at once.
pub const MAX_DEPTH: usize = 1024;
/// The most values and keys in one text, which bounds the memory that it takes.
pub const MAX_VALUES: usize = 8_000_000;
/// The longest text, in bytes, which keeps every offset within a `u32`.
pub const MAX_TEXT: usize = 1 << 30;

#[derive(Debug, PartialEq)]
pub enum ParseError {
    /// Not UTF-8, not one JSON value, or longer than [`MAX_TEXT`].
    Invalid,
    /// Over [`MAX_DEPTH`].
    TooDeep,
    /// Over [`MAX_VALUES`].
    TooManyValues,
}
