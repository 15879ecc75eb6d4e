//! Spending by the windows of a subscription's limits. Every window is one that a host has
//! reported, in its log or to the status line. `rows.rs` puts the parts together.

pub mod kept;
mod known;
mod placing;
pub mod rows;
pub mod session;
