//! The list of all sessions.

pub mod screen;
pub mod state;
