//! Draws the open session, with a file for each of its tabs.

mod content;
mod context;
mod overview;
pub mod screen;
mod tree;
mod turns;
