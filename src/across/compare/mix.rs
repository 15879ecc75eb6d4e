//! The agents and models behind a side's turns, which move its cost by themselves.

use std::collections::BTreeMap;

use crate::model::collections::Map;
use crate::model::order::Order;
use crate::model::units::rounded;
use crate::report::compare::TurnShare;

/// Two mixes differ if at least this share of the turns would have to move to make them equal.
const LEAST_DIFFERENCE: f64 = 0.2;

/// The largest share first. Spellings that `name_of` gives one name are one share.
pub fn shares(turns: &Map<&str, u64>, name_of: impl Fn(&str) -> String) -> Vec<TurnShare> {
    let total: u64 = turns.values().sum();
    let mut by_name = BTreeMap::<String, u64>::new();
    for (spelling, count) in turns {
        *by_name.entry(name_of(spelling)).or_default() += count;
    }
    let mut shares = Vec::new();
    for (name, count) in by_name {
        shares.push(TurnShare { name, share: rounded(count as f64 / total as f64) });
    }
    shares.order_by(|x, y| y.share.total_cmp(&x.share));
    shares
}

pub fn differ(a: &[TurnShare], b: &[TurnShare]) -> bool {
    let mut in_common = 0.0;
    for of_a in a {
        if let Some(of_b) = b.iter().find(|of_b| of_b.name == of_a.name) {
            in_common += of_a.share.min(of_b.share);
        }
    }
    rounded(1.0 - in_common) >= LEAST_DIFFERENCE
}
