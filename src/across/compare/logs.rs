//! Reads the sessions from which a side is selected.

use super::changes::session::HostedSession;
use crate::across::spending::{Spending, SpendingQuery};
use crate::metric::settings::ReportSettings;
use crate::model::id::Digest;
use crate::model::time::Time;
use crate::model::units::Tokens;
use crate::read::catalog::Catalog;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::session::history::History;

/// Sessions in which what forks and copies share is counted once.
pub struct ComparedLogs {
    pub spending: Spending,
    /// One for each of the spending's sessions, in their order.
    pub(super) outlines: Vec<Outline>,
}

/// What a session's bill does not show.
pub(super) struct Outline {
    /// The same for all the logs of one session.
    pub id: Digest,
    /// What the host put in the first turn.
    pub opening: Tokens,
    /// The last turn before each compaction.
    pub compacted_turns: Vec<Digest>,
    pub hosted: Option<HostedSession>,
}

impl ComparedLogs {
    /// Logs that were last written before `since` may be left out.
    pub fn read(
        catalog: &Catalog,
        reading: &ReadSettings,
        settings: &ReportSettings,
        since: Option<Time>,
    ) -> Self {
        let query = SpendingQuery { since, with_waste: false };
        let (spending, outlines) =
            Spending::read_with(catalog, reading, query, |read| Outline::of(read, settings));
        Self { spending, outlines }
    }

    pub fn of_sessions(sessions: &[ReadSession<'_, History>], settings: &ReportSettings) -> Self {
        let outlines = sessions.iter().map(|read| Outline::of(read, settings)).collect();
        Self { spending: Spending::of_sessions(sessions), outlines }
    }
}

impl Outline {
    fn of(read: &ReadSession<'_, History>, settings: &ReportSettings) -> Self {
        let session = &read.profile.session;
        let turn_id = |number| read.history.turn(number).map(|turn| session.global_id(turn));
        let later_epochs = session.epochs.iter().skip(1);
        let id = match &session.facts.id {
            Some(id) => Digest::of(id.as_bytes()),
            None => Digest::of(read.log.path.as_os_str().as_encoded_bytes()),
        };
        Self {
            id,
            hosted: HostedSession::of(read, settings),
            opening: session.context.opening,
            compacted_turns: later_epochs.filter_map(|epoch| turn_id(epoch.turns_before)).collect(),
        }
    }
}
