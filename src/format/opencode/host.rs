//! When OpenCode compacts, and the settings that change that.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::OpenCodeLayout;
use crate::format::host_settings::{HostQuery, HostSettings};
use crate::format::layout::FileLayout;
use crate::model::host::{CompactionPoint, HostRules};
use crate::model::units::Tokens;

/// Version 1 compacts this far below the window, which leaves room for a reply.
pub const REPLY_ROOM: Tokens = Tokens(32_000);
/// Version 1 compacts this far below a model's limit on input.
const FIRST_RESERVE: Tokens = Tokens(20_000);
/// Version 2 compacts at this share of the window, or of a model's limit on input.
const SHARE: f64 = 0.85;
/// Version 2 leaves at least this much free.
const LEAST_BUFFER: Tokens = Tokens(16_000);
const SETTINGS_FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

/// How far below its limit OpenCode compacts.
#[derive(Clone, Copy)]
pub enum Buffer {
    Tokens(Tokens),
    /// The share of the limit that is used.
    Share(f64),
    /// Version 2's own: [`SHARE`], with at least [`LEAST_BUFFER`] free.
    Usual,
}

impl Buffer {
    /// Version 2's setting is a number of tokens, or a share such as `"20%"`.
    pub fn chosen(settings: &mut HostSettings, query: &HostQuery<'_>) -> Self {
        let in_file = |file: &Value| {
            let compaction = &file["compaction"];
            if let Some(percent) = compaction["buffer"].as_str() {
                let percent: f64 = percent.strip_suffix('%')?.parse().ok()?;
                let is_used = (0.0..100.0).contains(&percent) && !is_first_version(query);
                return is_used.then_some(Self::Share(1.0 - percent / 100.0));
            }
            let tokens = compaction["buffer"].as_u64().or(compaction["reserved"].as_u64())?;
            Some(Self::Tokens(Tokens(tokens)))
        };
        let usual = if is_first_version(query) { Self::Tokens(FIRST_RESERVE) } else { Self::Usual };
        settings.find(in_file).unwrap_or(usual)
    }

    fn point_under(self, limit: Tokens) -> Tokens {
        match self {
            Self::Tokens(buffer) => limit - buffer,
            Self::Share(share) => limit.times(share),
            Self::Usual => limit.times(SHARE).min(limit - LEAST_BUFFER),
        }
    }

    /// The limit on input under which OpenCode compacts at `point`.
    pub fn limit_for(self, point: Tokens) -> Tokens {
        match self {
            Self::Tokens(buffer) => point + buffer,
            Self::Share(share) => point.times(1.0 / share),
            Self::Usual => point.times(1.0 / SHARE).max(point + LEAST_BUFFER),
        }
    }
}

pub fn is_first_version(query: &HostQuery<'_>) -> bool {
    ["0.", "1."].iter().any(|major| query.client_version.starts_with(major))
}

pub fn rules(query: &HostQuery<'_>) -> HostRules {
    let mut settings = settings(query);
    let is_first = is_first_version(query);
    let default = if is_first { below_window(REPLY_ROOM) } else { share_of_window(SHARE) };
    let buffer = Buffer::chosen(&mut settings, query);
    let input = settings.find(|file| model_limit(file, query.provider, query.model, "input"));
    let mut point = match (input, buffer) {
        (Some(input), _) => CompactionPoint::FractionOfWindow {
            fraction: 1.0,
            limit: Some(buffer.point_under(input)).filter(|point| !point.is_zero()),
        },
        (None, Buffer::Tokens(reserve)) if !is_first => below_window(reserve),
        (None, Buffer::Share(share)) => share_of_window(share),
        (None, _) => default,
    };
    if settings.find(|file| file["compaction"]["auto"].as_bool()) == Some(false) {
        point = CompactionPoint::Never;
    }
    HostRules {
        chosen: settings.chosen(point, default),
        window: settings.get(|file| model_limit(file, query.provider, query.model, "context")),
        warnings: settings.warnings,
        ..HostRules::compacting_at(default)
    }
}

/// One of a model's limits, under version 2's key for providers or under version 1's.
pub fn model_limit(file: &Value, provider: &str, model: &str, limit: &str) -> Option<Tokens> {
    let under = |key: &str| file[key][provider]["models"][model]["limit"][limit].as_u64();
    under("providers").or(under("provider")).filter(|size| *size > 0).map(Tokens)
}

fn below_window(reserve: Tokens) -> CompactionPoint {
    CompactionPoint::BelowWindow { reserve, used_window: None, share: None }
}

fn share_of_window(fraction: f64) -> CompactionPoint {
    CompactionPoint::FractionOfWindow { fraction, limit: None }
}

/// A log from elsewhere did not run under the user's settings, but advice on it is for them.
pub fn settings(query: &HostQuery<'_>) -> HostSettings {
    let env = query.env;
    let log = std::path::absolute(query.log).unwrap_or_default();
    let is_own = OpenCodeLayout.folders(env).iter().any(|place| log.starts_with(place));
    let mut files = Vec::new();
    if let Some(config) = env.path("XDG_CONFIG_HOME").or_else(|| env.in_home(".config"))
        && (is_own || query.ignores_file_dates)
    {
        files.extend(files_in(&config.join("opencode")));
    }
    let user_file = files.iter().rfind(|file| file.exists()).or(files.first()).cloned();
    if is_own && let Some(project) = query.project {
        files.extend(files_in(Path::new(project)));
        files.extend(files_in(&Path::new(project).join(".opencode")));
    }
    HostSettings::of_files(&files, user_file, query)
}

fn files_in(folder: &Path) -> [PathBuf; 2] {
    SETTINGS_FILES.map(|name| folder.join(name))
}
