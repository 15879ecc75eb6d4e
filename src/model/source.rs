//! Where an item of the context came from.

use serde::{Deserialize, Serialize};

use super::content::ContentKind;

/// Where an item came from.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, schemars(rename = "Source"))]
pub enum ItemSource {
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

impl ItemSource {
    pub fn of(kind: &ContentKind) -> Self {
        match kind {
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

    /// The source's name in JSON.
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
