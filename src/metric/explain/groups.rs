//! Items summed by tool, file, source, phase or agent, or by the names of their parts.

use std::collections::BTreeMap;

use super::question::{Grouping, Order};
use crate::model::order::Order as _;
use crate::report::agent::Agent;
use crate::report::context::Amount;
use crate::report::cost::CostReport;
use crate::report::explain::{Group, ItemRow};
use crate::session::history::Phase;

/// By agent, a subagent's row is its own context and its whole cost, as subagents are not itemised.
pub fn groups(
    rows: impl Iterator<Item = ItemRow>,
    by: Grouping,
    order: Order,
    cost: &CostReport,
    phases: &[Phase],
) -> Vec<Group> {
    let mut amounts = BTreeMap::<String, Amount>::new();
    for row in rows {
        let mut tokens = row.tokens;
        let mut cost = row.cost_usd;
        for part in row.parts.iter().filter(|part| Some(part.kind) == by.origin_kind()) {
            amounts.entry(part.name.to_string()).or_default().add(part.tokens, part.cost_usd);
            tokens -= part.tokens;
            cost = cost.map(|cost| cost - part.cost_usd.unwrap_or_default());
        }
        if !tokens.is_zero() {
            amounts.entry(group_name(&row, by, phases)).or_default().add(tokens, cost);
        }
    }
    if by == Grouping::Agent {
        for subagent in cost.subagents() {
            let name = match &subagent.label {
                Some(label) => format!("{} {label}", subagent.agent),
                None => subagent.agent.to_string(),
            };
            let context = subagent.context_tokens.unwrap_or_default();
            amounts.entry(name).or_default().add(context, subagent.cost_usd);
        }
    }
    let mut groups: Vec<Group> =
        amounts.into_iter().map(|(name, amount)| Group { name, amount }).collect();
    groups.order_by_key(|group| order.rank(group.amount.tokens, group.amount.cost_usd));
    groups
}

/// An item that has no name of the kind asked for is grouped by its source, in brackets.
fn group_name(row: &ItemRow, by: Grouping, phases: &[Phase]) -> String {
    let name = match by {
        Grouping::Tool => row.tool.as_deref(),
        Grouping::File => Some(row.file.as_deref().unwrap_or("(not a file)")),
        Grouping::Source => Some(row.source.name()),
        Grouping::Phase => phases.get(row.phase).map(|phase| phase.name.as_str()),
        Grouping::Agent => Some(Agent::Main.as_str()),
        Grouping::Mcp
        | Grouping::Skill
        | Grouping::Hook
        | Grouping::Instructions
        | Grouping::Subagent => None,
    };
    name.map_or_else(|| format!("({})", row.source.name()), str::to_owned)
}
