//! Counts once what several sessions hold.
//!
//! A fork, a resumed session or a cleaned copy repeats its parent's records, with the same ids.
//! Of all the copies of a thing, the fullest is kept, and it belongs to the session that started
//! first. So the order in which sessions are added does not change what is kept.
//!
//! A caller that writes as it reads cannot wait for that. It adds the oldest session first, and
//! acts on each first copy.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use crate::format;
use crate::model::collections::{Map, Set};
use crate::model::id::Digest;
use crate::model::time::Time;
use crate::read::session::ReadSession;

/// Orders sessions by who has the better claim to what they share. The lesser wins.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seniority {
    /// A stream says less of where and when its session ran than the transcript does.
    is_secondary: bool,
    started: Option<Time>,
    path: PathBuf,
}

impl Seniority {
    pub fn of<H>(session: &ReadSession<'_, H>) -> Self {
        Self::new(session.log.format, session.profile.session.facts.started, session.log.path)
    }

    pub fn new(format: &str, started: Option<Time>, log: &Path) -> Self {
        Self { is_secondary: format::is_secondary(format), started, path: log.to_owned() }
    }
}

/// Drops each of `sessions` that was read from a stream, if another is its transcript. `identify`
/// gives a session's format and its id.
pub fn drop_repeated_streams<T>(sessions: &mut Vec<T>, identify: impl Fn(&T) -> (&str, &str)) {
    let mut in_transcripts = Set::default();
    for (format, id) in sessions.iter().map(&identify) {
        if !format::is_secondary(format) {
            in_transcripts.insert(Digest::of(id));
        }
    }
    sessions.retain(|session| {
        let (format, id) = identify(session);
        !format::is_secondary(format) || !in_transcripts.contains(&Digest::of(id))
    });
}

/// Something of which two sessions can hold copies that differ.
pub trait Copied {
    /// Whether this copy should replace `other`. By default the first copy stays.
    fn is_fuller_than(&self, _other: &Self) -> bool {
        false
    }
}

/// For a caller that needs only to know which copy came first.
impl Copied for () {}

pub struct Deduplicator<T> {
    sessions: Vec<SessionCopies<T>>,
    places: Map<Digest, CopyPlace>,
}

/// What was first seen in one session. One list for all would be copied whenever it grew.
struct SessionCopies<T> {
    seniority: Seniority,
    /// Each thing, with the index of the session that it now belongs to.
    things: Vec<(usize, T)>,
}

#[derive(Clone, Copy)]
struct CopyPlace {
    session: u32,
    index: u32,
}

impl<T> Default for Deduplicator<T> {
    fn default() -> Self {
        Self { sessions: Vec::new(), places: Map::default() }
    }
}

impl<T: Copied> Deduplicator<T> {
    /// Adds the things of one more session, each under its id among all sessions.
    pub fn add_session(&mut self, seniority: Seniority, things: Vec<(Digest, T)>) {
        let session = self.begin_session(seniority);
        self.sessions[session].things.reserve_exact(things.len());
        for (id, thing) in things {
            self.add(session, id, thing);
        }
        self.sessions[session].things.shrink_to_fit();
    }

    /// Returns the new session's index.
    pub fn begin_session(&mut self, seniority: Seniority) -> usize {
        self.sessions.push(SessionCopies { seniority, things: Vec::new() });
        self.sessions.len() - 1
    }

    /// Adds one thing of `session`, and returns whether this is its first copy.
    pub fn add(&mut self, session: usize, id: Digest, thing: T) -> bool {
        let place = match self.places.entry(id) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(vacant) => {
                let things = &mut self.sessions[session].things;
                vacant.insert(CopyPlace { session: session as u32, index: things.len() as u32 });
                things.push((session, thing));
                return true;
            }
        };
        let (owner, _) = self.sessions[place.session as usize].things[place.index as usize];
        let is_senior = self.sessions[session].seniority < self.sessions[owner].seniority;
        let (owner, kept) = &mut self.sessions[place.session as usize].things[place.index as usize];
        if is_senior {
            *owner = session;
        }
        if thing.is_fuller_than(kept) {
            *kept = thing;
        }
        false
    }

    /// One copy of each thing, with the index of its session among those added.
    pub fn distinct(&self) -> impl Iterator<Item = (usize, &T)> {
        let things = self.sessions.iter().flat_map(|session| &session.things);
        things.map(|(owner, thing)| (*owner, thing))
    }

    /// The copy that is kept of the thing `id`, with the index of its session.
    pub fn get(&self, id: Digest) -> Option<(usize, &T)> {
        let place = self.places.get(&id)?;
        let (owner, thing) = &self.sessions[place.session as usize].things[place.index as usize];
        Some((*owner, thing))
    }

    /// The id of each thing, in no order.
    pub fn ids(&self) -> impl Iterator<Item = Digest> {
        self.places.keys().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Copied for u64 {
        fn is_fuller_than(&self, other: &Self) -> bool {
            self > other
        }
    }

    fn started_at(seconds: f64) -> Seniority {
        Seniority {
            is_secondary: false,
            started: Time::from_epoch_seconds(seconds),
            path: PathBuf::new(),
        }
    }

    #[test]
    fn the_fullest_copy_goes_to_the_oldest_session_in_any_order() {
        let parent = (started_at(1.0), vec![(Digest(1), 10_u64)]);
        let fork = (started_at(2.0), vec![(Digest(1), 15), (Digest(2), 7)]);
        for (sessions, parent_index) in [([parent.clone(), fork.clone()], 0), ([fork, parent], 1)] {
            let mut all = Deduplicator::default();
            for (seniority, things) in sessions {
                all.add_session(seniority, things);
            }
            let kept: Vec<_> = all.distinct().collect();
            assert_eq!(kept, [(parent_index, &15), (1 - parent_index, &7)]);
        }
    }

    #[test]
    fn only_the_first_copy_is_new() {
        let mut all = Deduplicator::default();
        let parent = all.begin_session(started_at(1.0));
        assert!(all.add(parent, Digest(1), ()));
        let fork = all.begin_session(started_at(2.0));
        assert!(!all.add(fork, Digest(1), ()));
        assert!(all.add(fork, Digest(2), ()));
    }
}
