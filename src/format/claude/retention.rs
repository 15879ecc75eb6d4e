//! For how long Claude Code keeps its logs.

use std::path::Path;

use super::files::host_log_folders;
use crate::format::host_settings;
use crate::format::retention::LogRetention;
use crate::sys::env::Env;

const SETTING: &str = "cleanupPeriodDays";
const DEFAULT_DAYS: u64 = 30;

/// A folder whose settings cannot be read is left out, since nothing is then known of it.
pub fn retention(env: &Env) -> Vec<LogRetention> {
    let mut all = Vec::new();
    for folder in host_log_folders(env) {
        let file = folder.with_file_name("settings.json");
        if let Some(days) = days_in(&file) {
            all.push(LogRetention { folder, days, setting: SETTING, file });
        }
    }
    all
}

fn days_in(file: &Path) -> Option<u64> {
    if !file.exists() {
        return Some(DEFAULT_DAYS);
    }
    let settings = host_settings::read_file(file)?;
    Some(settings[SETTING].as_u64().unwrap_or(DEFAULT_DAYS))
}
