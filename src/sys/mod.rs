//! The operating system: the environment that is passed in, files that appear atomically, and lists
//! that move to a temporary file.

pub mod atomic_file;
pub mod env;
pub mod spill;
