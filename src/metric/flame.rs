//! A session's cost as trees. `explanation` lists every item that was ever in context, and each
//! level is costliest first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::layers::layer_of;
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::model::units::Usd;
use crate::report::detail::Flame;
use crate::report::explain::{Explanation, ItemRow};

/// The branch that an item is on at a depth, if the tree goes that deep for it.
type BranchName = fn(&ItemRow, usize) -> Option<String>;

/// By source, then tool, then file. Notices go by their named parts. The roots add up to the total.
pub fn by_source(explanation: &Explanation) -> Vec<Flame> {
    let mut roots = branches(explanation.items.iter().collect(), 0, name_by_source);
    let cost = &explanation.cost;
    let beside_items =
        [("output", cost.output_usd), ("subagents", cost.subagents_usd), ("other", cost.other_usd)];
    for (name, cost) in beside_items {
        if let Some(cost_usd) = cost
            && cost_usd > Usd::ZERO
        {
            roots.push(Flame { name: name.into(), cost_usd, ..Flame::default() });
        }
    }
    sort(&mut roots);
    roots
}

/// One root for each file, split by the way in which it came into the context.
pub fn by_file(explanation: &Explanation) -> Vec<Flame> {
    branches(explanation.items.iter().collect(), 0, name_by_file)
}

fn name_by_source(item: &ItemRow, depth: usize) -> Option<String> {
    let name = match depth {
        0 => item.source.name(),
        1 if item.source == ItemSource::Notice => item.parts.first()?.kind.name(),
        2 if item.source == ItemSource::Notice => match item.parts.as_slice() {
            [only] => &only.name,
            _ => return None,
        },
        1 => item.tool.as_deref()?,
        2 => item.file.as_deref()?,
        _ => return None,
    };
    Some(name.to_owned())
}

fn name_by_file(item: &ItemRow, depth: usize) -> Option<String> {
    match (depth, &item.tool) {
        (0, _) => item.file.clone(),
        (1, Some(tool)) if item.source == ItemSource::ToolCall => Some(format!("{tool} calls")),
        (1, Some(tool)) => Some(format!("{tool} results")),
        (1, None) => Some("notices".to_owned()),
        _ => None,
    }
}

fn branches(items: Vec<&ItemRow>, depth: usize, name_of: BranchName) -> Vec<Flame> {
    let mut groups = BTreeMap::<String, Vec<&ItemRow>>::new();
    for item in items {
        if let Some(name) = name_of(item, depth) {
            groups.entry(name).or_default().push(item);
        }
    }
    let mut all = Vec::new();
    for (name, items) in groups {
        let layer = layer_of(items[0].source);
        all.push(Flame {
            is_file: items[0].file.as_ref() == Some(&name),
            name,
            layer: items.iter().all(|item| layer_of(item.source) == layer).then_some(layer),
            cost_usd: items.iter().filter_map(|item| item.cost_usd).sum(),
            tokens: items.iter().map(|item| item.tokens).sum(),
            children: branches(items, depth + 1, name_of),
        });
    }
    sort(&mut all);
    all
}

fn sort(branches: &mut [Flame]) {
    branches.order_by_key(|branch| Reverse((branch.cost_usd, branch.tokens)));
}
