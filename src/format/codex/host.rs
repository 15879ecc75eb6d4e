//! When Codex compacts its context, and the setting by which a user changes that.

use super::files::CodexLayout;
use crate::format::host_settings::{HostQuery, HostSettings, SettingsPlaces};
use crate::format::layout::FileLayout;
use crate::model::host::{CompactionPoint, HostRules};
use crate::model::units::Tokens;

/// Codex compacts at this share of a model's window, or sooner.
const COMPACTED_SHARE: f64 = 0.9;
/// The window that Codex logs is this share of the model's.
const LOGGED_SHARE: f64 = 0.95;
/// The usual logged window of 258,400, less the 244,800 at which it is compacted.
const HEADROOM: Tokens = Tokens(13_600);

pub fn settings(query: &HostQuery<'_>) -> HostSettings {
    let places = SettingsPlaces {
        own_logs: CodexLayout.folders(query.env),
        log_folders: &["sessions", "archived_sessions"],
        user_files: &["config.toml"],
        project_files: &[".codex/config.toml"],
    };
    HostSettings::read(&places, query)
}

pub fn rules(query: &HostQuery<'_>) -> HostRules {
    let mut settings = settings(query);
    let limit = settings.find(|config| config["model_auto_compact_token_limit"].as_u64());
    let limit = limit.filter(|limit| *limit > 0).map(Tokens);

    let mut fraction = COMPACTED_SHARE;
    if query.has_logged_window {
        fraction /= LOGGED_SHARE;
    }
    let default = CompactionPoint::FractionOfWindow { fraction, limit: None };
    HostRules {
        chosen: settings.chosen(CompactionPoint::FractionOfWindow { fraction, limit }, default),
        headroom: HEADROOM,
        warnings: settings.warnings,
        ..HostRules::compacting_at(default)
    }
}
