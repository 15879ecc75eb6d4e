//! Copilot CLI's settings that bear on cost. No settings file has its point of compaction or its
//! cap on output, and its logs do not list the tools of MCP servers.

use serde_json::json;

use super::files::{CopilotLayout, SESSIONS_FOLDER};
use crate::format::controls::{HostControls, json_text};
use crate::format::host_settings::{HostQuery, HostSettings, SettingsPlaces};
use crate::format::layout::FileLayout;
use crate::model::controls::{SettingText, Switchable, WantedSetting};

const DISABLED_SKILLS: &str = "disabledSkills";

struct CopilotControls {
    settings: HostSettings,
}

pub fn read(query: &HostQuery<'_>) -> Box<dyn HostControls> {
    let places = SettingsPlaces {
        own_logs: CopilotLayout.folders(query.env),
        log_folders: &[SESSIONS_FOLDER],
        user_files: &["settings.json"],
        project_files: &[],
    };
    Box::new(CopilotControls { settings: HostSettings::read(&places, query) })
}

impl HostControls for CopilotControls {
    fn is_off(&self, kind: Switchable, name: &str) -> bool {
        let disabled = self.settings.get(|file| file[DISABLED_SKILLS].as_array());
        kind == Switchable::Skill && disabled.into_iter().flatten().any(|skill| skill == name)
    }

    fn can_switch_off(&self, kind: Switchable, _name: &str) -> bool {
        kind == Switchable::Skill
    }

    fn text_for(&self, wanted: &WantedSetting) -> Option<SettingText> {
        let WantedSetting::Off(switches) = wanted else { return None };
        let mut skills = Vec::new();
        for (kind, name) in switches {
            if !self.can_switch_off(*kind, name) {
                return None;
            }
            skills.push(name);
        }
        Some(json_text(self.settings.user_file()?, &json!({DISABLED_SKILLS: skills})))
    }
}
