//! A session's cost as a tree: by source, then tool, then file. Notices go by their named parts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::layers::layer_of;
use crate::model::source::ItemSource;
use crate::model::units::Usd;
use crate::report::detail::Flame;
use crate::report::explain::{Explanation, ItemRow};

const MOST_CHILDREN: usize = 12;

/// The roots, costliest first. `explanation` lists every item that was ever in context.
pub fn flame(explanation: &Explanation) -> Vec<Flame> {
    let mut roots = branches(explanation.items.iter().collect(), 0);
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

/// The branch that `item` is on at `depth`, if the tree goes that deep for it.
fn branch_name(item: &ItemRow, depth: usize) -> Option<&str> {
    match depth {
        0 => Some(item.source.name()),
        1 if item.source == ItemSource::Notice => item.parts.first().map(|part| part.kind.name()),
        2 if item.source == ItemSource::Notice => match item.parts.as_slice() {
            [only] => Some(&only.name),
            _ => None,
        },
        1 => item.tool.as_deref(),
        2 => item.file.as_deref(),
        _ => None,
    }
}

fn branches(items: Vec<&ItemRow>, depth: usize) -> Vec<Flame> {
    let mut groups = BTreeMap::<&str, Vec<&ItemRow>>::new();
    for item in items {
        if let Some(name) = branch_name(item, depth) {
            groups.entry(name).or_default().push(item);
        }
    }
    let mut all = Vec::new();
    for (name, items) in groups {
        all.push(Flame {
            name: if depth == 0 { name.replace('_', " ") } else { name.to_owned() },
            layer: Some(layer_of(items[0].source)),
            cost_usd: items.iter().filter_map(|item| item.cost_usd).sum(),
            tokens: items.iter().map(|item| item.tokens).sum(),
            children: branches(items, depth + 1),
        });
    }
    sort(&mut all);
    if all.len() > MOST_CHILDREN {
        let rest = all.split_off(MOST_CHILDREN - 1);
        all.push(Flame {
            name: format!("{} more", rest.len()),
            layer: rest[0].layer,
            cost_usd: rest.iter().map(|branch| branch.cost_usd).sum(),
            tokens: rest.iter().map(|branch| branch.tokens).sum(),
            children: Vec::new(),
        });
    }
    all
}

fn sort(branches: &mut [Flame]) {
    branches.sort_by_key(|branch| Reverse((branch.cost_usd, branch.tokens)));
}
