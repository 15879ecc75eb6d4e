//! Carried cost by name, over the turns that count.
//!
//! As in `metric/item_cost.rs`, a turn's input side is shared among the items that it was sent, by
//! size. A turn counts if it lies in the period, and is not a copy of an older session's:
//!
//! ```text
//! a name's cost = Σ over its items of tokens × Σ over the counted turns (input side / context)
//! ```
//!
//! The tokens of each bucket are shared in the same way. The shares are rounded so that they add up
//! to the counted turns exactly.

use indexmap::IndexSet;

use super::item_keys::{self, OTHER_CHARGES, OUTPUT};
use super::row_key::{self, RowKey};
use crate::across::session_spending::call_id;
use crate::across::spending::{Spending, SpentSum};
use crate::across::spent_call::SpentCall;
use crate::across::usage::UsageQuery;
use crate::model::collections::{Map, Set};
use crate::model::id::Digest;
use crate::model::units::{Tokens, Usd};
use crate::model::usage::{Cost, Tally, Usage};
use crate::read::session::ReadSession;
use crate::report::usage::{Breakdown, UsageRow};
use crate::session::history::History;

/// What one session carried, and when.
#[derive(Default)]
pub struct CarriedLedger {
    session: Digest,
    /// The main thread's turns in order, each as its call's id and its context.
    turns: Vec<(Digest, Tokens)>,
    /// Each row, and whether it is the row's listings that are meant.
    keys: IndexSet<(RowKey, bool)>,
    stays: Vec<Stay>,
    /// The calls that are not itemised, each with its index in `keys`.
    whole_calls: Vec<(Digest, usize)>,
}

/// Tokens of one key that the turns after `entered_after` carried, up to `last_turn`.
struct Stay {
    key: u32,
    entered_after: u32,
    last_turn: u32,
    tokens: f64,
}

impl CarriedLedger {
    pub fn of(read: &ReadSession<'_, History>, by: Breakdown) -> Self {
        let session = &read.profile.session;
        let history = read.history;
        let mut ledger = Self { session: Digest::of(read.info().id), ..Self::default() };
        for turn in session.subagent_turns() {
            let key = item_keys::key_of_subagent_turn(turn, history, by);
            ledger.add_whole_call(call_id(session, turn, 0), key);
        }
        // Some agents log a subagent as a session of its own.
        if let Some(key) = item_keys::key_of_subagent_type(history.stamps.last(), by) {
            for turn in history.main_turns() {
                ledger.add_whole_call(call_id(session, turn, 0), key.clone());
            }
            return ledger;
        }
        for turn in history.main_turns() {
            ledger.turns.push((call_id(session, turn, 0), turn.context));
        }
        for span in history.spans(&session.context) {
            if !span.was_ever_carried() || span.item.tokens.is_zero() {
                continue;
            }
            for part in item_keys::parts_of_item(span.item, history, by) {
                let stay = Stay {
                    key: ledger.keys.insert_full((part.key, part.is_listing)).0 as u32,
                    entered_after: span.item.entered_after() as u32,
                    last_turn: span.last_turn as u32,
                    tokens: part.share * span.item.tokens.0 as f64,
                };
                ledger.add_stay(stay);
            }
        }
        ledger
    }

    fn add_whole_call(&mut self, id: Digest, key: RowKey) {
        let index = self.keys.insert_full((key, false)).0;
        self.whole_calls.push((id, index));
    }

    /// Most items of a turn have no name, and one stay does for them all.
    fn add_stay(&mut self, stay: Stay) {
        let place = |stay: &Stay| (stay.key, stay.entered_after, stay.last_turn);
        match self.stays.last_mut() {
            Some(last) if place(last) == place(&stay) => last.tokens += stay.tokens,
            _ => self.stays.push(stay),
        }
    }

    /// The part that each key has of the sum of `amount` over the `counted` turns.
    fn shares(
        &self,
        counted: &[Option<&SpentCall>],
        amount: impl Fn(&SpentCall) -> u64,
    ) -> Vec<u64> {
        let mut total = 0_u64;
        let mut per_token = 0.0;
        let mut running = vec![per_token];
        for (call, (_, context)) in counted.iter().zip(&self.turns) {
            let of_turn = call.map_or(0, &amount);
            total = total.saturating_add(of_turn);
            per_token += of_turn as f64 / context.0.max(1) as f64;
            running.push(per_token);
        }
        let mut weights = vec![0.0; self.keys.len()];
        for stay in &self.stays {
            let per_token = running[stay.last_turn as usize] - running[stay.entered_after as usize];
            weights[stay.key as usize] += stay.tokens * per_token;
        }
        let mut shares: Vec<Tokens> =
            weights.into_iter().map(|weight| Tokens(weight.ceil() as u64)).collect();
        Tokens(total).apportion(&mut shares);
        shares.into_iter().map(|share| share.0).collect()
    }

