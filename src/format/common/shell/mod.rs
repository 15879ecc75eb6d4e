//! What a shell script does, found by reading it and never by running it. This is a heuristic, and
//! prefers to miss a path over inventing one.

mod arguments;
pub mod changed_files;
mod changes;
pub mod command;
pub mod effects;
mod file_read;
mod scanner;
mod title;
