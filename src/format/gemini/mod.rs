//! Gemini CLI's chats: one JSON document, or lines that write and rewrite its parts.

mod controls;
mod decoder;
mod files;
mod host;
mod message;
mod names;
mod tools;

pub use self::message::tool_error;
use super::definition::Format;

pub const FORMAT: Format = Format {
    layout: &files::GeminiLayout,
    tools: tools::NAMES,
    host_rules: host::rules,
    controls: Some(controls::read),
    ..Format::new("gemini", &decoder::GeminiDecoder)
};
