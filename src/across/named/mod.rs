//! Spending by the names that the logs give: of a session, a branch or a client's version, or of
//! what was carried in context. Each session is first made into a ledger, since which of its calls
//! count is known only once all have been read.

mod calls;
mod carried;
mod item_keys;
pub mod overview;
mod row_key;

use self::calls::CallLedger;
use self::carried::CarriedLedger;
use super::spending::{Spending, SpendingQuery};
use super::usage::UsageQuery;
use crate::format::Detail;
use crate::read::catalog::Catalog;
use crate::read::settings::ReadSettings;
use crate::report::usage::{Breakdown, UsageRow};

/// A ledger for each of a [`Spending`]'s sessions, in their order.
pub enum Ledgers {
    Calls(Vec<CallLedger>),
    Carried(Vec<CarriedLedger>),
}

/// Reads the spending, and as much more as a report by `by` needs, which is a breakdown by name.
pub fn read(
    catalog: &Catalog,
    mut settings: ReadSettings,
    query: SpendingQuery,
    by: Breakdown,
) -> (Spending, Ledgers) {
    let needs_items = query.with_waste || !matches!(by, Breakdown::Branch | Breakdown::Version);
    settings.detail = if needs_items { Detail::Sizes } else { Detail::Billing };
    if by.is_carried() {
        let (spending, ledgers) =
            Spending::read_with(catalog, &settings, query, |read| CarriedLedger::of(read, by));
        return (spending, Ledgers::Carried(ledgers));
    }
    let (spending, ledgers) =
        Spending::read_with(catalog, &settings, query, |read| CallLedger::of(read, by));
    (spending, Ledgers::Calls(ledgers))
}

impl Ledgers {
    /// Costliest first, and then the remainders.
    pub fn rows(&self, spending: &Spending, query: &UsageQuery) -> Vec<UsageRow> {
        match self {
            Self::Calls(ledgers) => calls::rows(ledgers, spending, query),
            Self::Carried(ledgers) => carried::rows(ledgers, spending, query),
        }
    }
}
