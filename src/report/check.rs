//! Whether sessions are within limits.

use serde::Serialize;

use super::schema_version::SchemaVersion;

/// The output of `ctxrot check --json`.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Check {
    pub schema_version: SchemaVersion,
    /// No limit was crossed, and every session could be read.
    pub passed: bool,
    /// Every session could be read, and no limit is `unchecked` in any of them.
    pub settled: bool,
    pub sessions: Vec<Verdict>,
    /// Why each unreadable session could not be read.
    pub errors: Vec<String>,
    /// What could not be read in the sessions that were checked.
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Verdict {
    pub id: String,
    pub path: String,
    pub breaches: Vec<Finding>,
    /// Limits that the log cannot settle. They do not fail the check.
    pub unchecked: Vec<Finding>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    /// The flag, without its dashes.
    pub limit: &'static str,
    pub line: Option<u64>,
    pub message: String,
}
