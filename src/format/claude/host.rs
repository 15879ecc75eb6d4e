//! When Claude Code compacts its context, and the settings and variables by which a user changes
//! that. `metric/limits.rs` works the size out from these rules.

use serde_json::Value;

use super::cowork;
use super::files::host_log_folders;
use crate::format::common::version;
use crate::format::host_settings::{HostQuery, HostSettings, SettingsPlaces};
use crate::model::host::{CompactionPoint, HostRules, ShareOfWindow};
use crate::model::units::Tokens;
use crate::pricing::model_id;
use crate::pricing::traits::CLAUDE_STANDARD_WINDOW;

/// Claude Code compacts this far below the part of the window that it uses.
pub const RESERVE: Tokens = Tokens(33_000);
/// The part of that reserve which is kept for the reply. A percentage is of the rest of the window.
const REPLY_ROOM: Tokens = Tokens(20_000);
/// A standard window would have been compacted before this.
const STANDARD_WINDOW_COMPACTED_BY: Tokens = Tokens(180_000);
/// A smaller window is raised to this in a variable, and ignored in a settings file.
pub const LEAST_USED_WINDOW: Tokens = Tokens(100_000);
/// How much of a larger window is used by default, from [`FIRST_LIMITING_VERSION`] on.
const DEFAULT_USED_WINDOW: Tokens = Tokens(400_000);
const FIRST_LIMITING_VERSION: [u32; 3] = [2, 1, 358];
/// The first version of each line of models to which that default applies.
const LIMITED_MODELS: [(&str, (u32, u32)); 4] =
    [("opus", (4, 7)), ("sonnet", (5, 0)), ("fable", (5, 0)), ("haiku", (5, 5))];
/// The version for which the name of each line stands. An older model does not answer to that name.
const ALIASED_MODELS: [(&str, (u32, u32)); 4] =
    [("opus", (5, 6)), ("sonnet", (5, 6)), ("fable", (5, 2)), ("haiku", (5, 5))];

pub const WINDOW: &str = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
pub const PERCENT: &str = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE";
pub const DISABLES_AUTOMATIC: &str = "DISABLE_AUTO_COMPACT";
const DISABLES_ALL: &str = "DISABLE_COMPACT";

pub fn settings(query: &HostQuery<'_>) -> HostSettings {
    let mut own_logs = host_log_folders(query.env);
    if cowork::may_hold(query.log) {
        own_logs.extend(cowork::places(query.env));
    }
    let places = SettingsPlaces {
        own_logs,
        log_folders: &["projects"],
        user_files: &["settings.json"],
        project_files: &[".claude/settings.json", ".claude/settings.local.json"],
    };
    HostSettings::read(&places, query)
}

pub fn rules(query: &HostQuery<'_>) -> HostRules {
    let mut settings = settings(query);
    let model = model_id::canonical(query.model);
    let default_window = default_used_window(&model, query);
    let default = below_window(default_window, None);

    let mut point = CompactionPoint::Never;
    if !is_turned_off(&mut settings, query) {
        let percent = chosen_percent(&mut settings, query);
        let mut window = chosen_window(&model, &mut settings, query);
        if percent.is_none() {
            window = window.or(default_window);
        }
        point = below_window(window, percent);
    }
    let chosen = settings.chosen(point, default);
    let lacks_extended_window = is_set("CLAUDE_CODE_DISABLE_1M_CONTEXT", &mut settings, query);
    HostRules {
        window: lacks_extended_window.then_some(CLAUDE_STANDARD_WINDOW),
        chosen,
        headroom: RESERVE,
        assumes_claude_windows: true,
        standard_window_compacted_by: Some(STANDARD_WINDOW_COMPACTED_BY),
        warnings: settings.warnings,
        ..HostRules::compacting_at(default)
    }
}

fn below_window(used_window: Option<Tokens>, percent: Option<f64>) -> CompactionPoint {
    let share =
        percent.map(|percent| ShareOfWindow { fraction: percent / 100.0, less: REPLY_ROOM });
    CompactionPoint::BelowWindow { reserve: RESERVE, used_window, share }
}

