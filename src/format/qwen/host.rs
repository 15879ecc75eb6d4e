//! When Qwen Code compacts its context, and the setting by which a user changes that.

use super::files::{PROJECTS_FOLDER, QwenLayout};
use crate::format::host_settings::{HostQuery, HostSettings, SettingsPlaces};
use crate::format::layout::FileLayout;
use crate::model::host::{CompactionPoint, HostRules, ShareOfWindow};
use crate::model::units::Tokens;

/// Qwen Code compacts at this share of the window, or at [`RESERVE`] below it if that comes first.
const COMPACTED_SHARE: f64 = 0.85;
pub const RESERVE: Tokens = Tokens(33_000);

pub fn settings(query: &HostQuery<'_>) -> HostSettings {
    let places = SettingsPlaces {
        own_logs: QwenLayout.folders(query.env),
        log_folders: &[PROJECTS_FOLDER],
        user_files: &["settings.json"],
        project_files: &[".qwen/settings.json"],
    };
    HostSettings::read(&places, query)
}

pub fn rules(query: &HostQuery<'_>) -> HostRules {
    let mut settings = settings(query);
    let share = settings.find(|file| file["context"]["autoCompactThreshold"].as_f64());
    let share = share.filter(|share| *share > 0.0).map_or(COMPACTED_SHARE, |share| share.min(1.0));
    HostRules {
        chosen: settings.chosen(at_share(share), at_share(COMPACTED_SHARE)),
        warnings: settings.warnings,
        ..HostRules::compacting_at(at_share(COMPACTED_SHARE))
    }
}

fn at_share(fraction: f64) -> CompactionPoint {
    let share = Some(ShareOfWindow { fraction, less: Tokens::ZERO });
    CompactionPoint::BelowWindow { reserve: RESERVE, used_window: None, share }
}
