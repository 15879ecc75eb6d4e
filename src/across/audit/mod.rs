//! Finds the changes that would have saved most, each by a replay of the user's own sessions.
//!
//! `digest.rs` notes what a session's recording lacks, and `baseline.rs` works out what its host
//! does now. Each file in `proposals/` suggests a `change.rs`, which `trial.rs` replays against that
//! baseline. `report.rs` keeps what saves enough, and ranks it.

mod baseline;
mod change;
mod combined;
pub mod digest;
mod plan;
mod proposals;
pub mod report;
pub mod subagent_use;
mod subjects;
mod trial;
