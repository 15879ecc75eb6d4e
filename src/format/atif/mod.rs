//! The Agent Trajectory Interchange Format (ATIF), in which Harbor and Terminal-Bench keep a run.

mod claude;
mod codex;
mod decoder;
mod files;
mod messages;
mod results;
mod steps;
mod tools;
mod usage;

use super::definition::Format;

pub const FORMAT: Format = Format {
    layout: &files::AtifLayout,
    tools: tools::NAMES,
    ..Format::new("atif", &decoder::AtifDecoder)
};
