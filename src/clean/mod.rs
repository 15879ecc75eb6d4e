//! Makes a slimmer, resumable copy of a session. The original is only ever read.
//!
//! This is the part that holds for any agent. The records themselves are edited by the format's
//! [`Cleaner`](crate::format::cleaner::Cleaner).

pub mod copy;
pub mod projection;
pub mod savings_log;
pub mod selection;
