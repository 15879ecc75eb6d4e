//! The settings that make a host run `ctxrot hook`.

use serde_json::{Map, Value, json};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum HookHost {
    /// Claude Code, for ~/.claude/settings.json
    Claude,
    /// Codex, for ~/.codex/hooks.json
    Codex,
    /// Gemini CLI, for ~/.gemini/settings.json
    Gemini,
}

const CLAUDE_EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "PreCompact",
    "SessionEnd",
];
/// Codex ends no session at a `/clear`, and lets no hook add to a compaction's request.
const CODEX_EVENTS: &[&str] = &["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"];
/// Gemini CLI lets no hook add to a compaction's request.
const GEMINI_EVENTS: &[&str] =
    &["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd"];

const TIMEOUT_SECONDS: u64 = 10;
/// Codex otherwise cuts the middle out of a note of over 10,000 bytes. It counts four to a token.
const CODEX_NOTE_TOKENS: u64 = 10_000;

impl HookHost {
    pub fn snippet(self) -> String {
        let events = match self {
            Self::Claude => CLAUDE_EVENTS,
            Self::Codex => CODEX_EVENTS,
            Self::Gemini => GEMINI_EVENTS,
        };
        let mut hooks = Map::new();
        for &event in events {
            hooks.insert(event.into(), json!([{"hooks": [self.hook(event)]}]));
        }
        format!("{:#}\n", json!({"hooks": hooks}))
    }

    fn hook(self, event: &str) -> Value {
        let mut hook =
            json!({"type": "command", "command": "ctxrot hook", "timeout": TIMEOUT_SECONDS});
        match self {
            Self::Codex if event == "SessionStart" => {
                hook["additionalContextLimit"] = CODEX_NOTE_TOKENS.into();
            }
            // Gemini CLI takes milliseconds.
            Self::Gemini => hook["timeout"] = (TIMEOUT_SECONDS * 1000).into(),
            Self::Claude | Self::Codex => {}
        }
        hook
    }
}
