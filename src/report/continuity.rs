//! What a project's sessions have each had to be told again.

use serde::Serialize;

use super::schema_version::SchemaVersion;
use crate::model::units::{Tokens, Usd};

/// The output of `ctxrot continuity --json`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Continuity {
    pub schema_version: SchemaVersion,
    pub project: String,
    pub sessions: usize,
    /// 100 when nothing is repeated. Null with no file reads and no long prompts.
    pub index: Option<f64>,
    /// What all the repeated files and prompts cost to carry.
    pub carried_usd: Option<Usd>,
    pub tax_tokens: Tokens,
    /// Null if nothing that is repeated has a price.
    pub tax_usd: Option<Usd>,
    /// How many there are, of which `files` and `prompts` may be only the costliest.
    pub file_count: usize,
    pub prompt_count: usize,
    /// What is in several sessions, largest tax first.
    pub files: Vec<Repeat>,
    pub prompts: Vec<Repeat>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Repeat {
    /// The file, or how the prompt opens.
    pub label: String,
    pub sessions: usize,
    /// What all its copies cost in every turn that carried them, as `explain` has it.
    pub carried_usd: Option<Usd>,
    /// All copies but the smallest.
    pub tax_tokens: Tokens,
    /// Files at the cache-read rate, and prompts at the input rate.
    pub tax_usd: Option<Usd>,
    /// One of the few that belong in `CLAUDE.md` or `AGENTS.md`.
    pub suggested: bool,
}