/// A log that names no version is taken for a current client's.
fn default_used_window(model: &str, query: &HostQuery<'_>) -> Option<Tokens> {
    let Some((line, model_version)) = model_id::claude(model) else {
        // Claude Code does not know the windows of other makers' models.
        return (!query.model.ends_with("[1m]")).then_some(CLAUDE_STANDARD_WINDOW);
    };
    let is_limited =
        LIMITED_MODELS.iter().any(|&(limited, first)| limited == line && model_version >= first);
    let is_old = version::is_before(query.client_version, &FIRST_LIMITING_VERSION) == Some(true);
    (is_limited && !is_old).then_some(DEFAULT_USED_WINDOW)
}

/// Claude Code sets the variables in its settings over those that it was started with.
pub fn variable(name: &str, settings: &mut HostSettings, query: &HostQuery<'_>) -> Option<String> {
    let in_settings = settings.find(|file| match &file["env"][name] {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    });
    in_settings.or_else(|| query.env.var(name).map(str::to_owned))
}

fn is_set(name: &str, settings: &mut HostSettings, query: &HostQuery<'_>) -> bool {
    variable(name, settings, query).is_some_and(|value| means_yes(&value))
}

pub fn means_yes(value: &str) -> bool {
    matches!(value.to_lowercase().as_str(), "1" | "true" | "yes" | "on")
}

fn is_turned_off(settings: &mut HostSettings, query: &HostQuery<'_>) -> bool {
    forbids_compaction(settings, query)
        || is_set(DISABLES_AUTOMATIC, settings, query)
        || settings.find(|file| file["autoCompactEnabled"].as_bool()) == Some(false)
}

/// Once the client has been started with this variable, no setting undoes it.
pub fn forbids_compaction(settings: &mut HostSettings, query: &HostQuery<'_>) -> bool {
    query.env.var(DISABLES_ALL).is_some_and(means_yes) || is_set(DISABLES_ALL, settings, query)
}

/// `None` if nothing is set, or the strongest setting is `"auto"`.
fn chosen_window(
    model: &str,
    settings: &mut HostSettings,
    query: &HostQuery<'_>,
) -> Option<Tokens> {
    let from_variable = variable(WINDOW, settings, query);
    match from_variable.and_then(|text| Tokens::parse(&text)) {
        Some(window) if !window.is_zero() => Some(window.max(LEAST_USED_WINDOW)),
        _ => settings.find(|file| window_setting(file, model))?.as_u64().map(Tokens),
    }
}

/// One file's setting for `model`, or else for all models. Only the first can be `"auto"`.
pub fn window_setting(file: &Value, model: &str) -> Option<Value> {
    if let Some(key) = model_key(file, model) {
        return Some(file["modelSettings"][key]["autoCompactWindow"].clone());
    }
    let setting = &file["autoCompactWindow"];
    is_size(setting).then(|| setting.clone())
}

/// The key in `modelSettings` that gives a window to `model`, or else to its alias, such as `opus`.
pub fn model_key<'a>(file: &'a Value, model: &str) -> Option<&'a str> {
    for wanted in [model, alias_of(model).unwrap_or(model)] {
        for (id, of_model) in file["modelSettings"].as_object().into_iter().flatten() {
            let setting = &of_model["autoCompactWindow"];
            if model_id::canonical(id) == wanted && (is_size(setting) || setting == "auto") {
                return Some(id);
            }
        }
    }
    None
}

fn alias_of(model: &str) -> Option<&str> {
    let (line, version) = model_id::claude(model)?;
    let is_aliased = ALIASED_MODELS.iter().any(|&(alias, first)| alias == line && version >= first);
    is_aliased.then_some(line)
}

fn is_size(setting: &Value) -> bool {
    setting.as_u64().is_some_and(|size| size >= LEAST_USED_WINDOW.0)
}

fn chosen_percent(settings: &mut HostSettings, query: &HostQuery<'_>) -> Option<f64> {
    let setting = variable(PERCENT, settings, query)?;
    setting.parse().ok().filter(|percent| (1.0..=100.0).contains(percent))
}
