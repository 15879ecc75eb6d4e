//! Puts together the reports on one session that the dashboard and the HTML page draw.

use super::explain::report::explanation;
use super::layers;
use super::log_info::LogInfo;
use super::profile::Profile;
use super::settings::ReportSettings;
use super::stats::stats;
use crate::metric::explain::question::{Grouping, Order, Question};
use crate::model::order::Order as _;
use crate::report::cost::CostReport;
use crate::report::detail::{MissingSubagent, SessionDetail};
use crate::session::history::History;
use crate::session::state::Session;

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
        missing_subagents: missing_subagents(&profile.session, &stats.cost),
        stats,
    }
}

fn missing_subagents(session: &Session, cost: &CostReport) -> Vec<MissingSubagent> {
    let mut missing = Vec::new();
    for (id, task) in &session.subagents.spawned {
        if !cost.subagents().any(|logged| logged.agent.as_str() == id.as_str()) {
            missing.push(MissingSubagent { id: id.clone(), task: task.to_string() });
        }
    }
    missing.order_by(|a, b| a.id.cmp(&b.id));
    missing
}
