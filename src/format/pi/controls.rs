//! pi's settings that bear on cost. No settings file has its cap on output or its cache's lifetime.

use serde_json::json;

use super::host;
use crate::format::controls::{HostControls, json_text};
use crate::format::host_settings::{HostQuery, HostSettings};
use crate::model::controls::{CacheLifetime, OutputCap, SettingText, WantedSetting};
use crate::model::units::Tokens;

/// 50 KiB of output, and a note.
const OUTPUT_BYTES: u64 = 51_320;
/// A compaction keeps this much of the latest history by default.
const KEPT_RECENT: Tokens = Tokens(20_000);

struct PiControls {
    settings: HostSettings,
    /// The model as the settings name it, with its provider.
    model: String,
    keeps_cache_long: bool,
}

pub fn read(query: &HostQuery<'_>) -> Box<dyn HostControls> {
    Box::new(PiControls {
        settings: host::settings(query),
        model: format!("{}/{}", query.provider, query.model),
        keeps_cache_long: query.env.var("PI_CACHE_RETENTION") == Some("long"),
    })
}

impl HostControls for PiControls {
    fn cache_lifetime(&self) -> Option<CacheLifetime> {
        self.keeps_cache_long.then_some(CacheLifetime::Hour)
    }

    fn output_cap(&self) -> Option<OutputCap> {
        Some(OutputCap { bytes: OUTPUT_BYTES, kept_bytes: OUTPUT_BYTES, shell_only: false })
    }

    fn least_compaction_point(&self) -> Tokens {
        let chosen = self.settings.get(|file| file["compaction"]["keepRecentTokens"].as_u64());
        chosen.map_or(KEPT_RECENT, Tokens)
    }

    /// The reserve is set for the one model, since it may be larger than another's window.
    fn text_for(&self, wanted: &WantedSetting) -> Option<SettingText> {
        let WantedSetting::CompactAt { point, window } = *wanted else { return None };
        if point < self.least_compaction_point() || point >= window {
            return None;
        }
        let model = self.model.as_str();
        let mut compaction =
            json!({"modelOverrides": {model: {"reserveTokens": (window - point).0}}});
        if self.settings.get(|file| file["compaction"]["enabled"].as_bool()) == Some(false) {
            compaction["enabled"] = true.into();
        }
        let file = self.settings.file_for(|file| {
            let present = &file["compaction"];
            present["modelOverrides"][model].is_object() || present["enabled"] == false
        })?;
        Some(json_text(file, &json!({"compaction": compaction})))
    }
}
