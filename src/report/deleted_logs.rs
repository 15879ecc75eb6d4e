//! A stretch of a period whose logs the host has deleted.

use serde::Serialize;

use crate::model::time::Time;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DeletedLogs {
    /// The program that deletes its logs.
    pub agent: &'static str,
    /// Any sessions that were last used before this time are missing.
    pub before: Time,
    /// For how long logs are kept.
    pub days: u64,
    /// The setting that changes `days`, and the file that it goes in.
    pub setting: &'static str,
    pub file: String,
}
