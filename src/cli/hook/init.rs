//! The settings that make a host run `ctxrot hook`.

use serde_json::{Map, json};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum HookHost {
    Claude,
}

const CLAUDE_EVENTS: [&str; 7] = [
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "PreCompact",
    "SessionEnd",
];
const TIMEOUT_SECONDS: u64 = 10;

impl HookHost {
    pub fn snippet(self) -> String {
        let events = match self {
            Self::Claude => CLAUDE_EVENTS,
        };
        let hook = json!({"type": "command", "command": "ctxrot hook", "timeout": TIMEOUT_SECONDS});
        let mut hooks = Map::new();
        for event in events {
            hooks.insert(event.into(), json!([{"hooks": [hook]}]));
        }
        format!("{:#}\n", json!({"hooks": hooks}))
    }
}
