//! The events that take items out of the context.

use super::id::{RecordId, ToolCallId};
use super::named::open_enum;
use super::units::Tokens;

#[derive(Debug, PartialEq)]
pub enum Removal {
    Compaction(CompactionMarker),
    /// The results of these calls were cleared.
    Results(Vec<ToolCallId>),
    /// This record and everything after it.
    From(RecordId),
    /// Everything, with no summary.
    All,
}

/// What a log says of a compaction.
#[derive(Debug, Default, PartialEq)]
pub struct CompactionMarker {
    pub trigger: Option<CompactionTrigger>,
    pub before: Option<Tokens>,
    /// What is left, apart from the system prompt and tools.
    pub after: Option<Tokens>,
    /// Records from before the compaction that stay in context.
    pub preserved: Vec<RecordId>,
    /// The first of a run of records, up to the compaction, that stays in context.
    pub preserved_from: Option<RecordId>,
}

open_enum! {
    /// What started a compaction.
    CompactionTrigger {
        /// The host, by itself.
        Auto = "auto",
        /// The log has no marker, and the context fell sharply.
        Inferred = "inferred",
    }
}
