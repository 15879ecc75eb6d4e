//! The main thread's context: its size, its limits, what fills it, and its compactions.

use serde::Serialize;

use crate::model::collections::Name;
use crate::model::removal::CompactionTrigger;
use crate::model::source::ItemSource;
use crate::model::units::{Tokens, Usd};

/// The main thread's context.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ContextReport {
    pub tokens: Option<Tokens>,
    /// `tokens` is an estimate, as no turn has followed the last compaction.
    pub provisional: bool,
    pub first_tokens: Option<Tokens>,
    pub peak_tokens: Option<Tokens>,
    pub window: Option<Tokens>,
    pub window_source: Option<LimitSource>,
    /// `tokens` as a percentage of `window`.
    pub percent: Option<f64>,
    /// The part of `window` that the host will use, which is where its own gauge is full.
    pub usable_window: Option<Tokens>,
    /// `tokens` as a percentage of `usable_window`. Screens and `--alert` go by this.
    pub usable_percent: Option<f64>,
    /// What is left until `compact_at`, as a percentage of it.
    pub until_compact_percent: Option<f64>,
    pub compact_at: Option<Tokens>,
    pub compact_at_source: Option<LimitSource>,
    /// Largest first. The tokens add up to `tokens`.
    pub composition: Vec<SourceShare>,
    /// Context over the session, as the peaks of up to 64 equal runs of turns.
    pub growth: Vec<Tokens>,
    /// Falls of over 50,000 tokens that the log does not mark as compactions.
    pub falls: Vec<FallReport>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FallReport {
    pub line: u64,
    pub before_tokens: Tokens,
    pub after_tokens: Tokens,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CompactionReport {
    pub line: u64,
    /// `auto`, `manual`, or `inferred` from a fall in context.
    pub trigger: Option<CompactionTrigger>,
    pub before_tokens: Option<Tokens>,
    /// The context of the next turn or, until there is one, an estimate.
    pub after_tokens: Option<Tokens>,
}

/// From one compaction to the next. Turns and cost include the subagents that ran meanwhile.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct EpochReport {
    pub turns: u64,
    pub peak_tokens: Option<Tokens>,
    pub cost_usd: Option<Usd>,
    pub drift_ratio: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LimitSource {
    /// A flag, variable or the config file.
    Setting,
    /// The host itself, its settings or its own list of models.
    Host,
    Log,
    /// The price table.
    Model,
    /// The session outgrew the model's standard window.
    Inferred,
    /// An automatic compaction in this session.
    Observed,
    /// The host's usual behaviour.
    Default,
    Classic,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SourceShare {
    pub source: ItemSource,
    #[serde(flatten)]
    pub amount: Amount,
    /// By tool, kind of notice, or part of `startup`, largest first.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Part {
    pub name: Name,
    #[serde(flatten)]
    pub amount: Amount,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Amount {
    pub tokens: Tokens,
    pub count: u64,
    /// Its share of the input-side cost of every turn that carried it.
    pub cost_usd: Option<Usd>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Forecast {
    pub turns_left: Option<u64>,
    pub low: Option<u64>,
    pub high: Option<u64>,
    /// In tokens.
    pub growth_per_turn: Option<f64>,
}

impl Amount {
    /// Counts one more item. The cost stays unknown until an item has one.
    pub fn add(&mut self, tokens: Tokens, cost: Option<Usd>) {
        self.tokens += tokens;
        self.count += 1;
        if let Some(cost) = cost {
            self.cost_usd = Some(self.cost_usd.unwrap_or_default() + cost);
        }
    }
}
