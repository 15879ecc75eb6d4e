//! The screen of `compare`.

mod measures;
pub mod screen;
