//! OpenCode's sessions: the lines that the store makes of its database or folders, and the document
//! that its `export` prints.

mod controls;
mod decoder;
mod files;
mod host;
mod reply;
mod tools;

use super::definition::Format;

pub const FORMAT: Format = Format {
    layout: &files::OpenCodeLayout,
    tools: tools::NAMES,
    host_rules: host::rules,
    controls: Some(controls::read),
    ..Format::new("opencode", &decoder::OpenCodeDecoder)
};
