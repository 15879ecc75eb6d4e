//! What was read, and what could not be.

use serde::Serialize;

/// Totals over the session's file and its subagents' files.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Input"))]
pub struct InputReport {
    pub files: u64,
    /// After decompression.
    pub bytes: u64,
    pub records: u64,
    pub damaged_lines: u64,
    /// Records of a type that ctxrot does not know. They are never taken for conversation.
    pub unknown_records: u64,
    /// Those records by type, for up to 20 types in each file.
    pub unknown_record_types: Vec<UnknownRecordType>,
    /// What is also printed to standard error.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UnknownRecordType {
    /// The record's type, and after a slash that of the message in it.
    #[serde(rename = "type")]
    pub name: String,
    pub count: u64,
    /// The file and the line of the first.
    pub path: String,
    pub first_line: u64,
}
