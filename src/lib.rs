//! A profiler for an LLM agent's context window.
//!
//! Open a transcript, get a report, and follow the log as it grows:
//!
//! ```
//! let mut transcript = ctxrot::Transcript::follow("testdata/checkout.jsonl")?;
//! let report = transcript.report()?;
//! assert!(report.turns() > 0 && report.cost_usd() > Some(0.0));
//! println!("{}", report.advice().reason());
//!
//! // Everything else is in the JSON, which is that of `ctxrot stats --json`.
//! let json = serde_json::to_value(&report).unwrap();
//! assert_eq!(json["session"]["format"], "claude-code");
//!
//! // Later: read only what has been appended.
//! if transcript.refresh()? {
//!     println!("{:?} tokens in context", transcript.report()?.context_tokens());
//! }
//! # Ok::<(), ctxrot::Error>(())
//! ```
//!
//! [`Options`] sets the prices and the clock, and [`Error::kind`] says why a read failed.

mod across;
mod api;
#[cfg(test)]
#[path = "../tests/support/claude_log.rs"]
mod claude_log;
mod clean;
mod cli;
#[cfg(feature = "deep-analyze")]
mod deep;
mod error;
mod export;
mod format;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod handoff;
mod input;
mod json;
mod metric;
mod model;
mod pricing;
mod read;
mod render;
mod report;
mod session;
mod sys;

pub use crate::api::{Action, Advice, Grade, Options, Report, Transcript};
pub use crate::error::{Error, ErrorKind};

/// Runs the `ctxrot` command with the process's arguments. It is here for the binary.
#[doc(hidden)]
pub fn run_command_line() -> std::process::ExitCode {
    cli::run::main()
}

/// Runs the examples in the library's guide as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuide;

#[cfg(test)]
fn quick_and_seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
