//! Where OpenCode keeps the pieces of a session: in tables, or in folders of JSON before that.

pub mod folders;
mod lines;
#[cfg(feature = "sqlite")]
pub mod tables;
