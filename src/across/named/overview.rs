//! Several breakdowns of one period's spending, from one read.

use super::calls::{self, CallLedger};
use super::carried::{self, CarriedLedger};
use crate::across::spending::{Spending, SpendingQuery};
use crate::across::usage::{UsageQuery, usage_report};
use crate::format::Detail;
use crate::read::catalog::Catalog;
use crate::read::settings::ReadSettings;
use crate::report::overview::SpendingOverview;
use crate::report::usage::Breakdown;

/// `query_by` gives the same period and filters for any breakdown.
pub fn read(
    catalog: &Catalog,
    mut settings: ReadSettings,
    query_by: impl Fn(Breakdown) -> UsageQuery,
) -> SpendingOverview {
    settings.detail = Detail::Sizes;
    let wanted = SpendingQuery { since: query_by(Breakdown::Day).period.start, with_waste: false };
    let (spending, ledgers) = Spending::read_with(catalog, &settings, wanted, |read| {
        let carried = [Breakdown::Source, Breakdown::Tool].map(|by| CarriedLedger::of(read, by));
        (CallLedger::of(read, Breakdown::Session), carried)
    });
    let mut sessions = Vec::new();
    let mut sources = Vec::new();
    let mut tools = Vec::new();
    for (session, [source, tool]) in ledgers {
        sessions.push(session);
        sources.push(source);
        tools.push(tool);
    }
    let rows_by = |by| usage_report(&spending, &query_by(by)).rows;
    SpendingOverview {
        days: rows_by(Breakdown::Day),
        sources: carried::rows(&sources, &spending, &query_by(Breakdown::Source)),
        tools: carried::rows(&tools, &spending, &query_by(Breakdown::Tool)),
        projects: rows_by(Breakdown::Project),
        models: rows_by(Breakdown::Model),
        sessions: calls::rows(&sessions, &spending, &query_by(Breakdown::Session)),
    }
}
