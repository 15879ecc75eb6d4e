//! The `stats` screen, with a file for each of its sections.

mod composition;
mod context;
pub mod cost;
mod health;
pub mod screen;
mod waste;
