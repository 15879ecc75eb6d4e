//! When OpenCode compacts, and the settings that change that.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::OpenCodeLayout;
use crate::format::host_settings::{HostQuery, read_file};
use crate::format::layout::FileLayout;
use crate::model::host::{ChosenPoint, CompactionPoint, HostRules};
use crate::model::time::Time;
use crate::model::units::Tokens;

/// Version 1 compacts this far below the window, which leaves room for a reply.
const RESERVE: Tokens = Tokens(32_000);
/// Version 2 compacts at this share of the window.
const SHARE: f64 = 0.85;
const SETTINGS_FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

pub fn rules(query: &HostQuery<'_>) -> HostRules {
    let is_first_version = ["0.", "1."].iter().any(|major| query.client_version.starts_with(major));
    let default = if is_first_version {
        below_window(RESERVE)
    } else {
        CompactionPoint::FractionOfWindow { fraction: SHARE, limit: None }
    };
    let mut rules = HostRules::compacting_at(default);
    let mut is_off = false;
    let mut point = default;
    let mut since = None;
    for path in settings_files(query) {
        let Some(file) = read_file(&path) else { continue };
        let limits = &file["provider"][query.provider]["models"][query.model]["limit"];
        rules.window =
            limits["context"].as_u64().filter(|size| *size > 0).map(Tokens).or(rules.window);
        let compaction = &file["compaction"];
        if compaction.is_object() {
            since = since.max(changed_at(&path));
            is_off = compaction["auto"].as_bool().map_or(is_off, |is_on| !is_on);
            if !is_first_version {
                point = chosen_point(compaction).unwrap_or(point);
            }
        }
    }
    if is_off {
        point = CompactionPoint::Never;
    }
    rules.chosen = (point != default).then_some(ChosenPoint { point, since });
    rules
}

/// Version 2's `buffer` is a number of tokens, or a share such as `"20%"`.
fn chosen_point(compaction: &Value) -> Option<CompactionPoint> {
    if let Some(percent) = compaction["buffer"].as_str() {
        let percent: f64 = percent.strip_suffix('%')?.parse().ok()?;
        let point =
            CompactionPoint::FractionOfWindow { fraction: 1.0 - percent / 100.0, limit: None };
        return (0.0..100.0).contains(&percent).then_some(point);
    }
    let reserve = compaction["buffer"].as_u64().or(compaction["reserved"].as_u64())?;
    Some(below_window(Tokens(reserve)))
}

fn below_window(reserve: Tokens) -> CompactionPoint {
    CompactionPoint::BelowWindow { reserve, used_window: None, share: None }
}

/// From the weakest to the strongest. A log from elsewhere did not run under the user's settings.
fn settings_files(query: &HostQuery<'_>) -> Vec<PathBuf> {
    let env = query.env;
    let log = std::path::absolute(query.log).unwrap_or_default();
    if !OpenCodeLayout.folders(env).iter().any(|place| log.starts_with(place)) {
        return Vec::new();
    }
    let own = env.path("XDG_CONFIG_HOME").or_else(|| env.in_home(".config"));
    let mut folders = Vec::from_iter(own.map(|folder| folder.join("opencode")));
    if let Some(project) = query.project {
        folders.extend([PathBuf::from(project), Path::new(project).join(".opencode")]);
    }
    folders.iter().flat_map(|folder| SETTINGS_FILES.map(|name| folder.join(name))).collect()
}

fn changed_at(path: &Path) -> Option<Time> {
    Time::from_system(path.metadata().ok()?.modified().ok()?)
}
