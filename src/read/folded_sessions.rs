//! The sessions in one log. Most formats have exactly one.

use serde::{Deserialize, Serialize};

use crate::input::error::ReadFailure;
use crate::metric::profile::Profile;
use crate::model::collections::{Map, Name};
use crate::model::dialect::Dialect;
use crate::model::event::Event;
use crate::session::keep::Keep;
use crate::session::settings::FoldSettings;

/// An error names at most this many sessions.
pub const IDS_NAMED: usize = 8;

/// A session's profile, and as much of its past as the read keeps.
#[derive(Debug, Serialize, Deserialize)]
pub struct FoldedSession<H> {
    pub profile: Profile,
    pub history: H,
}

impl<H> FoldedSession<H> {
    fn id(&self) -> &str {
        self.profile.session.facts.id_or_empty()
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FoldedSessions<H> {
    pub list: Vec<FoldedSession<H>>,
    by_id: Map<Box<str>, usize>,
    /// The index of the session that events now belong to.
    current: usize,
}

impl<H: Keep> FoldedSessions<H> {
    /// Folds events from the log itself, or from the file of `subagent`.
    pub fn apply(
        &mut self,
        events: &[Event],
        subagent: Option<&Name>,
        dialect: Dialect,
        settings: &FoldSettings,
    ) {
        for event in events {
            if let Event::Session(id) = event
                && dialect.many_sessions
                && subagent.is_none()
            {
                let next = self.by_id.len();
                self.current = *self.by_id.entry(id.clone()).or_insert(next);
            }
            if self.current == self.list.len() {
                self.list.push(FoldedSession {
                    profile: Profile::new(dialect),
                    history: H::new(&settings.keep),
                });
            }
            let FoldedSession { profile, history } = &mut self.list[self.current];
            profile.apply(event, subagent, settings, history);
        }
    }

    /// The session whose id is or starts with `wanted`, or without that the latest to begin.
    pub fn select(&self, wanted: Option<&str>) -> Result<&FoldedSession<H>, ReadFailure> {
        let Some(wanted) = wanted else {
            let latest = self.list.iter().max_by_key(|folded| folded.profile.session.facts.started);
            return latest.ok_or(ReadFailure::Empty);
        };
        if let Some(exact) = self.list.iter().find(|folded| folded.id() == wanted) {
            return Ok(exact);
        }
        let matches: Vec<_> =
            self.list.iter().filter(|folded| folded.id().starts_with(wanted)).collect();
        let message = match matches[..] {
            [only] => return Ok(only),
            [] => format!("holds no session `{wanted}`. It has {}", ids_of(self.list.iter())),
            _ => {
                let ids = ids_of(matches.into_iter());
                format!("`{wanted}` matches several sessions: {ids}. Give more of the id")
            }
        };
        Err(ReadFailure::Session(message))
    }
}

fn ids_of<'a, H: 'a>(sessions: impl Iterator<Item = &'a FoldedSession<H>>) -> String {
    sessions.take(IDS_NAMED).map(FoldedSession::id).collect::<Vec<_>>().join(", ")
}
