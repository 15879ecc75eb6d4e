//! The `audit` screen.

pub mod curve;
pub mod finding;
pub mod screen;
