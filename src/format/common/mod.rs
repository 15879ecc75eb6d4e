//! What the formats share: the event builder, and readers of the shapes that many agents log.
//! Nothing here imports a format.

pub mod builder;
pub mod chat;
pub mod content;
pub mod detail;
pub mod dspy;
mod element_lines;
pub mod exit_codes;
pub mod fields;
mod image_dimensions;
pub mod label;
mod named_paths;
pub mod names;
mod redaction;
mod replay;
pub mod results;
pub mod shell;
pub mod text_call;
pub mod tokenizer;
pub mod tool_call;
pub mod tool_names;
pub mod unknown;
pub mod version;
pub mod warning;
