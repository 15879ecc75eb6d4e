//! Gemini CLI's settings that bear on cost.

use super::host;
use crate::format::controls::{HostControls, section_text, share_of_window};
use crate::format::host_settings::{HostQuery, HostSettings};
use crate::model::controls::{OutputCap, SettingText, WantedSetting};

const OUTPUT_THRESHOLD: &str = "truncateToolOutputThreshold";
const DEFAULT_OUTPUT_BYTES: i64 = 40_000;
/// The notes on a cut, with the path of the file that has the whole output.
const NOTES_BYTES: u64 = 280;

struct GeminiControls {
    settings: HostSettings,
}

pub fn read(query: &HostQuery<'_>) -> Box<dyn HostControls> {
    Box::new(GeminiControls { settings: host::settings(query) })
}

impl HostControls for GeminiControls {
    fn output_cap(&self) -> Option<OutputCap> {
        let threshold = self.settings.get(|file| file["tools"][OUTPUT_THRESHOLD].as_i64());
        self.output_cap_of(threshold.unwrap_or(DEFAULT_OUTPUT_BYTES).try_into().ok()?)
    }

    /// The start and the end of a larger output are kept. Zero turns the cap off.
    fn output_cap_of(&self, bytes: u64) -> Option<OutputCap> {
        let kept_bytes = bytes.saturating_add(NOTES_BYTES);
        (bytes > 0).then_some(OutputCap { bytes: kept_bytes, kept_bytes, shell_only: true })
    }

    fn text_for(&self, wanted: &WantedSetting) -> Option<SettingText> {
        match wanted {
            WantedSetting::CompactAt { point, window } if !point.is_zero() && point < window => {
                let share = share_of_window(*point, *window);
                section_text(&self.settings, "model", "compressionThreshold", &share.into())
            }
            WantedSetting::OutputCap { bytes } if *bytes > 0 => {
                section_text(&self.settings, "tools", OUTPUT_THRESHOLD, &(*bytes).into())
            }
            _ => None,
        }
    }
}
