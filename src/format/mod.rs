//! The transcript formats, one folder each. Nothing here knows metrics or prices.
//!
//! A format's folder holds its `FORMAT` in `mod.rs`, and the parts that it has of these:
//!
//! | File | Holds |
//! |---|---|
//! | `decoder.rs` | How a record becomes events |
//! | `files.rs` | Where the agent's logs lie |
//! | `tools.rs` | What the agent calls its tools |
//! | `host.rs` | When the agent compacts its context |
//! | `controls.rs` | The agent's settings that bear on cost, and the text that changes each |
//! | `retention.rs` | When the agent deletes its old logs |
//! | `cleaner/` | How `clean` edits the agent's records |
//!
//! `registry.rs` lists the formats, and `common/` holds what they share. No format imports another.
//! `unsupported.rs` names the logs of other agents, which are refused. `trial/` reads the outcome of
//! a benchmark's run from the files near its log.

mod atif;
mod claude;
pub mod cleaner;
mod codex;
mod common;
mod controls;
mod copilot;
mod decoder;
mod definition;
mod gemini;
mod host_settings;
mod layout;
pub mod log;
mod mini_swe;
pub mod native;
mod opencode;
mod opentraces;
pub mod own_output;
mod pi;
pub mod plans;
mod qwen;
mod registry;
mod retention;
pub mod running;
#[cfg(test)]
mod tests;
mod todo_table;
pub mod trial;
pub mod unsupported;
pub mod user_words;
mod windlass;

pub use self::common::builder::EventBuilder;
pub use self::common::detail::Detail;
pub use self::common::dspy::{DSPY, SUB_QUERIES};
pub use self::common::results::hash_of_error;
pub use self::common::shell::changed_files::changed_files;
pub use self::common::tokenizer::Tokenizer;
pub use self::common::unknown::kind_of;
pub use self::common::version::is_later_version;
pub use self::common::warning::RecordWarning;
pub use self::controls::HostControls;
pub use self::decoder::{Decoder, Launch};
pub use self::definition::Format;
pub use self::gemini::tool_error as gemini_tool_error;
pub use self::host_settings::HostQuery;
pub use self::layout::{SessionPart, SubagentFile};
pub use self::registry::{
    FORMATS, controls, default_output_cap, detect, is_secondary, named, tool_tables,
    writes_trajectories,
};

/// The format of the host that gives the status line its JSON.
pub const STATUS_LINE_HOST: &str = claude::FORMAT.name;
