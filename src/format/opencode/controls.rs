//! OpenCode's settings that bear on cost.

use serde_json::{Value, json};

use super::host::{self, Buffer, REPLY_ROOM};
use crate::format::controls::{HostControls, json_text};
use crate::format::host_settings::{HostQuery, HostSettings};
use crate::model::controls::{OutputCap, SettingText, WantedSetting};
use crate::model::units::Tokens;

const DEFAULT_OUTPUT_BYTES: u64 = 51_200;
/// The notes on a cut, with the path of the file that has the whole output.
const NOTES_BYTES: u64 = 160;
/// A compaction keeps up to about this much of the latest history.
const KEPT_RECENT: Tokens = Tokens(20_000);

struct OpenCodeControls {
    settings: HostSettings,
    buffer: Buffer,
    is_first_version: bool,
    provider: String,
    model: String,
}

pub fn read(query: &HostQuery<'_>) -> Box<dyn HostControls> {
    let mut settings = host::settings(query);
    Box::new(OpenCodeControls {
        buffer: Buffer::chosen(&mut settings, query),
        settings,
        is_first_version: host::is_first_version(query),
        provider: query.provider.to_owned(),
        model: query.model.to_owned(),
    })
}

impl HostControls for OpenCodeControls {
    fn output_cap(&self) -> Option<OutputCap> {
        self.output_cap_of(self.settings.get(chosen_cap).unwrap_or(DEFAULT_OUTPUT_BYTES))
    }

    /// The tools that read and search have limits of their own, so only the shell's cut is counted.
    fn output_cap_of(&self, bytes: u64) -> Option<OutputCap> {
        let kept_bytes = bytes.saturating_add(NOTES_BYTES);
        (bytes > 0).then_some(OutputCap { bytes: kept_bytes, kept_bytes, shell_only: true })
    }

    fn least_compaction_point(&self) -> Tokens {
        KEPT_RECENT
    }

    fn text_for(&self, wanted: &WantedSetting) -> Option<SettingText> {
        match *wanted {
            WantedSetting::CompactAt { point, window } => self.compaction_text(point, window),
            WantedSetting::OutputCap { bytes } if bytes > 0 => {
                let file = self.settings.file_for(|file| chosen_cap(file).is_some())?;
                Some(json_text(file, &json!({"tool_output": {"max_bytes": bytes}})))
            }
            _ => None,
        }
    }
}

impl OpenCodeControls {
    /// The point is set through the one model's limit on input. `compaction.buffer` would apply to
    /// all models, and counts from a limit that no log shows.
    fn compaction_text(&self, point: Tokens, window: Tokens) -> Option<SettingText> {
        let input = self.buffer.limit_for(point);
        if point < KEPT_RECENT || input >= window || self.provider.is_empty() {
            return None;
        }
        let limit_in =
            |file: &Value, name: &str| host::model_limit(file, &self.provider, &self.model, name);
        let file = self.settings.file_for(|file| {
            limit_in(file, "input").is_some() || file["compaction"]["auto"] == false
        })?;
        let mut key = "providers";
        let mut limit = json!({"input": input.0});
        if self.wants_older_key() {
            // The older key wants all three limits. Version 1 never asks for a longer reply.
            let output = self.settings.get(|file| limit_in(file, "output")).unwrap_or(REPLY_ROOM);
            key = "provider";
            limit = json!({"context": window.0, "input": input.0, "output": output.0});
        }
        let mut members =
            json!({key: {&self.provider: {"models": {&self.model: {"limit": limit}}}}});
        if self.settings.get(|file| file["compaction"]["auto"].as_bool()) == Some(false) {
            members["compaction"] = json!({"auto": true});
        }
        Some(json_text(file, &members))
    }

    /// In version 2, an entry under `providers` would replace the user's entry under `provider`,
    /// with its address and key.
    fn wants_older_key(&self) -> bool {
        let has_entry =
            |key: &str| self.settings.contents().any(|file| file[key][&self.provider].is_object());
        self.is_first_version || (has_entry("provider") && !has_entry("providers"))
    }
}

fn chosen_cap(file: &Value) -> Option<u64> {
    file["tool_output"]["max_bytes"].as_u64()
}
