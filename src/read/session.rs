//! One session as it has been read, from which its reports are made.

use crate::metric::call_rows::call_rows;
use crate::metric::detail::session_detail;
use crate::metric::log_info::LogInfo;
use crate::metric::model_calls::ModelCalls;
use crate::metric::profile::Profile;
use crate::metric::settings::ReportSettings;
use crate::metric::stats::{session_info, stats};
use crate::report::detail::SessionDetail;
use crate::report::stats::{SessionInfo, Stats};
use crate::session::history::History;
use crate::session::keep::{HistoryWithText, NoHistory};

/// `H` is how much of the past was kept: see `session/keep.rs`.
pub struct ReadSession<'a, H = NoHistory> {
    pub profile: &'a Profile,
    pub history: &'a H,
    pub log: LogInfo<'a>,
}

impl<H> ReadSession<'_, H> {
    pub fn info(&self) -> SessionInfo {
        session_info(&self.profile.session, &self.log)
    }

    pub fn stats(&self, settings: &ReportSettings) -> Stats {
        stats(self.profile, &self.log, settings)
    }
}

impl ReadSession<'_, History> {
    /// Without the calls, which need the text.
    pub fn detail(&self, settings: &ReportSettings) -> SessionDetail {
        session_detail(self.profile, self.history, &self.log, settings, None)
    }
}

impl<'a> ReadSession<'a, HistoryWithText> {
    pub fn calls(&self) -> ModelCalls<'a> {
        ModelCalls::of(&self.profile.session, self.history)
    }

    pub fn detail(&self, settings: &ReportSettings) -> SessionDetail {
        let mut detail =
            session_detail(self.profile, &self.history.history, &self.log, settings, None);
        detail.calls = call_rows(&self.calls());
        detail
    }
}
