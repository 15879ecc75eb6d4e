//! Claude Code's settings that bear on cost. Where a variable overrides a setting, the text sets
//! that variable under `env`, which in turn overrides the one that the client was started with.

use serde_json::{Value, json};

use super::host;
use crate::format::controls::{HostControls, json_text};
use crate::format::host_settings::{HostQuery, HostSettings};
use crate::model::collections::{Map, Name};
use crate::model::controls::{CacheLifetime, OutputCap, SettingText, Switchable, WantedSetting};
use crate::model::units::Tokens;
use crate::pricing::model_id;

const DEFAULT_OUTPUT_BYTES: u64 = 30_000;
const LEAST_OUTPUT_BYTES: u64 = 4_000;
const MOST_OUTPUT_BYTES: u64 = 128_000;
/// Output over the cap is saved to a file. The model gets 2,000 characters, a note and the path.
const PREVIEW_BYTES: u64 = 2_250;

const OUTPUT_LENGTH: &str = "BASH_MAX_OUTPUT_LENGTH";
const LIFETIME: &str = "CLAUDE_CODE_PROMPT_CACHE_TTL";
const FORCES_FIVE_MINUTES: &str = "FORCE_PROMPT_CACHING_5M";
const ENABLES_HOUR: &str = "ENABLE_PROMPT_CACHING_1H";
const DISABLES_FAST_MODE: &str = "CLAUDE_CODE_DISABLE_FAST_MODE";
const COMPACTION_VARIABLES: [&str; 3] = [host::WINDOW, host::PERCENT, host::DISABLES_AUTOMATIC];

/// The model is not told of such a skill, and the user can still call it by its name.
const HIDDEN_SKILL: &str = "user-invocable-only";
/// Without this skill, its whole text goes into the definition of a tool, which costs far more.
const NEEDED_SKILL: &str = "workflow-authoring";

struct ClaudeControls {
    settings: HostSettings,
    /// The variables of this file that are set.
    variables: Map<&'static str, String>,
    /// The model's canonical id.
    model: String,
    forbids_compaction: bool,
}

pub fn read(query: &HostQuery<'_>) -> Box<dyn HostControls> {
    let mut settings = host::settings(query);
    let others = [OUTPUT_LENGTH, LIFETIME, FORCES_FIVE_MINUTES, ENABLES_HOUR, DISABLES_FAST_MODE];
    let mut variables = Map::default();
    for name in COMPACTION_VARIABLES.into_iter().chain(others) {
        if let Some(value) = host::variable(name, &mut settings, query) {
            variables.insert(name, value);
        }
    }
    let forbids_compaction = host::forbids_compaction(&mut settings, query);
    let model = model_id::canonical(query.model);
    Box::new(ClaudeControls { settings, variables, model, forbids_compaction })
}

impl HostControls for ClaudeControls {
    fn compacts_as_replayed(&self) -> bool {
        true
    }

    fn cache_lifetime(&self) -> Option<CacheLifetime> {
        if self.is_set(FORCES_FIVE_MINUTES) {
            return Some(CacheLifetime::FiveMinutes);
        }
        let from_variable = self.variable(LIFETIME).and_then(lifetime_named);
        let from_file = self.settings.get(|file| lifetime_named(file["promptCacheTtl"].as_str()?));
        from_variable.or(from_file).or(self.is_set(ENABLES_HOUR).then_some(CacheLifetime::Hour))
    }

    /// The variable can only lower the cap, and the setting replaces the variable.
    fn output_cap(&self) -> Option<OutputCap> {
        if let Some(bytes) = self.settings.get(|file| file["bashOutputMaxChars"].as_u64()) {
            return self.output_cap_of(bytes);
        }
        let from_variable = self.variable(OUTPUT_LENGTH).and_then(|text| text.parse().ok());
        let bytes = from_variable.filter(|bytes| *bytes > 0).unwrap_or(DEFAULT_OUTPUT_BYTES);
        Some(shell_cap(bytes.min(DEFAULT_OUTPUT_BYTES)))
    }

