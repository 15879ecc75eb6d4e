//! Codex's settings that bear on cost. TOML allows no key or table twice, and reads a key as part of
//! the table above it. So each text opens with a comment that says where its lines go.

use serde_json::Value;

use super::{host, truncation};
use crate::format::common::version;
use crate::format::controls::HostControls;
use crate::format::host_settings::{HostQuery, HostSettings};
use crate::model::collections::Name;
use crate::model::controls::{OutputCap, SettingText, Switchable, WantedSetting};
use crate::pricing::model_id;

const OUTPUT_LIMIT: &str = "tool_output_token_limit";
/// A command's output is cut here whatever the limit, unless the model asks for more.
const DEFAULT_OUTPUT_TOKENS: u64 = 10_000;
/// The header and the notes of a command's output that was cut.
const NOTES_BYTES: u64 = 210;
/// From this version on, a model calls its tools from scripts.
const FIRST_SCRIPTING_MODEL: [u32; 2] = [5, 6];
/// A script's output may be this much larger than the limit.
const SCRIPT_ALLOWANCE: f64 = 1.2;

struct CodexControls {
    settings: HostSettings,
    runs_scripts: bool,
}

pub fn read(query: &HostQuery<'_>) -> Box<dyn HostControls> {
    let model = model_id::canonical(query.model);
    let runs_scripts = model.strip_prefix("gpt-").is_some_and(|number| {
        // A model with a name in place of a number is a recent one.
        version::is_before(number, &FIRST_SCRIPTING_MODEL) != Some(true)
    });
    Box::new(CodexControls { settings: host::settings(query), runs_scripts })
}

impl HostControls for CodexControls {
    fn compacts_as_replayed(&self) -> bool {
        true
    }

    fn output_cap(&self) -> Option<OutputCap> {
        let limit = self.settings.get(|config| config[OUTPUT_LIMIT].as_u64());
        Some(self.cap_at(limit.unwrap_or(DEFAULT_OUTPUT_TOKENS)))
    }

    fn output_cap_of(&self, bytes: u64) -> Option<OutputCap> {
        Some(self.cap_at(limit_for(bytes)))
    }

    fn asks_for_premium(&self) -> Option<bool> {
        let tier = self.settings.get(|config| config["service_tier"].as_str())?;
        Some(matches!(tier, "fast" | "priority"))
    }

    fn is_off(&self, kind: Switchable, name: &str) -> bool {
        let is_enabled = match kind {
            Switchable::Skill => self.settings.get(|config| is_skill_enabled(config, name)),
            Switchable::McpServer => self.settings.get(|config| is_server_enabled(config, name)),
            Switchable::Subagent => None,
        };
        is_enabled == Some(false)
    }

    /// A plugin's skills, which are listed as `plugin:skill`, and its servers go with the plugin.
    fn can_switch_off(&self, kind: Switchable, name: &str) -> bool {
        match kind {
            Switchable::Skill => !name.contains(':'),
            Switchable::McpServer => self.own_server_key(name).is_some(),
            Switchable::Subagent => false,
        }
    }

    fn text_for(&self, wanted: &WantedSetting) -> Option<SettingText> {
        match wanted {
            WantedSetting::CompactAt { point, window } if !point.is_zero() && point < window => {
                self.top_level_text("model_auto_compact_token_limit", &point.0.into())
            }
            WantedSetting::OutputCap { bytes } => {
                self.top_level_text(OUTPUT_LIMIT, &limit_for(*bytes).into())
            }
            WantedSetting::StandardTier => self.top_level_text("service_tier", &"default".into()),
            WantedSetting::Off(names) => self.off_text(names),
            WantedSetting::CompactAt { .. } | WantedSetting::CacheLifetime(_) => None,
        }
    }
}

impl CodexControls {
    /// The start and the end of a larger result are kept.
    fn cap_at(&self, limit: u64) -> OutputCap {
        let of_command = |tokens: u64| tokens * truncation::BYTES_PER_TOKEN + NOTES_BYTES;
        let mut bytes = of_command(limit.min(DEFAULT_OUTPUT_TOKENS));
        if self.runs_scripts {
            let allowed = (limit as f64 * SCRIPT_ALLOWANCE).round() as u64;
            bytes = truncation::kept_bytes(allowed).min(of_command(DEFAULT_OUTPUT_TOKENS));
        }
        OutputCap { bytes, kept_bytes: bytes, shell_only: false }
    }

    /// The server's key in the user's file, unless a project's file has a say on it too.
    fn own_server_key(&self, name: &str) -> Option<&str> {
        let file = self.settings.file_for(|config| server_key(config, name).is_some());
        if file != self.settings.user_file() {
            return None;
        }
        self.settings.get(|config| server_key(config, name))
    }

    fn top_level_text(&self, key: &str, value: &Value) -> Option<SettingText> {
        let file = self.settings.file_for(|config| !config[key].is_null())?.to_owned();
        let is_set = self.settings.contents().any(|config| !config[key].is_null());
        let place = if is_set { "In place of the present value" } else { "At the top of the file" };
        Some(SettingText { file, text: format!("# {place}:\n{key} = {value}") })
    }

    /// `None` if any of the names cannot be switched off, since a saving would count on it.
    fn off_text(&self, names: &[(Switchable, Name)]) -> Option<SettingText> {
        if names.is_empty() || !names.iter().all(|(kind, name)| self.can_switch_off(*kind, name)) {
            return None;
        }
        let mut lines = Vec::new();
        let mut skills = Vec::new();
        for (kind, name) in names {
            if *kind == Switchable::Skill {
                let name = Value::from(name.as_str());
                skills.push(format!("[[skills.config]]\nname = {name}\nenabled = false"));
                continue;
            }
            let table = format!("[mcp_servers.{}]", self.own_server_key(name)?);
            let is_set = self.settings.get(|config| is_server_enabled(config, name)).is_some();
            let place = if is_set { "In place of the present value under" } else { "Under" };
            lines.push(format!("# {place} {table}:\nenabled = false"));
        }
        if !skills.is_empty() {
            lines.push("# At the end of the file:".to_owned());
            lines.append(&mut skills);
        }
        Some(SettingText { file: self.settings.user_file()?.to_owned(), text: lines.join("\n") })
    }
}

fn limit_for(bytes: u64) -> u64 {
    (bytes / truncation::BYTES_PER_TOKEN).max(1)
}

/// The last entry for a skill counts. An entry has the skill's name, or the path of its file.
fn is_skill_enabled(config: &Value, name: &str) -> Option<bool> {
    let file = format!("/{name}/SKILL.md");
    let names_skill = |entry: &&Value| {
        entry["name"] == name || entry["path"].as_str().is_some_and(|path| path.ends_with(&file))
    };
    config["skills"]["config"].as_array()?.iter().rfind(names_skill)?["enabled"].as_bool()
}

fn is_server_enabled(config: &Value, name: &str) -> Option<bool> {
    config["mcp_servers"][server_key(config, name)?]["enabled"].as_bool()
}

/// In the names of a server's tools, an underscore stands for each dash of its key.
fn server_key<'a>(config: &'a Value, name: &str) -> Option<&'a str> {
    let mut keys = config["mcp_servers"].as_object()?.keys().map(String::as_str);
    keys.find(|key| key.replace('-', "_") == name.replace('-', "_"))
}
