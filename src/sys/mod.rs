//! The operating system: the environment that is passed in, and files that appear atomically.

pub mod atomic_file;
pub mod env;
