//! The event for one piece of what the model was sent, or wrote.

use serde::{Deserialize, Serialize};

use super::collections::Name;
use super::id::{Digest, ToolCallId};
use super::origin::ContentNames;
use super::overlap::Wording;
use super::shell::{CommandEffect, ShellCall};
use super::units::Tokens;

/// The kind of notice for a command that a person gave the host.
pub const COMMAND: &str = "command";

/// The kind of notice for a command that stands for a skill, whose text the host adds next.
pub const SKILL_COMMAND: &str = "skill_command";

/// The kind of notice for text in the user's role that no person is known to have typed. If a
/// prompt of the same size follows, the two are one.
pub const USER_ROLE_TEXT: &str = "user_role_text";

/// The kind of notice for the host's own text in the user's role, if nothing says what it is.
pub const HOST_MESSAGE: &str = "host_message";

/// The kind of notice for the text of a skill.
pub const SKILL: &str = "skill";

/// The kind of notice for files such as `CLAUDE.md` and `AGENTS.md`.
pub const INSTRUCTIONS: &str = "instructions";

/// The kind of notice for the report of a subagent, or of a command that ran in the background.
pub const TASK_NOTIFICATION: &str = "task_notification";

/// The words with which a tool's name says that it changes something, as `create_issue` does.
const CHANGING_VERBS: [&str; 16] = [
    "create", "update", "delete", "remove", "add", "set", "send", "post", "push", "merge", "write",
    "edit", "move", "save", "deploy", "execute",
];

/// Whether a notice of this kind is a command that a person gave.
pub fn is_command(kind: &str) -> bool {
    kind == COMMAND || kind == SKILL_COMMAND
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub kind: ContentKind,
    pub size: Size,
    /// Set where a format writes the same content more than once: only the first copy counts.
    #[serde(rename = "copy")]
    pub key: Option<Digest>,
    /// Kept only for the readers that keep a history.
    #[serde(default)]
    pub names: Option<Box<ContentNames>>,
    /// Kept only for the commands that show text.
    #[serde(skip)]
    pub text: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub bytes: u64,
    /// A tokenizer's count, where one was asked for.
    pub tokens: Option<Tokens>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ContentKind {
    /// What a person typed. The hash ignores case and spacing, and is set for long prompts only.
    Prompt {
        hash: Option<Digest>,
        opening: Box<str>,
    },
    /// With its wording, in formats whose loops show in the text and not in tool calls.
    Reply(Option<Wording>),
    Thinking,
    ToolCall(ToolCall),
    ToolResult(ToolResult),
    /// `size.bytes` is the length of the image's base64.
    Image {
        pixels: Option<(u32, u32)>,
        /// The call whose result holds the image.
        call: Option<ToolCallId>,
    },
    /// Text that the host injected, by kind.
    Notice(Name),
    /// What a compaction left in place of the history.
    Summary,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    pub id: Option<ToolCallId>,
    /// The id as the log spells it, kept along with text.
    #[serde(skip)]
    pub logged_id: Option<Box<str>>,
    pub tool: Name,
    pub action: ToolAction,
    /// The file, command or query that the call is about, shortened.
    pub target: Box<str>,
    /// A hash of the whole target, or of the input where there is none.
    pub target_hash: Digest,
    pub input_hash: Digest,
    /// The input was not logged, so nothing says that another call was about the same thing.
    pub is_opaque: bool,
    /// The call is a command that changes files.
    pub changes_files: bool,
    /// Paths as written. For a tool that reads, writes or edits, the first is the file.
    pub paths: Vec<Box<str>>,
    /// Where the call ran, if not in the session's current directory.
    pub workdir: Option<Box<str>>,
    /// A worktree that the call creates.
    pub new_worktree: Option<Box<str>>,
    /// Set for a shell tool.
    pub shell: Option<Box<ShellCall>>,
}

impl ToolCall {
    /// Whether the call may have changed something, so that its result cannot be had again.
    pub fn may_change(&self) -> bool {
        match (self.action, &self.shell) {
            (ToolAction::Write | ToolAction::Edit, _) => true,
            (_, Some(shell)) => shell.other_effect == Some(CommandEffect::MayChange),
            (_, None) => self.tool.split(['_', '-']).any(|word| CHANGING_VERBS.contains(&word)),
        }
    }

    /// The one file that the call reads, writes or edits, as written.
    pub fn file(&self) -> Option<&str> {
        if let (ToolAction::Read { .. }, Some(shell)) = (self.action, &self.shell) {
            return shell.only_file();
        }
        match self.action {
            ToolAction::Read { .. } | ToolAction::Write | ToolAction::Edit => {
                self.paths.first().map(|path| &**path)
            }
            ToolAction::Spawn | ToolAction::Poll | ToolAction::Other => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolAction {
    Read {
        first_line: u32,
        limit: Option<u32>,
    },
    /// Replaces a whole file.
    Write,
    Edit,
    /// Starts a subagent.
    Spawn,
    /// Waits for something, so the same answer twice is no loop.
    Poll,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolResult {
    /// A result without one answers a call with no id that comes just before it.
    pub call: Option<ToolCallId>,
    /// The tool's name, for formats that log results without calls.
    pub tool: Option<Name>,
    pub failed: bool,
    /// A hash of the text. `None` if it was not logged, or is a user's denial.
    pub hash: Option<Digest>,
    /// For an error long enough to tell from others, a hash that ignores its digits.
    pub error_hash: Option<Digest>,
    pub lines: ResultLines,
    /// The subagent that reported or was launched.
    pub agent: Option<Name>,
    /// That subagent was launched in the background.
    pub agent_runs_on: bool,
    pub duration_ms: Option<u64>,
    #[serde(skip)]
    pub error: Option<Box<str>>,
    /// The log's own estimate of a result that it did not capture.
    pub estimate: Option<Tokens>,
    /// How large the result would have been, where the log says that the host cut it.
    pub uncut_bytes: Option<u64>,
}

/// The lines of text in a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResultLines {
    #[default]
    Unknown,
    Count(u32),
    /// The first and last number of a numbered listing.
    Numbered(u32, u32),
}
