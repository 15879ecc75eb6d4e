//! What a user can set in a host to make its sessions cheaper, and what they have set.

#[cfg(test)]
mod tests;

use std::path::Path;

use serde_json::{Value, json};

use super::host_settings::HostSettings;
use crate::model::controls::{CacheLifetime, OutputCap, SettingText, Switchable, WantedSetting};
use crate::model::units::Tokens;

/// A share of the window is rounded to one part in this many.
const SHARE_STEPS: f64 = 10_000.0;

/// One host's settings, as they were read for one session's log, project and model.
///
/// Only `text_for` is required. The other methods default to a host that has no such setting. Every
/// text is pasted into the real client by a scenario in `checks/conformance`.
pub trait HostControls: Send + Sync {
    /// The lifetime that the user has set, if any.
    fn cache_lifetime(&self) -> Option<CacheLifetime> {
        None
    }

    /// The cap in force: the user's, or else the current client's default.
    fn output_cap(&self) -> Option<OutputCap> {
        None
    }

    /// The cap that the text for [`WantedSetting::OutputCap`] gives. Hosts round and limit it.
    fn output_cap_of(&self, _bytes: u64) -> Option<OutputCap> {
        None
    }

    /// What the settings say of fast or priority mode, if anything.
    fn asks_for_premium(&self) -> Option<bool> {
        None
    }

    fn is_off(&self, _kind: Switchable, _name: &str) -> bool {
        false
    }

    /// Whether some setting takes this out of the model's context.
    fn can_switch_off(&self, _kind: Switchable, _name: &str) -> bool {
        false
    }

    /// Whether a replayed compaction has been seen to match this host's bill.
    fn compacts_as_replayed(&self) -> bool {
        false
    }

    /// The host cannot be made to compact below this.
    fn least_compaction_point(&self) -> Tokens {
        Tokens::ZERO
    }

    /// The text, and the file in which no other setting overrides it. `None` if the host has no
    /// such setting, or if no one text in one file would take effect.
    fn text_for(&self, wanted: &WantedSetting) -> Option<SettingText>;
}

pub fn share_of_window(point: Tokens, window: Tokens) -> f64 {
    (point.share_of(window) * SHARE_STEPS).round() / SHARE_STEPS
}

/// The text that sets `key` in `section` of a JSON file, for the file in which that takes effect.
pub fn section_text(
    settings: &HostSettings,
    section: &str,
    key: &str,
    value: &Value,
) -> Option<SettingText> {
    let file = settings.file_for(|file| !file[section][key].is_null())?;
    Some(json_text(file, &json!({section: {key: value}})))
}

/// The members of the JSON object `members`, one on each line.
pub fn json_text(file: &Path, members: &Value) -> SettingText {
    let mut lines = Vec::new();
    for (key, value) in members.as_object().into_iter().flatten() {
        lines.push(member(key, value));
    }
    SettingText { file: file.to_owned(), text: lines.join(",\n") }
}

fn member(key: &str, value: &Value) -> String {
    format!("{}: {}", Value::from(key), spaced(value))
}

/// JSON on one line, with a space after each colon and comma so that the line can be wrapped.
fn spaced(value: &Value) -> String {
    match value {
        Value::Object(object) => {
            let members: Vec<String> = object.iter().map(|(key, of)| member(key, of)).collect();
            format!("{{{}}}", members.join(", "))
        }
        Value::Array(list) => format!("[{}]", Vec::from_iter(list.iter().map(spaced)).join(", ")),
        _ => value.to_string(),
    }
}
