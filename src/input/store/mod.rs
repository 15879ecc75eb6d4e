//! Stores: the ways in which records are kept on disk. `definition.rs` has the trait.

pub mod assembled;
#[cfg_attr(not(feature = "sqlite"), path = "without_sqlite.rs")]
pub mod database;
pub mod definition;
pub mod document;
pub mod json_lines;
pub mod location;
pub mod opencode;
mod pieces;
#[cfg(feature = "sqlite")]
mod python_ctxrot;
#[cfg(feature = "sqlite")]
mod snapshot;
#[cfg(feature = "sqlite")]
mod source;
