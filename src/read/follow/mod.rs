//! Keeps a reader up with a live session. `follower.rs` is the way in.

pub mod follower;
mod moved;
mod successor;
pub mod wake;
