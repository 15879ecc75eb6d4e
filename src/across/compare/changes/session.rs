//! A session as evidence of its host's settings.

use crate::format;
use crate::metric::limits::{DefaultLimits, default_limits, host_query};
use crate::metric::settings::ReportSettings;
use crate::metric::simulation::recording::Recording;
use crate::model::collections::Name;
use crate::model::controls::OutputCap;
use crate::read::session::ReadSession;
use crate::session::history::History;

/// A main thread, with what its host would have done if nothing were set.
#[derive(Clone)]
pub struct HostedSession {
    pub recording: Recording,
    /// The model of the last turn, for which the defaults hold.
    pub model: Name,
    pub has_one_model: bool,
    pub default_limits: Option<DefaultLimits>,
    pub default_cap: Option<OutputCap>,
}

impl HostedSession {
    /// `None` for a log without a main thread, since subagents have settings of their own.
    pub fn of(read: &ReadSession<'_, History>, settings: &ReportSettings) -> Option<Self> {
        let session = &read.profile.session;
        if session.is_subagents_own() {
            return None;
        }
        let model = &session.last_model()?.name;
        let query = host_query(session, &read.log, settings);
        Some(Self {
            recording: Recording::new(read.profile, read.history),
            model: model.clone(),
            has_one_model: read
                .history
                .main_turns()
                .all(|turn| session.model_of(turn).name == *model),
            default_limits: default_limits(session, &read.log, settings),
            default_cap: format::default_output_cap(read.log.format, &query),
        })
    }
}
