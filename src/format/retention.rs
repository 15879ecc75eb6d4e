//! A host's deletion of its own old logs.

use std::path::PathBuf;

pub struct LogRetention {
    /// The folder of logs that the host deletes from.
    pub folder: PathBuf,
    /// A log goes once it has not been written for this long.
    pub days: u64,
    /// The setting that changes `days`, and the file that it goes in.
    pub setting: &'static str,
    pub file: PathBuf,
}
