//! Every response of many sessions, each counted once.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use crate::metric::cost;
use crate::metric::waste::{self, Waste};
use crate::profile::Profile;
use crate::session::turn::{Billed, Turn};
use crate::transcript::Reader;
use crate::units::{Id, Map, Name, Time};

/// One session's part in the totals.
pub struct Spending {
    started: Option<Time>,
    path: PathBuf,
    pub format: &'static str,
    pub project: Option<String>,
    responses: Vec<Response>,
    waste: Vec<Waste>,
}

pub struct Response {
    id: Id,
    pub time: Option<Time>,
    pub model: Name,
    pub call: Billed,
    pub is_turn: bool,
    /// Its own count is unfinished, or its session made calls that are in no log.
    pub is_short: bool,
    /// Of its session. A copy of a session has fewer, and so is the worse judge of `is_short`.
    side_turns: u32,
}

impl Spending {
    /// `profile` must have kept its history.
    pub fn of(reader: &Reader, profile: &Profile, with_waste: bool) -> Self {
        let (session, timeline) = (&profile.session, profile.history());
        let side_turns = session.side_turns();
        let has_gaps = cost::gaps(session, &side_turns, reader.unreadable()).next().is_some();
        let is_reconciled = session.reconciled_at.is_some();
        let mut responses = Vec::with_capacity(timeline.turns.len() + side_turns.len());
        let mut add = |turn: &Turn, is_turn: bool| {
            responses.extend(turn.calls().enumerate().map(|(number, call)| Response {
                id: session.global_id(turn.id).and_number(number as u64),
                time: turn.time.or(session.facts.started),
                model: session.models[call.model].name.clone(),
                call: *call,
                is_turn: is_turn && number == 0,
                is_short: (has_gaps || turn.placeholder_output) && !is_reconciled,
                side_turns: side_turns.len() as u32,
            }));
        };
        timeline.turns.iter().for_each(|entry| add(&entry.turn, true));
        side_turns.iter().for_each(|side| add(&side.turn, true));
        session.unattributed().for_each(|call| add(call, false));
        let waste = with_waste.then(|| {
            waste::waste(session, timeline, &profile.cache, &profile.loops, &profile.drift)
        });
        Self {
            started: session.facts.started,
            path: reader.path().to_owned(),
            format: reader.format_name(),
            project: session.facts.project().map(Into::into),
            responses,
            waste: waste.unwrap_or_default(),
        }
    }
}

/// Which session a response or a waste counts for, and where its fullest copy is.
#[derive(Clone, Copy)]
struct Claim {
    owner: u32,
    holder: u32,
    index: u32,
}

#[derive(Default)]
pub struct Account {
    pub sessions: Vec<Spending>,
    responses: Map<Id, Claim>,
    waste: Map<Id, Claim>,
    pub warnings: Vec<String>,
}

impl Account {
    /// What is already here goes to the session that started first, then by path, and keeps its
    /// fullest copy. So the order of adding changes nothing.
    pub fn add(&mut self, spending: Spending) {
        self.sessions.push(spending);
        let rank = |response: &Response| {
            let call = &response.call;
            let evidence = (response.side_turns, response.is_short);
            (call.usage.total(), call.dollars(), Reverse(response.time), evidence)
        };
        claim(&mut self.responses, &self.sessions, |of| &of.responses, |it| it.id, rank);
        claim(&mut self.waste, &self.sessions, |of| &of.waste, |it| it.id, |it| it.cost);
    }

    /// Each with the place in `sessions` of the one that it counts for.
    pub fn responses(&self) -> impl Iterator<Item = (usize, &Response)> {
        self.responses.values().map(|claim| claim.resolve(&self.sessions, |of| &of.responses))
    }

    pub fn waste(&self) -> impl Iterator<Item = (usize, &Waste)> {
        self.waste.values().map(|claim| claim.resolve(&self.sessions, |of| &of.waste))
    }
}

impl Claim {
    fn resolve<T>(self, sessions: &[Spending], list: fn(&Spending) -> &[T]) -> (usize, &T) {
        (self.owner as usize, &list(&sessions[self.holder as usize])[self.index as usize])
    }
}

/// Enters the `list` of the last of `sessions`.
fn claim<T, Rank: Ord>(
    claims: &mut Map<Id, Claim>,
    sessions: &[Spending],
    list: fn(&Spending) -> &[T],
    id: impl Fn(&T) -> Id,
    rank: impl Fn(&T) -> Rank,
) {
    let own = sessions.len() as u32 - 1;
    let seniority = |at: &u32| (sessions[*at as usize].started, &sessions[*at as usize].path);
    for (index, copy) in (0..).zip(list(&sessions[own as usize])) {
        let new = Claim { owner: own, holder: own, index };
        match claims.entry(id(copy)) {
            Entry::Vacant(place) => {
                place.insert(new);
            }
            Entry::Occupied(mut place) => {
                let known = *place.get();
                let is_fuller = rank(copy) > rank(known.resolve(sessions, list).1);
                let owner = std::cmp::min_by_key(known.owner, own, seniority);
                place.insert(Claim { owner, ..if is_fuller { new } else { known } });
            }
        }
    }
}
