//! The page of one session.

pub mod charts;
pub mod page;
mod summary;
pub mod tables;
mod turns;
