//! The windows that pi gives its models, when it compacts, and the settings that change both.

use serde_json::Value;

use super::files::PiLayout;
use crate::format::host_settings::{HostQuery, HostSettings, SettingsPlaces};
use crate::format::layout::FileLayout;
use crate::model::host::{CompactionPoint, HostRules};
use crate::model::units::Tokens;

/// pi compacts this far below the window.
pub const RESERVE: Tokens = Tokens(16_384);

const OPENAI: &[&str] = &["openai", "openai-codex"];

/// Where the catalogue of pi 1.10 differs from the model table: the providers, how the model's id
/// starts, and the window. The first row that fits counts.
const WINDOWS: [(&[&str], &str, u64); 11] = [
    (&["anthropic"], "claude-opus-4-6", 1_000_000),
    (&["anthropic"], "claude-sonnet-4-6", 1_000_000),
    (&["openai-codex"], "gpt-6.1-sol", 500_000),
    (&["openai-codex"], "gpt-6.1-terra", 500_000),
    (&["openai-codex"], "gpt-6.2-sol", 500_000),
    (&["openai"], "gpt-5.4-mini", 400_000),
    (&["openai"], "gpt-5.4-nano", 400_000),
    (OPENAI, "gpt-5.4", 272_000),
    (OPENAI, "gpt-5.5", 272_000),
    (OPENAI, "gpt-5.6", 272_000),
    (OPENAI, "gpt-6", 272_000),
];

pub fn settings(query: &HostQuery<'_>) -> HostSettings {
    let places = SettingsPlaces {
        own_logs: PiLayout.folders(query.env),
        log_folders: &["sessions"],
        user_files: &["models.json", "settings.json"],
        project_files: &[".pi/settings.json"],
    };
    HostSettings::read(&places, query)
}

pub fn rules(query: &HostQuery<'_>) -> HostRules {
    let mut settings = settings(query);
    let model = format!("{}/{}", query.provider, query.model);
    let reserve = settings
        .find(|file| file["compaction"]["modelOverrides"][&model]["reserveTokens"].as_u64())
        .or_else(|| settings.find(|file| file["compaction"]["reserveTokens"].as_u64()))
        .map_or(RESERVE, Tokens);
    let is_off = settings.find(|file| file["compaction"]["enabled"].as_bool()) == Some(false);
    let point = if is_off { CompactionPoint::Never } else { below_window(reserve) };
    HostRules {
        chosen: settings.chosen(point, below_window(RESERVE)),
        window: settings.find(|file| own_window(file, query)).or(listed_window(query)),
        headroom: RESERVE,
        warnings: settings.warnings,
        ..HostRules::compacting_at(below_window(RESERVE))
    }
}

fn below_window(reserve: Tokens) -> CompactionPoint {
    CompactionPoint::BelowWindow { reserve, used_window: None, share: None }
}

/// The window that the user's `models.json` gives the model.
fn own_window(file: &Value, query: &HostQuery<'_>) -> Option<Tokens> {
    let provider = &file["providers"][query.provider];
    let mut added = provider["models"].as_array().into_iter().flatten();
    let model = added.find(|model| model["id"] == query.model);
    let model = model.unwrap_or(&provider["modelOverrides"][query.model]);
    model["contextWindow"].as_u64().filter(|window| *window > 0).map(Tokens)
}

fn listed_window(query: &HostQuery<'_>) -> Option<Tokens> {
    for (providers, start, window) in WINDOWS {
        if providers.contains(&query.provider) && query.model.starts_with(start) {
            return Some(Tokens(window));
        }
    }
    None
}