    /// The input side of the `counted` turns, for each key.
    fn input_sides(&self, counted: &[Option<&SpentCall>]) -> Vec<Tally> {
        let input = self.shares(counted, |call| call.usage.input.0);
        let reads = self.shares(counted, |call| call.usage.cache_read.0);
        let writes = self.shares(counted, |call| call.usage.cache_write.0);
        let cost = self.shares(counted, |call| input_side(call).nanodollars());
        let unpriced = self.shares(counted, |call| match call.cost {
            Some(_) => 0,
            None => call.usage.prompt().0,
        });
        let mut tallies = Vec::with_capacity(self.keys.len());
        for key in 0..self.keys.len() {
            let usage = Usage {
                input: Tokens(input[key]),
                cache_read: Tokens(reads[key]),
                cache_write: Tokens(writes[key]),
                ..Usage::default()
            };
            tallies.push(Tally {
                usage,
                cost: Cost { input_usd: Usd::from_nanodollars(cost[key]), ..Cost::default() },
                priced_calls: (cost[key] > 0).into(),
                unpriced_calls: (unpriced[key] > 0).into(),
                ..Tally::default()
            });
        }
        tallies
    }
}

fn input_side(call: &SpentCall) -> Usd {
    call.cost.unwrap_or_default().input_side()
}

#[derive(Default)]
struct CarriedGroup {
    sum: SpentSum,
    listing: Usd,
    sessions: Set<Digest>,
}

#[derive(Default)]
struct CarriedGroups(Map<RowKey, CarriedGroup>);

impl CarriedGroups {
    /// The group of `key`, which `ledger`'s session has a part in.
    fn of(&mut self, key: &RowKey, ledger: &CarriedLedger) -> &mut CarriedGroup {
        let group = self.0.entry(key.clone()).or_default();
        group.sessions.insert(ledger.session);
        group
    }

    fn add_turns(&mut self, ledger: &CarriedLedger, counted: &[Option<&SpentCall>]) {
        for ((key, is_listing), tally) in ledger.keys.iter().zip(ledger.input_sides(counted)) {
            if tally.usage.total().is_zero() && tally.cost.total().is_zero() {
                continue;
            }
            let group = self.of(key, ledger);
            group.sum.tally += tally;
            if *is_listing {
                group.listing += tally.cost.total();
            }
        }
        for &call in counted.iter().flatten() {
            let usage = Usage { output: call.usage.output, ..Usage::default() };
            let cost =
                call.cost.map(|cost| Cost { output_usd: cost.output_usd, ..Cost::default() });
            let mut output = call.clone();
            output.usage = usage;
            output.cost = cost;
            self.of(&OUTPUT, ledger).sum.add(&output);

            let other_usd = call.cost.unwrap_or_default().other_usd;
            if !other_usd.is_zero() {
                let cost = Cost { other_usd, ..Cost::default() };
                self.of(&OTHER_CHARGES, ledger).sum.tally +=
                    Tally::of_call(Usage::default(), Some(cost));
            }
        }
    }
}

pub fn rows(ledgers: &[CarriedLedger], spending: &Spending, query: &UsageQuery) -> Vec<UsageRow> {
    // Each call is taken from its owner's list as it is counted, so none counts twice or not at all.
    let mut uncounted: Vec<Map<Digest, &SpentCall>> = vec![Map::default(); ledgers.len()];
    for (id, owner, call) in query.wanted_calls(spending) {
        uncounted[owner].insert(id, call);
    }
    let mut groups = CarriedGroups::default();
    for (ledger, mut calls) in ledgers.iter().zip(uncounted) {
        if !ledger.stays.is_empty() {
            let mut counted = Vec::with_capacity(ledger.turns.len());
            for (id, _) in &ledger.turns {
                counted.push(calls.remove(id));
            }
            groups.add_turns(ledger, &counted);
        }
        for (id, key) in &ledger.whole_calls {
            if let Some(call) = calls.remove(id) {
                groups.of(&ledger.keys[*key].0, ledger).sum.add(call);
            }
        }
        for call in calls.into_values() {
            groups.of(&OTHER_CHARGES, ledger).sum.add(call);
        }
    }
    let mut rows = Vec::with_capacity(groups.0.len());
    for (key, group) in groups.0 {
        let mut row = key.row(&group.sum);
        row.sessions = Some(group.sessions.len() as u64);
        if query.by.has_listings() && !row.is_remainder && row.totals.cost_usd.is_some() {
            row.listing_usd = Some(group.listing);
        }
        rows.push(row);
    }
    row_key::sort(&mut rows);
    rows
}
