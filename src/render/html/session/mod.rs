//! The page of one session.

mod charts;
pub mod page;
mod summary;
mod tables;
mod turns;
