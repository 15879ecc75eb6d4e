//! The items that make up a context.

use serde::{Deserialize, Serialize};

use crate::model::collections::Name;
use crate::model::content::ToolAction;
use crate::model::id::{Digest, RecordId, Serial, ToolCallId};
use crate::model::shell::AskedLines;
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
    /// For an item that came back after a dip, the last turn of that dip. Otherwise zero.
    pub returned_after: u64,
    pub source: ItemSource,
    /// The tool, or the kind of notice.
    pub name: Name,
    pub bytes: u32,
    /// For a result that the host cut, how large it would have been. Otherwise zero.
    pub uncut_bytes: u32,
    /// The length of the item's record, if this is the record's first item.
    pub record_bytes: u32,
    /// Zero until a turn has measured the item.
    pub tokens: Tokens,
    /// The context's running price per token when the item entered.
    pub entry_price: f64,
    pub record: Option<RecordId>,
    pub tool: Option<ToolUse>,
    /// What a result holds of each file that was read.
    pub reads: Box<[FileLines]>,
    pub missing: Option<Missing>,
    /// Set once the log says that the item is gone. It goes when the next turn shows the new size.
    pub leaving: Option<LeaveReason>,
}

impl Item {
    /// The item has been carried by every turn after this one.
    pub fn entered_after(&self) -> u64 {
        self.turn.max(self.returned_after)
    }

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
    /// The tool runs shell commands.
    pub is_shell: bool,
    /// The call may have changed something.
    pub may_change: bool,
    /// Set on the result of a batch of commands, if files that it printed make up most of it.
    pub is_mostly_reads: bool,
    /// Set on a result that comes from a subagent, whichever tool fetched it.
    pub is_report: bool,
}

/// A stretch of a file that a call asks for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AskedRead {
    pub file: Digest,
    pub lines: AskedLines,
}

/// A stretch of a file that a result holds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FileLines {
    pub file: Digest,
    /// `None` if it is not known which lines they are.
    pub lines: Option<LineRange>,
    /// The read went from the file's first line to its end.
    pub is_whole: bool,
}

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineRange {
    pub first: u32,
    pub last: u32,
}

impl LineRange {
    /// Stands for a file's last line, in a range that is counted from there.
    pub const END: u32 = u32::MAX;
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
    /// The call is of shell commands that do no more than read and look.
    pub only_looks: bool,
    pub reads: Vec<AskedRead>,
    pub serial: Serial,
    /// The turn that made the call.
    pub turn: u64,
    pub line: u64,
}
