//! The changes that are worth trying, each with its words.

pub mod compaction;
pub mod habits;
pub mod proposal;
pub mod settings;
pub mod startup;
