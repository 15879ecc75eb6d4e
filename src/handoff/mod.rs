//! The hand-off note, and what a compaction's summary is told to keep. Neither needs a model.
//!
//! `note.rs` is the way in. Each part of the note has a file that adds its entries to a draft, and
//! `draft.rs` keeps the most useful of those that fit.

mod draft;
mod earlier;
mod failure;
mod files;
mod git;
mod layout;
pub mod note;
mod plan;
mod quoting;
mod requests;
mod stop;
