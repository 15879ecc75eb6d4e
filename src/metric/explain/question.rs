//! What `explain` is asked.

use std::cmp::Reverse;

use clap::ValueEnum;

use crate::model::origin::OriginKind;
use crate::model::units::{Tokens, Usd};

#[derive(Clone, Copy, Default)]
pub struct Question {
    /// How many items and groups to list; 0 is all.
    pub top: usize,
    /// A turn of the main thread, from 1. Without one, the question is about the present.
    pub at: Option<u64>,
    pub by: Option<Grouping>,
    pub order: Order,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Order {
    /// Size, among the items in context
    #[default]
    Tokens,
    /// Cost so far, among all items, compacted ones included
    Cost,
}

impl Order {
    /// A key that sorts the largest or costliest first.
    pub(super) fn rank(self, tokens: Tokens, cost: Option<Usd>) -> Reverse<(Option<Usd>, Tokens)> {
        match self {
            Self::Tokens => Reverse((None, tokens)),
            Self::Cost => Reverse((cost, tokens)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Grouping {
    Tool,
    File,
    Source,
    Phase,
    Agent,
    Mcp,
    Skill,
    Hook,
    Instructions,
    Subagent,
}

impl Grouping {
    /// The kind of part that the groups are named after, if an item can be in several.
    pub(super) fn origin_kind(self) -> Option<OriginKind> {
        match self {
            Self::Mcp => Some(OriginKind::Mcp),
            Self::Skill => Some(OriginKind::Skill),
            Self::Hook => Some(OriginKind::Hook),
            Self::Instructions => Some(OriginKind::Instructions),
            Self::Subagent => Some(OriginKind::Subagent),
            Self::Tool | Self::File | Self::Source | Self::Phase | Self::Agent => None,
        }
    }
}
