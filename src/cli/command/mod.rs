//! One file for each command: its flags, and the steps from them to its output.

pub mod analyze;
pub mod audit;
pub mod check;
pub mod clean;
pub mod compare;
pub mod continuity;
pub mod dashboard;
#[cfg(feature = "deep-analyze")]
pub mod deep_analyze;
pub mod explain;
pub mod export;
pub mod handoff;
pub mod hook;
pub mod manual;
pub mod report;
pub mod reset;
pub mod savings;
pub mod schema;
pub mod sessions;
pub mod show;
pub mod simulate;
pub mod stats;
pub mod statusline;
pub mod tail;
pub mod usage;
pub mod watch;
