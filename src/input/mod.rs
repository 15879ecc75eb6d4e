//! Bytes in: finding files, reading them, and cutting them into JSON records. Nothing here knows
//! a format's fields.

pub mod blocks;
mod decompress;
pub mod mapped;
pub mod ordered;
pub mod raw_lines;
pub mod records;
mod reflow;
pub mod source;
pub mod walk;

pub use self::blocks::MAX_LINE;
