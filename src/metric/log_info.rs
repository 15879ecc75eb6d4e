//! What reading a log showed, apart from its events.

use std::path::Path;

use crate::model::host::HostRules;
use crate::report::input::InputReport;
use crate::session::settings::FoldSettings;

pub struct LogInfo<'a> {
    pub path: &'a Path,
    /// The name of the log's format.
    pub format: &'static str,
    pub host: HostRules,
    /// The settings that the log was folded with.
    pub fold: &'a FoldSettings,
    pub input: InputReport,
    /// How many lines and files had counts that could not be read.
    pub unreadable: u64,
    /// The read stopped at its deadline.
    pub is_partial: bool,
}
