//! A session's cost as a tree: by source, then tool, then file.

use std::collections::BTreeMap;

use serde::Serialize;

use super::explain::{Explanation, ItemRow};
use crate::metric::strata::layer_of;
use crate::model::units::{Tokens, Usd};

const MOST_CHILDREN: usize = 12;

#[derive(Debug, Default, Serialize)]
pub struct Flame {
    pub name: String,
    /// The chart layer that it belongs to, for its colour.
    pub layer: Option<usize>,
    pub cost_usd: Usd,
    pub tokens: Tokens,
    /// Costliest first.
    pub children: Vec<Flame>,
}

impl Flame {
    /// `explanation` lists every item that was ever in context.
    pub fn of(explanation: &Explanation) -> Vec<Self> {
        let mut roots = branches(explanation.items.iter().collect(), 0);
        let cost = &explanation.cost;
        let others = [
            ("output", cost.output_usd),
            ("subagents", cost.subagents_usd),
            ("other", cost.other_usd),
        ];
        for (name, cost) in others {
            let root = |cost_usd| Self { name: name.into(), cost_usd, ..Self::default() };
            roots.extend(cost.filter(|cost| *cost > Usd::ZERO).map(root));
        }
        roots.sort_by_key(|root| std::cmp::Reverse((root.cost_usd, root.tokens)));
        roots
    }
}

fn branches(items: Vec<&ItemRow>, depth: usize) -> Vec<Flame> {
    let mut groups = BTreeMap::<&str, Vec<&ItemRow>>::new();
    for item in items {
        let names = [Some(item.source.name()), item.tool.as_deref(), item.file.as_deref()];
        names
            .get(depth)
            .into_iter()
            .flatten()
            .for_each(|name| groups.entry(name).or_default().push(item));
    }
    let branch = |(name, items): (&str, Vec<&ItemRow>)| Flame {
        name: if depth == 0 { name.replace('_', " ") } else { name.to_owned() },
        layer: Some(layer_of(items[0].source)),
        cost_usd: items.iter().filter_map(|item| item.cost_usd).sum(),
        tokens: items.iter().map(|item| item.tokens).sum(),
        children: branches(items, depth + 1),
    };
    let mut branches: Vec<_> = groups.into_iter().map(branch).collect();
    branches.sort_by_key(|branch| std::cmp::Reverse((branch.cost_usd, branch.tokens)));
    if branches.len() > MOST_CHILDREN {
        let rest = branches.split_off(MOST_CHILDREN - 1);
        let (cost_usd, tokens) = (
            rest.iter().map(|branch| branch.cost_usd).sum(),
            rest.iter().map(|branch| branch.tokens).sum(),
        );
        branches.push(Flame {
            name: format!("{} more", rest.len()),
            layer: rest[0].layer,
            cost_usd,
            tokens,
            children: Vec::new(),
        });
    }
    branches
}
