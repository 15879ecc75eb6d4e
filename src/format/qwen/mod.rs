//! Qwen Code's chats: an envelope like Claude Code's, around parts like Gemini's.

mod content;
mod controls;
mod decoder;
mod files;
mod host;
mod tools;
mod usage;

use super::definition::Format;

pub const FORMAT: Format = Format {
    layout: &files::QwenLayout,
    tools: tools::NAMES,
    host_rules: host::rules,
    controls: Some(controls::read),
    resembles: Some("claude-code"),
    ..Format::new("qwen", &decoder::QwenDecoder)
};
