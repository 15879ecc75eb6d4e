//! Puts together the reports on one session that the dashboard and the HTML page draw.

use super::explain::report::explanation;
use super::layers;
use super::log_info::LogInfo;
use super::profile::Profile;
use super::settings::ReportSettings;
use super::stats::stats;
use crate::metric::explain::question::{Grouping, Order, Question};
use crate::report::detail::SessionDetail;
use crate::session::history::History;

/// Leaves `calls` empty, since those need the session's text.
pub fn session_detail(
    profile: &Profile,
    history: &History,
    log: &LogInfo<'_>,
    settings: &ReportSettings,
) -> SessionDetail {
    let stats = stats(profile, log, settings);
    let all_items_by = |order| {
        let question = Question { top: 0, at: None, by: Some(Grouping::Tool), order };
        explanation(profile, history, log.fold, &stats, question)
    };
    SessionDetail {
        context_by_turn: layers::context_by_turn(history, &profile.session.context),
        by_size: all_items_by(Order::Tokens),
        by_cost: all_items_by(Order::Cost),
        calls: Vec::new(),
        stats,
    }
}
