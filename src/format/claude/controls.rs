//! Claude Code's settings that bear on cost.

use serde_json::json;

use super::host;
use crate::format::controls::{HostControls, json_text};
use crate::format::host_settings::{HostQuery, HostSettings};
use crate::model::controls::{SettingText, WantedSetting};
use crate::model::units::Tokens;

struct ClaudeControls {
    settings: HostSettings,
}

pub fn read(query: &HostQuery<'_>) -> Box<dyn HostControls> {
    Box::new(ClaudeControls { settings: host::settings(query) })
}

impl HostControls for ClaudeControls {
    fn least_compaction_point(&self) -> Tokens {
        host::LEAST_USED_WINDOW - host::RESERVE
    }

    fn text_for(&self, wanted: &WantedSetting) -> Option<SettingText> {
        let WantedSetting::CompactAt { point, .. } = wanted else { return None };
        let file = self.settings.file_for(|file| file["autoCompactWindow"].is_u64())?;
        Some(json_text(file, &json!({"autoCompactWindow": (*point + host::RESERVE).0})))
    }
}
