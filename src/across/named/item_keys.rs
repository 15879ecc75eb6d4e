//! The rows that an item, or a subagent's turn, is counted in.

use super::row_key::RowKey;
use crate::metric::origin::{self, OriginKind};
use crate::model::event::Stamp;
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::report::usage::Breakdown;
use crate::session::history::History;
use crate::session::item::Item;
use crate::session::turn::Turn;

pub const OUTPUT: RowKey = RowKey::Remainder("output");
/// Advisors, web searches, and costs that a log does not itemise.
pub const OTHER_CHARGES: RowKey = RowKey::Remainder("other charges");
const STARTUP: RowKey = RowKey::Remainder("startup");
const OTHER_CONTEXT: RowKey = RowKey::Remainder("other context");
const SUBAGENT_TURNS: RowKey = RowKey::Remainder("subagent turns");

/// Shares that fall short of the whole by less than this do so by rounding.
const ROUNDING: f64 = 1e-9;

/// A part of an item, and the row that it is counted in.
pub struct KeyedPart {
    pub key: RowKey,
    pub share: f64,
    pub is_listing: bool,
}

/// The shares add up to 1.
pub fn parts_of_item(item: &Item, history: &History, by: Breakdown) -> Vec<KeyedPart> {
    let mut parts = Vec::new();
    if let Some(kind) = origin_kind(by) {
        for part in origin::parts(item, history).into_iter().filter(|part| part.kind == kind) {
            let key = RowKey::Name(part.name);
            parts.push(KeyedPart { key, share: part.share, is_listing: part.is_listing });
        }
    } else if let Some(name) = whole_name(item, history, by) {
        parts.push(KeyedPart { key: RowKey::Name(name.into()), share: 1.0, is_listing: false });
    }
    let share = 1.0 - parts.iter().map(|part| part.share).sum::<f64>();
    if share > ROUNDING {
        let key = if item.source == ItemSource::Startup { STARTUP } else { OTHER_CONTEXT };
        parts.push(KeyedPart { key, share, is_listing: false });
    }
    parts
}

fn origin_kind(by: Breakdown) -> Option<OriginKind> {
    match by {
        Breakdown::File => Some(OriginKind::File),
        Breakdown::Mcp => Some(OriginKind::Mcp),
        Breakdown::Skill => Some(OriginKind::Skill),
        Breakdown::Hook => Some(OriginKind::Hook),
        Breakdown::Instructions => Some(OriginKind::Instructions),
        Breakdown::Subagent => Some(OriginKind::Subagent),
        _ => None,
    }
}

/// Nothing says which command of a batch printed what, so a batch is named after all of them.
fn whole_name(item: &Item, history: &History, by: Breakdown) -> Option<String> {
    let name = match by {
        Breakdown::Source => item.source.name().to_owned(),
        Breakdown::Tool if item.tool.is_some() => item.name.to_string(),
        Breakdown::Command => {
            let mut commands = history.label(item)?.commands.clone();
            commands.order();
            commands.join(" + ")
        }
        _ => return None,
    };
    (!name.is_empty()).then_some(name)
}

/// Only the bill of a subagent's turns is kept. It goes to what started the subagent.
pub fn key_of_subagent_turn(turn: &Turn, history: &History, by: Breakdown) -> RowKey {
    if let Some(starter) = turn.thread.subagent().and_then(|id| history.names.of_agent(id))
        && origin_kind(by) == Some(starter.kind)
    {
        return RowKey::Name(history.names.listed_name(starter).clone());
    }
    key_of_subagent_type(history.stamps.of(turn.id), by).unwrap_or(SUBAGENT_TURNS)
}

/// The row of the turns that have `stamp`, if they are a subagent's and the rows are subagents.
pub fn key_of_subagent_type(stamp: Option<&Stamp>, by: Breakdown) -> Option<RowKey> {
    let name = &stamp?.subagent_type;
    (by == Breakdown::Subagent && !name.is_empty()).then(|| RowKey::Name(name.clone()))
}
