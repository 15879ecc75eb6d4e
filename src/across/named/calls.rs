//! Billed calls by session, by branch or by the client's version.

use super::row_key::{self, RowKey};
use crate::across::session_spending::call_id;
use crate::across::spending::{Spending, SpentSum};
use crate::across::usage::UsageQuery;
use crate::model::collections::{Map, Set};
use crate::model::event::Stamp;
use crate::model::id::Digest;
use crate::model::order::Order;
use crate::read::session::ReadSession;
use crate::report::usage::{Breakdown, UsageRow};
use crate::session::history::History;

/// The row of each of one session's calls.
pub struct CallLedger {
    usual: RowKey,
    /// The calls that have another row, by their ids among all sessions.
    others: Map<Digest, RowKey>,
    session: Digest,
    title: Option<String>,
}

impl CallLedger {
    pub fn of(read: &ReadSession<'_, History>, by: Breakdown) -> Self {
        let info = read.info();
        let mut ledger = Self {
            usual: RowKey::named_or(&info.id, "unknown session"),
            others: Map::default(),
            session: Digest::of(&info.id),
            title: info.title,
        };
        if by != Breakdown::Session {
            ledger.use_stamps(read, by);
        } else if ledger.title.is_none() {
            ledger.title = read.history.names.first_command.as_ref().map(|name| format!("/{name}"));
        }
        ledger
    }

    fn use_stamps(&mut self, read: &ReadSession<'_, History>, by: Breakdown) {
        let session = &read.profile.session;
        let stamps = &read.history.stamps;
        self.usual = key_of(stamps.last(), by);
        let turns = read.history.main_turns().chain(session.subagent_turns());
        for turn in turns.chain(session.non_turn_calls()) {
            let key = key_of(stamps.of(turn.id).or(stamps.last()), by);
            if key == self.usual {
                continue;
            }
            for number in 0..turn.calls().count() {
                self.others.insert(call_id(session, turn, number), key.clone());
            }
        }
    }
}

fn key_of(stamp: Option<&Stamp>, by: Breakdown) -> RowKey {
    if by == Breakdown::Branch {
        return RowKey::named_or(stamp.map_or("", |stamp| &stamp.branch), "no branch");
    }
    RowKey::named_or(stamp.map_or("", |stamp| &stamp.version), "unknown version")
}

#[derive(Default)]
struct CallGroup {
    sum: SpentSum,
    /// The indexes of the sessions that the calls belong to. One session can have several logs.
    logs: Set<usize>,
}

pub fn rows(ledgers: &[CallLedger], spending: &Spending, query: &UsageQuery) -> Vec<UsageRow> {
    let mut groups = Map::<&RowKey, CallGroup>::default();
    for (id, owner, call) in query.wanted_calls(spending) {
        let ledger = &ledgers[owner];
        let group = groups.entry(ledger.others.get(&id).unwrap_or(&ledger.usual)).or_default();
        group.sum.add(call);
        group.logs.insert(owner);
    }
    let mut rows = Vec::with_capacity(groups.len());
    for (key, group) in groups {
        let mut row = key.row(&group.sum);
        let mut logs: Vec<usize> = group.logs.into_iter().collect();
        logs.order();
        if query.by == Breakdown::Session {
            row.title = logs.iter().find_map(|&log| ledgers[log].title.clone());
            row.project = logs.iter().find_map(|&log| spending.sessions[log].project.clone());
        } else {
            let sessions: Set<Digest> = logs.iter().map(|&log| ledgers[log].session).collect();
            row.sessions = Some(sessions.len() as u64);
        }
        rows.push(row);
    }
    row_key::sort(&mut rows);
    rows
}
