//! Replays the main thread under a context policy, with the agent's behaviour held fixed.
//!
//! `recording.rs` keeps what happened, `replay.rs` applies a policy's rules to it turn by turn in a
//! `simulated_context.rs`, and `metric/recorded_turn.rs` prices each turn.

pub mod policy;
mod prefix_sums;
pub mod recording;
pub mod replay;
pub mod report;
mod simulated_context;
