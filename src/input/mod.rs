//! Bytes to records: finds files, maps, reads or decompresses them, and cuts and repairs their
//! lines. Nothing here knows a format's fields.

pub mod blocks;
pub mod decompress;
pub mod error;
pub mod mapped;
pub mod ordered;
pub mod raw_lines;
pub mod records;
mod reflow;
pub mod stamp;
pub mod store;
pub mod strategy;
pub mod text;
pub mod walk;
