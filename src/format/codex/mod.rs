//! Codex CLI's rollouts.

mod controls;
mod decoder;
mod files;
mod host;
mod limits;
pub(super) mod names;
pub(super) mod origin;
mod tool_call;
mod tool_result;
mod tools;
mod truncation;
mod usage;

use super::definition::Format;

pub const FORMAT: Format = Format {
    layout: &files::CodexLayout,
    tools: tools::NAMES,
    host_rules: host::rules,
    controls: Some(controls::read),
    ..Format::new("codex", &decoder::CodexDecoder)
};
