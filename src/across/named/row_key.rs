//! What a row is called, and the order of rows.

use std::cmp::Reverse;

use crate::across::spending::SpentSum;
use crate::across::usage::usage_sum;
use crate::model::collections::Name;
use crate::model::order::Order;
use crate::report::usage::UsageRow;

/// A name from a log cannot be taken for a remainder, however it is spelled.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum RowKey {
    Name(Name),
    /// What has no name of the kind that was asked for.
    Remainder(&'static str),
}

impl RowKey {
    /// `remainder`, if `name` is empty.
    pub fn named_or(name: &str, remainder: &'static str) -> Self {
        if name.is_empty() { Self::Remainder(remainder) } else { Self::Name(name.into()) }
    }

    pub fn row(&self, sum: &SpentSum) -> UsageRow {
        match self {
            Self::Name(name) => UsageRow::new(name.to_string(), usage_sum(sum)),
            Self::Remainder(name) => UsageRow {
                is_remainder: true,
                ..UsageRow::new(format!("({name})"), usage_sum(sum))
            },
        }
    }
}

pub fn sort(rows: &mut [UsageRow]) {
    rows.order_by_key(|row| (row.is_remainder, Reverse(row.totals.cost_usd), row.key.clone()));
}
