//! The binary, run as a user would run it.

mod bad_input;
mod composition;
mod cost;
mod docs;
mod finding;
mod health;
mod live;
mod screens;
mod settings;
mod statusline;
#[path = "../support/mod.rs"]
mod support;
