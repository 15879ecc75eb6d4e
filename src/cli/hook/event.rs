//! The JSON that a host gives its hooks. Codex uses Claude Code's names for its events, and Gemini
//! CLI has some of its own.

use std::path::PathBuf;

use serde_json::Value;

use crate::cli::host_input::path;
use crate::format::gemini_tool_error;
use crate::model::units::Tokens;

pub struct HookEvent {
    pub kind: EventKind,
    /// The host's own name for the event, which a reply repeats.
    pub name: String,
    pub session_id: String,
    /// The file may not exist yet, and may lack the latest records.
    pub transcript: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub window: Option<Tokens>,
    /// Gemini CLI reports a subagent's tools as if they were its parent's.
    pub may_be_of_subagent: bool,
}

pub enum EventKind {
    /// The user has sent this prompt, and the model has not been asked yet.
    Prompt(String),
    /// A tool has run.
    ToolDone(Option<ToolError>),
    /// The agent has finished its reply.
    Stopped,
    BeforeCompaction,
    Resumed,
    /// The user has cleared this session, and the next is about to start.
    EndedByClear,
    /// Gemini CLI drops what this event's answer has for the model, so that must wait for a prompt.
    StartedByClear {
        reaches_model: bool,
    },
}

pub struct ToolError {
    pub tool: String,
    pub call_id: Option<String>,
    pub text: String,
}

impl HookEvent {
    /// `None` for an event that never gets an answer. A subagent's are among those, since the
    /// transcript that they name is its parent's.
    pub fn of(payload: &Value) -> Option<Self> {
        let text = |key: &str| payload[key].as_str().unwrap_or_default();
        if !text("agent_id").is_empty() {
            return None;
        }
        let name = text("hook_event_name");
        // Only Gemini CLI gives the time, and only Codex the turn.
        let is_gemini = payload["timestamp"].is_string();
        let is_codex = payload["turn_id"].is_string();
        let kind = match (name, text("source"), text("reason")) {
            ("UserPromptSubmit" | "BeforeAgent", ..) => {
                EventKind::Prompt(text("prompt").to_owned())
            }
            ("PostToolUse", ..) => EventKind::ToolDone(None),
            ("PostToolUseFailure", ..) => EventKind::ToolDone(tool_error(payload)),
            ("AfterTool", ..) => EventKind::ToolDone(error_in_gemini_response(payload)),
            ("Stop" | "AfterAgent", ..) => EventKind::Stopped,
            ("PreCompact", ..) if !is_codex => EventKind::BeforeCompaction,
            ("SessionStart", "resume", _) => EventKind::Resumed,
            ("SessionStart", "clear", _) => EventKind::StartedByClear { reaches_model: !is_gemini },
            ("SessionEnd", _, "clear") => EventKind::EndedByClear,
            _ => return None,
        };
        let window = payload["context_window"]["context_window_size"].as_u64();
        Some(Self {
            kind,
            name: name.to_owned(),
            session_id: text("session_id").to_owned(),
            transcript: path(&payload["transcript_path"]),
            cwd: path(&payload["cwd"]),
            window: window.filter(|size| *size > 0).map(Tokens),
            may_be_of_subagent: name == "AfterTool",
        })
    }
}

/// A call that the user interrupted did not fail by itself.
fn tool_error(payload: &Value) -> Option<ToolError> {
    if payload["is_interrupt"] == true {
        return None;
    }
    Some(ToolError {
        tool: payload["tool_name"].as_str()?.to_owned(),
        call_id: payload["tool_use_id"].as_str().map(str::to_owned),
        text: payload["error"].as_str()?.to_owned(),
    })
}

fn error_in_gemini_response(payload: &Value) -> Option<ToolError> {
    let tool = payload["tool_name"].as_str()?;
    let response = &payload["tool_response"];
    let error = response["error"]["message"].as_str();
    let text = error.or(response["llmContent"].as_str())?;
    let text = gemini_tool_error(tool, text, error.is_some())?;
    Some(ToolError { tool: tool.to_owned(), call_id: None, text: text.to_owned() })
}
