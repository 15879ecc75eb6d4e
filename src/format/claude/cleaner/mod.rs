//! Cleans Claude Code's transcripts.
//!
//! Unlike the decoder, this works on the records' own bytes, so that what it does not change stays
//! exactly as it was.

mod chain;
mod claude_cleaner;
mod content;
mod record;
mod rewrite;
mod verify;

pub use self::claude_cleaner::ClaudeCleaner;
