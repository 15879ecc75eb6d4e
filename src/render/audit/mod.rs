//! The `audit` screen.

mod curve;
pub mod finding;
pub mod screen;
