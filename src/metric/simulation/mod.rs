//! Replays the main thread under a context policy, with the agent's behaviour held fixed.

pub mod policy;
mod prefix_sums;
mod recording;
mod replay;
pub mod report;
