//! An item's named parts as `explain` reports them, and the label that they give a notice.

use std::cmp::Reverse;

use crate::metric::origin::{self, OriginKind};
use crate::model::content::is_command;
use crate::model::order::Order;
use crate::model::paths;
use crate::model::units::{Tokens, Usd};
use crate::report::context::{Amount, Part};
use crate::report::explain::NamedPart;
use crate::session::facts::Facts;
use crate::session::history::History;
use crate::session::item::Item;

/// The parts of `item`, which has `tokens` and has cost `cost`.
pub fn named_parts(
    item: &Item,
    tokens: Tokens,
    cost: Option<Usd>,
    history: &History,
    facts: &Facts,
) -> Vec<NamedPart> {
    let mut named = Vec::new();
    let mut share_so_far = 0.0;
    for part in origin::parts(item, history) {
        // Rounding the running total keeps the parts from adding up to more than the item.
        let before = share_so_far;
        share_so_far = f64::min(before + part.share, 1.0);
        named.push(NamedPart {
            kind: part.kind,
            name: if part.kind.is_path() {
                facts.relative_path(&part.name).into()
            } else {
                part.name
            },
            is_listing: part.is_listing,
            tokens: tokens.times(share_so_far) - tokens.times(before),
            cost_usd: cost.map(|cost| cost.times(share_so_far) - cost.times(before)),
        });
    }
    named
}

/// Such as `skill: review` and `instructions: CLAUDE.md`. `None` for a notice with no named part.
pub fn label_of_notice(item: &Item, parts: &[NamedPart]) -> Option<String> {
    let first = parts.first()?;
    let mut largest_first: Vec<&NamedPart> =
        parts.iter().filter(|part| part.kind == first.kind).collect();
    largest_first.order_by_key(|part| Reverse(part.tokens));
    let names: Vec<String> = largest_first.into_iter().map(with_short_home).collect();
    let what = match (first.kind, first.is_listing) {
        (OriginKind::Skill, true) => return Some(format!("skill listing ({})", names.len())),
        (OriginKind::Subagent, true) => return Some(format!("subagent listing ({})", names.len())),
        (OriginKind::Skill, false) if is_command(&item.name) => "slash command",
        (OriginKind::Skill, false) => "skill",
        (OriginKind::Subagent, false) => "subagent report",
        (OriginKind::Mcp, _) if item.name == "mcp_instructions_delta" => "MCP instructions",
        (OriginKind::Mcp, true) => "MCP listing",
        (OriginKind::Mcp, false) => "MCP result",
        (OriginKind::File, _) if item.name == "edited_text_file" => "changed file",
        (OriginKind::File, _) => "attached file",
        (OriginKind::Instructions, _) => "instructions",
        (OriginKind::Hook, _) => "hook",
    };
    Some(format!("{what}: {}", names.join(", ")))
}

fn with_short_home(part: &NamedPart) -> String {
    match paths::home_of(&part.name) {
        Some(home) if part.kind.is_path() => format!("~{}", &part.name[home.len()..]),
        _ => part.name.to_string(),
    }
}

/// Splits `startup` into `mcp:SERVER` and the like, and `other`. Empty if it has no named part.
pub fn startup_parts(parts: &[NamedPart], startup: Amount) -> Vec<Part> {
    let mut rest = startup;
    let mut split = Vec::new();
    for part in parts {
        let name = compact_str::format_compact!("{}:{}", part.kind.name(), part.name);
        let amount = Amount { tokens: part.tokens, cost_usd: part.cost_usd, count: 1 };
        split.push(Part { name, amount });
        rest.tokens -= part.tokens;
        rest.cost_usd = rest.cost_usd.map(|cost| cost - part.cost_usd.unwrap_or_default());
    }
    if !split.is_empty() {
        split.push(Part { name: "other".into(), amount: rest });
    }
    split.order_by_key(|part| Reverse(part.amount.tokens));
    split
}
