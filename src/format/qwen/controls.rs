//! Qwen Code's settings that bear on cost. Its logs do not list skills or servers, so `audit`
//! cannot tell which of those go unused.

use super::host;
use crate::format::controls::{HostControls, section_text, share_of_window};
use crate::format::host_settings::{HostQuery, HostSettings};
use crate::model::controls::{OutputCap, SettingText, WantedSetting};

const OUTPUT_THRESHOLD: &str = "truncateToolOutputThreshold";
const DEFAULT_SHELL_BYTES: i64 = 30_000;
/// This much of the start and the end of a larger output is kept.
const PREVIEW_BYTES: u64 = 4_000;
/// The notes on a cut, with the path of the file that has the whole output.
const NOTES_BYTES: u64 = 500;

struct QwenControls {
    settings: HostSettings,
}

pub fn read(query: &HostQuery<'_>) -> Box<dyn HostControls> {
    Box::new(QwenControls { settings: host::settings(query) })
}

impl HostControls for QwenControls {
    fn output_cap(&self) -> Option<OutputCap> {
        let threshold = self.settings.get(|file| file["tools"][OUTPUT_THRESHOLD].as_i64());
        self.output_cap_of(threshold.unwrap_or(DEFAULT_SHELL_BYTES).try_into().ok()?)
    }

    /// Zero turns the cap off. The setting also shortens reads and searches, by rules of their
    /// own, which are not replayed.
    fn output_cap_of(&self, bytes: u64) -> Option<OutputCap> {
        let kept_bytes = bytes.min(PREVIEW_BYTES) + NOTES_BYTES;
        let cap = OutputCap { bytes: bytes.max(kept_bytes), kept_bytes, shell_only: true };
        (bytes > 0).then_some(cap)
    }

    fn text_for(&self, wanted: &WantedSetting) -> Option<SettingText> {
        match *wanted {
            WantedSetting::CompactAt { point, window }
                if !point.is_zero() && point < window - host::RESERVE =>
            {
                section_text(
                    &self.settings,
                    "context",
                    "autoCompactThreshold",
                    &share_of_window(point, window).into(),
                )
            }
            WantedSetting::OutputCap { bytes } if bytes > 0 => {
                section_text(&self.settings, "tools", OUTPUT_THRESHOLD, &bytes.into())
            }
            _ => None,
        }
    }
}
