//! What one line or turn of a session holds, and why it was flagged.

use serde::Serialize;

use super::agent::Agent;
use super::cache::Miss;
use super::context::FallReport;
use super::drift::Tangent;
use super::explain::{CompactionEffect, ItemRow, Jump};
use super::health::NoiseKind;
use super::loops::Loop;
use super::schema_version::SchemaVersion;
use super::stats::SessionInfo;
use super::turns::TurnRow;
use crate::model::collections::Name;
use crate::model::units::Usd;

/// The output of `ctxrot show --json`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Shown {
    pub schema_version: SchemaVersion,
    pub session: SessionInfo,
    /// The line that was asked for or, with `--turn`, that of the turn's usage.
    pub line: u64,
    /// The responses that are on the line, or that wrote one of `items`.
    pub turns: Vec<TurnRow>,
    /// What the line holds, with the other half of each call or result, in the order of the log.
    /// A turn's own line has all that the turn wrote, and a compaction's has its summary.
    pub items: Vec<ShownItem>,
    /// What other commands say of these turns and items.
    pub flags: Vec<Flag>,
    /// Set if the line holds no turn, and nothing that a model was sent or wrote.
    pub unsent: Option<UnsentLine>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShownItem {
    #[serde(flatten)]
    pub row: ItemRow,
    /// `main`, or a subagent's id. What a subagent's item has cost is not known.
    pub agent: Agent,
    /// The log that holds the item, if the session goes on over several, each with its own lines.
    pub log: Option<String>,
    /// No turn has been sent the item, so its `tokens` are estimated from its bytes alone.
    pub unmeasured: bool,
    #[serde(flatten)]
    pub excerpt: Excerpt,
}

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Excerpt {
    /// The text or, if it was cut, its head. A call's is its arguments, as `name: value` lines.
    /// Null if the log does not have it.
    pub text: Option<String>,
    /// How much lies between `text` and `text_tail`. With `--full` this is 0.
    pub omitted_bytes: u64,
    pub text_tail: Option<String>,
}

/// One reason for which a command points at a line.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "flag", rename_all = "snake_case")]
pub enum Flag {
    /// The item at `line` stopped helping the model.
    Noise {
        line: u64,
        kind: NoiseKind,
        /// The item was noise in the turns after this one.
        after_turn: u64,
        /// The read, write or retry that made it so.
        because_of_line: Option<u64>,
        /// What it cost to carry in those turns, with the rest of its call and result.
        cost_usd: Option<Usd>,
    },
    /// The read at `line` has half or more of an earlier one, which was still in context.
    RepeatedRead {
        line: u64,
        earlier_line: u64,
    },
    /// The read at `line` is of a file that a compaction had just dropped.
    ReadAfterCompaction {
        line: u64,
        compaction_line: u64,
    },
    /// The item at `line` has 4,096 bytes or more, and this place among all items by cost.
    LargeItem {
        line: u64,
        rank: usize,
        item_count: usize,
    },
    /// The result at `line` is an error.
    Error {
        line: u64,
    },
    Loop(Loop),
    Tangent(Tangent),
    /// The turn at `line` has much the same wording as an earlier one, by `analyze`.
    Repetition {
        line: u64,
        earlier_line: Option<u64>,
        ngram_jaccard: f64,
    },
    CacheMiss(Miss),
    /// One of the turns in which the context grew most.
    Jump(Jump),
    /// One of the costliest turns.
    CostlyTurn {
        turn: u64,
        rank: usize,
    },
    Compaction(CompactionEffect),
    /// The context fell sharply, and the log marks no compaction.
    Fall(FallReport),
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct UnsentLine {
    /// What the line is, in words.
    pub holds: String,
    /// The record's type, and after a slash that of the message in it.
    pub record_type: Option<Name>,
    /// The nearest line with a turn, or with something that a model was sent or wrote.
    pub nearest_line: Option<u64>,
}
