//! The screen of `compare`.

mod measures;
mod replays;
pub mod screen;
