//! The sessions in one file. Most formats have exactly one.

use serde::{Deserialize, Serialize};

use super::Options;
use crate::error::Cause;
use crate::metric::profile::Profile;
use crate::model::event::{Dialect, Event};
use crate::model::units::{Map, Name};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Profiles {
    pub list: Vec<Profile>,
    by_id: Map<Box<str>, usize>,
    current: usize,
}

impl Profiles {
    pub fn apply(
        &mut self,
        events: &[Event],
        agent: Option<&Name>,
        dialect: Dialect,
        options: &Options,
    ) {
        for event in events {
            if let Event::Session(id) = event
                && dialect.many_sessions
            {
                let next = self.by_id.len();
                self.current = *self.by_id.entry(id.clone()).or_insert(next);
            }
            if self.current == self.list.len() {
                self.list.push(Profile::new(dialect, options.keeps_history, options.keeps_text()));
            }
            self.list[self.current].apply(event, agent, &options.rules);
        }
    }

    /// The session whose id starts with `wanted`, or else the latest.
    pub fn select(&self, wanted: Option<&str>) -> Result<&Profile, Cause> {
        let id =
            |profile: &Profile| profile.session.facts.id.as_deref().unwrap_or_default().to_owned();
        let Some(wanted) = wanted else {
            return self
                .list
                .iter()
                .max_by_key(|profile| profile.session.facts.started)
                .ok_or(Cause::Empty);
        };
        let matches: Vec<_> =
            self.list.iter().filter(|profile| id(profile).starts_with(wanted)).collect();
        let listed = |profiles: &mut dyn Iterator<Item = &Profile>| {
            profiles.take(8).map(id).collect::<Vec<_>>().join(", ")
        };
        match (matches.iter().find(|profile| id(profile) == wanted), &matches[..]) {
            (Some(only), _) | (None, [only]) => Ok(only),
            (None, []) => Err(Cause::Session(format!(
                "holds no session `{wanted}`. It has {}",
                listed(&mut self.list.iter())
            ))),
            (None, _) => Err(Cause::Session(format!(
                "`{wanted}` matches several sessions: {}. Give more of the id",
                listed(&mut matches.into_iter())
            ))),
        }
    }
}
