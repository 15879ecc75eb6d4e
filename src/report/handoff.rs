//! A note from which a fresh session can carry on.

use serde::Serialize;

use super::schema_version::SchemaVersion;
use super::stats::SessionInfo;
use crate::model::units::Tokens;

/// The output of `ctxrot handoff --json`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Handoff {
    pub schema_version: SchemaVersion,
    pub session: SessionInfo,
    /// The note, in Markdown.
    pub text: String,
    /// The size of `text`, estimated for the session's last model.
    pub tokens: Tokens,
    /// The files that the note names, the latest used first. A path is absolute if the log says
    /// where the session ran.
    pub files: Vec<String>,
    /// What did not fit. Empty if the note is whole.
    pub dropped: Vec<Dropped>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

/// What one part of the note lost.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Dropped {
    /// What the part lists, such as `request` or `commit`.
    pub kind: &'static str,
    pub left_out: u64,
    pub shortened: u64,
}
