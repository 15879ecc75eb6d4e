//! Stores: the ways in which records are kept on disk. `definition.rs` has the trait.

pub mod definition;
pub mod document;
pub mod json_lines;
pub mod location;
pub mod stamp;
