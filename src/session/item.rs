//! The pieces that make up a context.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::event::{ContentKind, ToolAction};
use crate::model::id::Digest;
use crate::model::units::{Name, Tokens};

/// Where an item came from.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The system prompt and tool definitions.
    Startup,
    Summary,
    Prompt,
    Notice,
    Thinking,
    Reply,
    ToolCall,
    ToolResult,
    Image,
    /// Measured growth that nothing in the log explains.
    #[default]
    Unattributed,
}

impl Source {
    pub fn of(body: &ContentKind) -> Self {
        match body {
            ContentKind::Prompt { .. } => Self::Prompt,
            ContentKind::Reply(_) => Self::Reply,
            ContentKind::Thinking => Self::Thinking,
            ContentKind::ToolCall(_) => Self::ToolCall,
            ContentKind::ToolResult(_) => Self::ToolResult,
            ContentKind::Image { .. } => Self::Image,
            ContentKind::Notice(_) => Self::Notice,
            ContentKind::Summary => Self::Summary,
        }
    }

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Startup => "startup",
            Self::Summary => "summary",
            Self::Prompt => "prompt",
            Self::Notice => "notice",
            Self::Thinking => "thinking",
            Self::Reply => "reply",
            Self::ToolCall => "tool_call",
            Self::ToolResult => "tool_result",
            Self::Image => "image",
            Self::Unattributed => "unattributed",
        }
    }

    pub fn is_model_output(self) -> bool {
        matches!(self, Self::Thinking | Self::Reply | Self::ToolCall)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Item {
    /// Rises with each item.
    pub serial: u64,
    pub line: u64,
    /// The turn that it followed or came from. The next one is the first to carry it.
    pub turn: u64,
    pub source: Source,
    /// The tool, or the kind of notice.
    pub name: Name,
    pub bytes: u32,
    /// Its share of the length of its record.
    pub record_bytes: u32,
    pub tokens: Tokens,
    /// The context's running price per token when the item entered.
    pub entry_price: f64,
    pub record: Option<Digest>,
    pub tool: Option<ToolUse>,
    /// The parent record or tool call that the log lacks.
    pub missing: Option<Digest>,
    /// Set once the log says that it is gone. It goes when the next turn shows the new size.
    pub leaving: Option<Exit>,
}

/// What a call and its result have in common.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ToolUse {
    pub call: Digest,
    pub target: Digest,
    pub action: ToolAction,
    pub failed: bool,
    /// The lines of the file that a read returned.
    pub lines: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exit {
    Compacted,
    /// Cleared, rewound or dropped, by the log's account.
    Cleared,
}

/// An item, or a part of one, that has left the context.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Departure {
    pub item: Item,
    /// The last turn that carried it.
    pub last_turn: u64,
}

/// A call that has no result yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenCall {
    pub tool: Name,
    pub target: Box<str>,
    pub usage: ToolUse,
    pub input_hash: Digest,
    pub changes_files: bool,
    pub serial: u64,
    pub turn: u64,
    pub line: u64,
}
