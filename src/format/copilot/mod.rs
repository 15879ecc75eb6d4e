//! The event logs of GitHub's Copilot CLI.

mod content;
mod controls;
mod decoder;
mod files;
mod host;
mod names;
mod tools;
mod usage;

use super::definition::Format;

pub const FORMAT: Format = Format {
    layout: &files::CopilotLayout,
    tools: tools::NAMES,
    host_rules: host::rules,
    controls: Some(controls::read),
    ..Format::new("copilot", &decoder::CopilotDecoder)
};
