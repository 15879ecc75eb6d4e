//! The three threads that read logs for the dashboard. Each ends when nobody listens any more.

pub mod list;
pub mod session;
pub mod setup;
pub mod summary;
