//! The sessions of the pi coding agent.

mod controls;
mod decoder;
mod files;
mod host;
mod names;
mod tools;
mod usage;

use super::definition::Format;

pub const FORMAT: Format = Format {
    layout: &files::PiLayout,
    tools: tools::NAMES,
    host_rules: host::rules,
    controls: Some(controls::read),
    ..Format::new("pi", &decoder::PiDecoder)
};
