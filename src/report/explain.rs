//! What fills the context, and what each item has cost.

use serde::Serialize;

use super::cache::{LikelyCause, MissCause};
use super::context::{Amount, CompactionReport, Part};
use super::health::NoiseKind;
use super::schema_version::SchemaVersion;
use super::stats::SessionInfo;
use crate::model::collections::Name;
use crate::model::origin::OriginKind;
use crate::model::source::ItemSource;
use crate::model::units::{Tokens, Usd};

/// The output of `ctxrot explain --json`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Explanation {
    pub schema_version: SchemaVersion,
    pub session: SessionInfo,
    /// The turn of the main thread that `context` and `items` are as of.
    pub turn: u64,
    pub context: ContextAt,
    /// Over the whole session.
    pub cost: CostSplit,
    /// How many items there are, of which `items` may be only the first.
    pub item_count: usize,
    pub items: Vec<ItemRow>,
    /// With `--by`: all items, grouped.
    pub groups: Option<Vec<Group>>,
    pub phases: Vec<PhaseRow>,
    /// The turns in which the context grew most.
    pub jumps: Vec<Jump>,
    pub costliest_turns: Vec<CostlyTurn>,
    /// The parts of the current `startup`, where the log has the definitions.
    pub startup: Vec<Part>,
    pub compactions: Vec<CompactionEffect>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ContextAt {
    pub tokens: Option<Tokens>,
    pub provisional: bool,
}

/// The parts add up to the total.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CostSplit {
    pub total_usd: Option<Usd>,
    pub lower_bound: bool,
    /// Carrying the main thread's items, those that have left included.
    pub items_usd: Option<Usd>,
    /// The main thread's output.
    pub output_usd: Option<Usd>,
    pub subagents_usd: Option<Usd>,
    /// Advisors, web searches, and costs that the log does not itemise.
    pub other_usd: Option<Usd>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Jump {
    pub turn: u64,
    pub line: u64,
    pub growth_tokens: i64,
    /// The largest item that entered.
    pub cause: Option<ItemRow>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CostlyTurn {
    pub turn: u64,
    pub line: u64,
    pub context_tokens: Tokens,
    pub output_tokens: Tokens,
    pub cost_usd: Usd,
    /// The cause, if it missed the cache.
    pub cache_miss: Option<MissCause>,
    /// For a miss of `unknown` cause: a sign that often goes with one.
    pub likely_cause: Option<LikelyCause>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ItemRow {
    pub line: u64,
    pub source: ItemSource,
    /// The tool and its target, or what else the item is.
    pub label: String,
    pub tool: Option<Name>,
    /// The file that was read, changed or attached, from the session's folder if it is in it.
    pub file: Option<String>,
    /// Its place in `phases`, from 0.
    pub phase: usize,
    /// The first turn that carried it.
    #[serde(skip)]
    pub first_turn: u64,
    pub tokens: Tokens,
    pub bytes: u32,
    pub turns_carried: u64,
    /// Its share of the input-side cost of those turns.
    pub cost_usd: Option<Usd>,
    pub in_context: bool,
    pub noise: Option<NoiseKind>,
    /// The parts of the item that have a name. What they leave of its tokens has none.
    pub parts: Vec<NamedPart>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NamedPart {
    pub kind: OriginKind,
    /// A path is from the session's folder if it is in it.
    pub name: Name,
    /// The part offers a skill, a server or a subagent to the model, and is no use of it.
    pub is_listing: bool,
    pub tokens: Tokens,
    pub cost_usd: Option<Usd>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Group {
    pub name: String,
    #[serde(flatten)]
    pub amount: Amount,
}

/// A named stage, or else the stretch from one human prompt to the next. Turns and cost include
/// the subagents that ran meanwhile.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PhaseRow {
    pub name: String,
    /// The log gave the name. Any other name may be the opening of a prompt.
    pub is_named: bool,
    pub line: u64,
    #[serde(skip)]
    pub first_turn: u64,
    pub turns: u64,
    pub first_tokens: Tokens,
    pub last_tokens: Tokens,
    pub peak_tokens: Tokens,
    pub growth_tokens: i64,
    /// The part of `first_tokens` that earlier phases added.
    pub inherited_tokens: Tokens,
    /// Null if none of its turns has a price.
    pub cost_usd: Option<Usd>,
    /// Some of its turns have no price.
    pub has_unpriced_turns: bool,
    /// What it cost to carry earlier phases' items through this one.
    pub inherited_cost_usd: Option<Usd>,
    /// Its fraction of the session's cost.
    pub share: Option<f64>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "CompactionStory"))]
pub struct CompactionEffect {
    #[serde(flatten)]
    pub compaction: CompactionReport,
    /// Largest first, without `startup`, which comes back.
    pub dropped: Vec<Dropped>,
    /// Files that were dropped, and read again within 20 turns.
    pub reread: Vec<Reread>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Dropped {
    pub source: ItemSource,
    pub tokens: Tokens,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Reread {
    pub file: String,
    pub line: u64,
    pub tokens: Tokens,
}