    fn output_cap_of(&self, bytes: u64) -> Option<OutputCap> {
        Some(shell_cap(bytes.clamp(LEAST_OUTPUT_BYTES, MOST_OUTPUT_BYTES)))
    }

    fn asks_for_premium(&self) -> Option<bool> {
        if self.is_set(DISABLES_FAST_MODE) {
            return Some(false);
        }
        self.settings.get(|file| file["fastMode"].as_bool())
    }

    fn is_off(&self, kind: Switchable, name: &str) -> bool {
        match kind {
            Switchable::Skill => {
                let state = self.settings.get(|file| file["skillOverrides"][name].as_str());
                matches!(state, Some("off" | HIDDEN_SKILL))
            }
            Switchable::McpServer => self.denies_server(name) || self.denies(&server_rule(name)),
            Switchable::Subagent => self.denies(&subagent_rule(name)),
        }
    }

    fn can_switch_off(&self, kind: Switchable, name: &str) -> bool {
        match kind {
            // No override applies to a plugin's skill, which is listed as `plugin:skill`.
            Switchable::Skill => {
                let file = self.settings.file_for(|file| file["skillOverrides"][name].is_string());
                !name.contains(':') && name != NEEDED_SKILL && file == self.settings.user_file()
            }
            Switchable::McpServer => configured_server_name(name).is_some(),
            Switchable::Subagent => true,
        }
    }

    fn least_compaction_point(&self) -> Tokens {
        host::LEAST_USED_WINDOW - host::RESERVE
    }

    fn text_for(&self, wanted: &WantedSetting) -> Option<SettingText> {
        match wanted {
            WantedSetting::CompactAt { point, window } => self.compaction_text(*point, *window),
            WantedSetting::CacheLifetime(lifetime) => self.lifetime_text(*lifetime),
            WantedSetting::OutputCap { bytes } => {
                self.plain_text("bashOutputMaxChars", self.output_cap_of(*bytes)?.bytes.into())
            }
            WantedSetting::StandardTier => self.plain_text("fastMode", false.into()),
            WantedSetting::Off(names) => self.off_text(names),
        }
    }
}

impl ClaudeControls {
    fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    fn is_set(&self, name: &str) -> bool {
        self.variable(name).is_some_and(host::means_yes)
    }

    /// The lists of all the files apply together.
    fn denies(&self, rule: &str) -> bool {
        let lists =
            self.settings.contents().filter_map(|file| file["permissions"]["deny"].as_array());
        lists.flatten().any(|denied| denied == rule)
    }

    fn denies_server(&self, name: &str) -> bool {
        let lists = self.settings.contents().filter_map(|file| file["deniedMcpServers"].as_array());
        let mut denied = lists.flatten().filter_map(|entry| entry["serverName"].as_str());
        denied.any(|server| as_in_tool_names(server) == as_in_tool_names(name))
    }

    fn plain_text(&self, key: &str, value: Value) -> Option<SettingText> {
        let file = self.settings.file_for(|file| !file[key].is_null())?;
        Some(json_text(file, &json!({key: value})))
    }

    /// The text also undoes whatever would keep the client from compacting at `point`.
    fn compaction_text(&self, point: Tokens, model_window: Tokens) -> Option<SettingText> {
        let window = point + host::RESERVE;
        if self.forbids_compaction || point < self.least_compaction_point() || window > model_window
        {
            return None;
        }
        let bears_on_point = |file: &Value| {
            host::window_setting(file, &self.model).is_some()
                || file["autoCompactEnabled"] == false
                || sets_any_variable(file, &COMPACTION_VARIABLES)
        };
        let strongest = self.settings.contents().find(|file| bears_on_point(file));
        let model_key = strongest.and_then(|file| host::model_key(file, &self.model));

        let mut members = json!({});
        if self.variable(host::WINDOW).is_some() {
            members["env"][host::WINDOW] = window.0.to_string().into();
        } else if let Some(key) = model_key {
            members["modelSettings"][key]["autoCompactWindow"] = window.0.into();
        } else {
            members["autoCompactWindow"] = window.0.into();
        }
        if self.variable(host::PERCENT).is_some_and(|percent| percent != "100") {
            members["env"][host::PERCENT] = "100".into();
        }
        if self.is_set(host::DISABLES_AUTOMATIC) {
            members["env"][host::DISABLES_AUTOMATIC] = "0".into();
        }
        if self.settings.get(|file| file["autoCompactEnabled"].as_bool()) == Some(false) {
            members["autoCompactEnabled"] = true.into();
        }
        Some(json_text(self.settings.file_for(bears_on_point)?, &members))
    }

