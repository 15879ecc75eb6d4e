//! Every response of many sessions, each counted once.

use std::cmp::Reverse;
use std::path::PathBuf;

use crate::metric::cost;
use crate::metric::profile::Profile;
use crate::metric::waste::{self, Waste};
use crate::model::id::Digest;
use crate::model::units::{Map, Name, Time};
use crate::read::Reader;
use crate::session::turn::{Billed, Turn};

/// One session's part in the totals.
pub struct Spending {
    origin: Origin,
    responses: Vec<Response>,
    waste: Vec<Waste>,
}

pub struct Origin {
    started: Option<Time>,
    path: PathBuf,
    pub format: &'static str,
    pub project: Option<String>,
}

pub struct Response {
    id: Digest,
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
        let origin = Origin {
            started: session.facts.started,
            path: reader.path().to_owned(),
            format: reader.format_name(),
            project: session.facts.project().map(Into::into),
        };
        Self { origin, responses, waste: waste.unwrap_or_default() }
    }
}

#[derive(Default)]
pub struct Account {
    pub origins: Vec<Origin>,
    pub responses: Distinct<Response>,
    pub waste: Distinct<Waste>,
    pub warnings: Vec<String>,
}

impl Account {
    /// What is already here goes to the session that started first, then by path, and keeps its
    /// fullest copy. So the order of adding changes nothing.
    pub fn add(&mut self, spending: Spending) {
        self.origins.push(spending.origin);
        let rank = |response: &Response| {
            let (call, evidence) = (&response.call, (response.side_turns, response.is_short));
            (call.usage.total(), call.dollars(), Reverse(response.time), evidence)
        };
        self.responses.add(spending.responses, &self.origins, |response| response.id, rank);
        self.waste.add(spending.waste, &self.origins, |waste| waste.id, |waste| waste.cost);
    }
}

/// One copy of each thing, with the place of its origin.
pub struct Distinct<T> {
    /// A list for each origin, of what was first seen there. One list would be copied as it grew.
    lists: Vec<Vec<(usize, T)>>,
    places: Map<Digest, (u32, u32)>,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { lists: Vec::new(), places: Map::default() }
    }
}

impl<T> Distinct<T> {
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.lists.iter().flatten().map(|(origin, thing)| (*origin, thing))
    }

    /// `things` are those of the last of `origins`.
    fn add<Rank: Ord>(
        &mut self,
        things: Vec<T>,
        origins: &[Origin],
        id: impl Fn(&T) -> Digest,
        rank: impl Fn(&T) -> Rank,
    ) {
        let own = self.lists.len();
        let seniority = |at: &usize| (origins[*at].started, &origins[*at].path);
        self.lists.push(Vec::with_capacity(things.len()));
        for thing in things {
            let next = (own as u32, self.lists[own].len() as u32);
            let (list, index) = *self.places.entry(id(&thing)).or_insert(next);
            match self.lists[list as usize].get_mut(index as usize) {
                None => self.lists[own].push((own, thing)),
                Some((origin, known)) => {
                    *origin = std::cmp::min_by_key(*origin, own, seniority);
                    if rank(&thing) > rank(known) {
                        *known = thing;
                    }
                }
            }
        }
        self.lists[own].shrink_to_fit();
    }
}
