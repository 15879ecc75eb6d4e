//! The event logs of GitHub's Copilot CLI.

mod content;
mod decoder;
mod files;
mod host;
mod tools;
mod usage;

use super::definition::Format;

pub const FORMAT: Format = Format {
    layout: &files::CopilotLayout,
    tools: tools::NAMES,
    host_rules: host::rules,
    ..Format::new("copilot", &decoder::CopilotDecoder)
};