    fn lifetime_text(&self, lifetime: CacheLifetime) -> Option<SettingText> {
        let name = match lifetime {
            CacheLifetime::FiveMinutes => "5m",
            CacheLifetime::Hour => "1h",
        };
        let mut members = json!({});
        if self.variable(LIFETIME).is_some() {
            members["env"][LIFETIME] = name.into();
        } else {
            members["promptCacheTtl"] = name.into();
        }
        if lifetime == CacheLifetime::Hour && self.is_set(FORCES_FIVE_MINUTES) {
            members["env"][FORCES_FIVE_MINUTES] = "0".into();
        }
        let file = self.settings.file_for(|file| {
            file["promptCacheTtl"].is_string()
                || sets_any_variable(file, &[LIFETIME, FORCES_FIVE_MINUTES])
        })?;
        Some(json_text(file, &members))
    }

    /// `None` if any of the names cannot be switched off, since a saving would count on it.
    fn off_text(&self, names: &[(Switchable, Name)]) -> Option<SettingText> {
        if names.is_empty() || !names.iter().all(|(kind, name)| self.can_switch_off(*kind, name)) {
            return None;
        }
        let mut members = json!({});
        let mut servers = Vec::new();
        let mut rules = Vec::new();
        for (kind, name) in names {
            match kind {
                Switchable::Skill => members["skillOverrides"][name.as_str()] = HIDDEN_SKILL.into(),
                Switchable::Subagent => rules.push(subagent_rule(name)),
                Switchable::McpServer => {
                    let server = configured_server_name(name)?;
                    // An underscore may stand for a dot or a space, and then only the rule matches.
                    // That takes the server's tools away, and leaves its instructions.
                    if server.contains('_') {
                        rules.push(server_rule(name));
                    }
                    servers.push(json!({"serverName": server}));
                }
            }
        }
        if !servers.is_empty() {
            members["deniedMcpServers"] = servers.into();
        }
        if !rules.is_empty() {
            members["permissions"]["deny"] = rules.into();
        }
        Some(json_text(self.settings.user_file()?, &members))
    }
}

fn lifetime_named(name: &str) -> Option<CacheLifetime> {
    match name {
        "5m" => Some(CacheLifetime::FiveMinutes),
        "1h" => Some(CacheLifetime::Hour),
        _ => None,
    }
}

fn shell_cap(bytes: u64) -> OutputCap {
    OutputCap { bytes, kept_bytes: PREVIEW_BYTES.min(bytes), shell_only: true }
}

fn sets_any_variable(file: &Value, names: &[&str]) -> bool {
    names.iter().any(|name| !file["env"][name].is_null())
}

fn subagent_rule(name: &str) -> String {
    format!("Agent({name})")
}

fn server_rule(name: &str) -> String {
    format!("mcp__{}", as_in_tool_names(name))
}

fn as_in_tool_names(server: &str) -> String {
    server.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}

/// The name under which the client knows a server. A plugin's is `plugin:PLUGIN:SERVER`, which
/// cannot be told if a part has an underscore. A connector of claude.ai is set in the account.
fn configured_server_name(name: &str) -> Option<String> {
    if as_in_tool_names(name).starts_with("claude_ai_") {
        return None;
    }
    if !name.starts_with("plugin_") {
        return Some(name.to_owned());
    }
    (name.matches('_').count() == 2).then(|| name.replace('_', ":"))
}
