//! The screen of `compare`.

mod measures;
mod outcomes;
mod replays;
pub mod screen;
