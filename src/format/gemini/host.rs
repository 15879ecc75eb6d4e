//! When Gemini CLI compacts its context, and the setting by which a user changes that.

use crate::format::host_settings::{HostQuery, HostSettings, SettingsPlaces};
use crate::model::host::{CompactionPoint, HostRules};

/// The share of its window at which Gemini CLI compacts.
const COMPACTED_SHARE: f64 = 0.5;
const PROJECTS_FOLDER: &str = ".gemini/tmp";

pub fn settings(query: &HostQuery<'_>) -> HostSettings {
    let home = query.env.path("GEMINI_CLI_HOME").or_else(|| query.env.home.clone());
    let places = SettingsPlaces {
        own_logs: Vec::from_iter(home.map(|home| home.join(PROJECTS_FOLDER))),
        log_folders: &[PROJECTS_FOLDER],
        user_files: &["settings.json"],
        project_files: &[".gemini/settings.json"],
    };
    HostSettings::read(&places, query)
}

pub fn rules(query: &HostQuery<'_>) -> HostRules {
    let mut settings = settings(query);
    let share = settings.find(|file| file["model"]["compressionThreshold"].as_f64());
    let share = share.filter(|share| *share > 0.0).map_or(COMPACTED_SHARE, |share| share.min(1.0));

    let at = |fraction| CompactionPoint::FractionOfWindow { fraction, limit: None };
    HostRules {
        chosen: settings.chosen(at(share), at(COMPACTED_SHARE)),
        warnings: settings.warnings,
        ..HostRules::compacting_at(at(COMPACTED_SHARE))
    }
}
