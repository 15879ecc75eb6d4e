//! The items that make up a context.

use serde::{Deserialize, Serialize};

use crate::model::collections::Name;
use crate::model::content::ToolAction;
use crate::model::id::{Digest, RecordId, Serial, ToolCallId};
use crate::model::source::ItemSource;
use crate::model::units::Tokens;

/// One prompt, reply, tool call, result, image or notice, or a stretch of tokens that the log does
/// not show.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Item {
    pub serial: Serial,
    pub line: u64,
    /// The turn that the item followed or came from. The next turn is the first to carry it.
    pub turn: u64,
    pub source: ItemSource,
    /// The tool, or the kind of notice.
    pub name: Name,
    pub bytes: u32,
    /// The length of the item's record, if this is the record's first item.
    pub record_bytes: u32,
    /// Zero until a turn has measured the item.
    pub tokens: Tokens,
    /// The context's running price per token when the item entered.
    pub entry_price: f64,
    pub record: Option<RecordId>,
    pub tool: Option<ToolUse>,
    pub missing: Option<Missing>,
    /// Set once the log says that the item is gone. It goes when the next turn shows the new size.
    pub leaving: Option<LeaveReason>,
}

impl Item {
    /// The id of the tool call that this item is, or is the result of.
    pub fn tool_call(&self) -> Option<ToolCallId> {
        self.tool.map(|tool| tool.call)
    }
}

/// What an item refers to, and the log lacks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Missing {
    Parent(RecordId),
    Call(ToolCallId),
}

/// What a tool call and its result have in common.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ToolUse {
    pub call: ToolCallId,
    /// The same for two calls about one file, command or query.
    pub target: Digest,
    pub action: ToolAction,
    /// Set on the result only.
    pub failed: bool,
    /// The lines of the file that a read returned.
    pub lines: Option<LineRange>,
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineRange {
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LeaveReason {
    Compacted,
    /// Cleared or rewound by the log's account, or thinking that the model does not keep.
    Cleared,
}

/// An item, or a part of one, that has left the context.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Departure {
    pub item: Item,
    /// The last turn that carried the item.
    pub last_turn: u64,
}

/// A tool call that has no result yet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenCall {
    pub tool: Name,
    pub target: Box<str>,
    pub tool_use: ToolUse,
    pub input_hash: Digest,
    pub changes_files: bool,
    pub serial: Serial,
    /// The turn that made the call.
    pub turn: u64,
    pub line: u64,
}
