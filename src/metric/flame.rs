//! A session's cost as trees, each level costliest first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::layers::layer_of;
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::model::units::Usd;
use crate::report::detail::Flame;
use crate::report::explain::{CostSplit, ItemRow};

/// The branch that an item is on at a depth, if the tree goes that deep for it.
type BranchName = fn(&ItemRow, usize) -> Option<String>;

/// The trees of the items so far. Every item that was ever in context is to be added, costliest first.
#[derive(Default)]
pub struct Flames {
    by_source: Branches,
    by_file: Branches,
}

#[derive(Default)]
struct Branches(BTreeMap<String, Branch>);

struct Branch {
    /// Without its name and its children.
    sums: Flame,
    children: Branches,
}

impl Flames {
    pub fn add(&mut self, item: &ItemRow) {
        self.by_source.add(item, 0, name_by_source);
        self.by_file.add(item, 0, name_by_file);
    }

    /// One root for each file, split by the way in which it came into the context.
    pub fn by_file(&self) -> Vec<Flame> {
        self.by_file.flames()
    }

    /// By source, then tool, then file. Notices go by their named parts. The roots add up to the total.
    pub fn by_source(&self, cost: &CostSplit) -> Vec<Flame> {
        let mut roots = self.by_source.flames();
        let beside_items = [
            ("output", cost.output_usd),
            ("subagents", cost.subagents_usd),
            ("other", cost.other_usd),
        ];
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

impl Branches {
    fn add(&mut self, item: &ItemRow, depth: usize, name_of: BranchName) {
        let Some(name) = name_of(item, depth) else { return };
        let layer = Some(layer_of(item.source));
        let is_file = item.file.as_ref() == Some(&name);
        let Branch { sums, children } = self.0.entry(name).or_insert_with(|| Branch {
            sums: Flame { is_file, layer, ..Flame::default() },
            children: Self::default(),
        });
        if sums.layer != layer {
            sums.layer = None;
        }
        sums.cost_usd += item.cost_usd.unwrap_or_default();
        sums.tokens += item.tokens;
        children.add(item, depth + 1, name_of);
    }

    fn flames(&self) -> Vec<Flame> {
        let mut all = Vec::new();
        for (name, Branch { sums, children }) in &self.0 {
            all.push(Flame { name: name.clone(), children: children.flames(), ..*sums });
        }
        sort(&mut all);
        all
    }
}

fn sort(branches: &mut [Flame]) {
    branches.order_by_key(|branch| Reverse((branch.cost_usd, branch.tokens)));
}
