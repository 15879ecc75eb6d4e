//! Runs a model's scripts, under caps on time, memory, stack and output.
//!
//! The engine has a thread of its own and the caller's thread keeps the clock, because some of
//! QuickJS's built-in functions never look for an interrupt. An engine that ignores one is left
//! behind.

mod engine;
mod engine_thread;
mod functions;
mod output;
mod runner;

pub use self::engine_thread::TIME_LIMIT;
pub use self::functions::{FUNCTIONS, LLM_QUERY};
pub use self::output::MAX_OUTPUT_BYTES;
pub use self::runner::Sandbox;
