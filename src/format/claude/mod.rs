//! Claude Code: its transcripts from version 1.0 on, and its `--output-format stream-json`.

mod attachment;
mod cleaner;
pub(super) mod content;
mod controls;
mod cowork;
mod decoder;
mod envelope;
mod files;
mod host;
mod names;
mod request;
pub(super) mod response;
mod retention;
mod saved_output;
mod stream;
mod tools;

use super::definition::Format;

pub const FORMAT: Format = Format {
    layout: &files::ClaudeLayout,
    tools: tools::NAMES,
    host_rules: host::rules,
    controls: Some(controls::read),
    retention: Some(retention::retention),
    cleaner: Some(&cleaner::ClaudeCleaner),
    ..Format::new("claude-code", &decoder::ClaudeDecoder)
};

pub const STREAM_FORMAT: Format = Format {
    tools: tools::NAMES,
    host_rules: host::rules,
    controls: Some(controls::read),
    is_secondary: true,
    ..Format::new("claude-stream", &stream::ClaudeStreamDecoder)
};
