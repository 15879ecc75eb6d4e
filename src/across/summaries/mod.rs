//! Keeps what was made of each log, so that the next run reads only the logs that have changed.
//!
//! A summary is a cache. It is used only while its log's [`Sources`](crate::read::sources::Sources),
//! the settings and the program are the same, and a new one takes the same way to the report as a
//! kept one. `file.rs` stores the summaries, `scan.rs` decides which logs to read, and `resume.rs`
//! reads on in a large one.

pub mod bytes;
mod file;
pub mod resume;
pub mod scan;
#[cfg(test)]
mod tests;
