//! What was read, and what could not be.

use schemars::JsonSchema;
use serde::Serialize;

/// Totals over the session's file and its subagents' files.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "Input")]
pub struct InputReport {
    pub files: u64,
    /// After decompression.
    pub bytes: u64,
    pub records: u64,
    pub damaged_lines: u64,
    /// Records of a type that ctxrot does not know. They are never taken for conversation.
    pub unknown_records: u64,
    /// What is also printed to standard error.
    pub warnings: Vec<String>,
}
