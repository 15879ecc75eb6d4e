//! One session's files to a profile: finds them, drives a store, a decoder and the fold over them,
//! and keeps up as they grow. `reader.rs` is the way in.

mod block_decoder;
pub mod cache_folder;
pub mod catalog;
pub mod checkpoint;
mod cursor;
mod damage;
mod detect;
mod folded_sessions;
pub mod follow;
pub mod head;
mod input_report;
pub mod lookup;
mod parts;
mod pass;
pub mod reader;
pub mod record_type;
pub mod session;
pub mod settings;
pub mod shown;
pub mod sources;
pub mod state;
pub mod stores;
pub mod subagent_owners;
#[cfg(test)]
mod tests;
