//! The conventions of a log format that the fold and the metrics have to know.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialect {
    /// Without markers, a large fall in context is taken for a compaction.
    pub marks_compactions: bool,
    /// A compaction that is inferred from such a fall took requests that the log does not show.
    pub hides_compaction_requests: bool,
    /// The request for a summary has a system prompt of its own, so it reads nothing from the cache.
    #[serde(default)]
    pub summarises_uncached: bool,
    /// The host's own totals can leave calls out, so they lift no lower bound.
    #[serde(default)]
    pub has_partial_totals: bool,
    /// A compaction leaves the system prompt and the tools as they were, and the log lacks the text
    /// that it keeps. So that text is sized by what the next turn measures beyond `startup`.
    #[serde(default)]
    pub keeps_startup: bool,
    /// The context is the path from the root to the latest record, so a record whose parent is an
    /// earlier one leaves a branch behind. In other logs only a prompt can do that.
    pub is_tree: bool,
    /// A file can hold several sessions.
    pub many_sessions: bool,
    /// Later session ids in a file are its parents'.
    pub keeps_first_id: bool,
    /// Response ids are unique only within a session.
    pub has_local_ids: bool,
    /// Read by `session/order.rs` alone.
    pub usage_position: UsagePosition,
    pub reply_style: ReplyStyle,
}

/// Where a log puts a response's usage.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UsagePosition {
    BeforeContent,
    AfterContent,
}

/// What a log's replies are, which decides the text that repetition is scored on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReplyStyle {
    /// A coding agent's remarks. Its work is in its tool calls.
    Remarks,
    /// A framework's completions, which may spell out fields and tool calls.
    Recorded,
    /// The Python ctxrot's completions, which are scored as that package does.
    Exported,
}

impl Dialect {
    /// One session a file, usage before content, and no compaction markers.
    pub const PLAIN: Self = Self {
        marks_compactions: false,
        hides_compaction_requests: false,
        summarises_uncached: false,
        has_partial_totals: false,
        keeps_startup: false,
        is_tree: false,
        many_sessions: false,
        keeps_first_id: false,
        has_local_ids: false,
        usage_position: UsagePosition::BeforeContent,
        reply_style: ReplyStyle::Remarks,
    };
}
