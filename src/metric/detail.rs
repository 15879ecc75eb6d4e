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

/// Leaves `calls` empty, since those need the session's text. With `costliest`, `by_cost` has only
/// that many items, and no groups.
pub fn session_detail(
    profile: &Profile,
    history: &History,
    log: &LogInfo<'_>,
    settings: &ReportSettings,
    costliest: Option<usize>,
) -> SessionDetail {
    let stats = stats(profile, log, settings);
    let explain = |question| explanation(profile, history, log.fold, &stats, question);
    let all_items_by = |order| Question { top: 0, at: None, by: Some(Grouping::Tool), order };
    let by_cost = match costliest {
        Some(top) => Question { top, by: None, ..all_items_by(Order::Cost) },
        None => all_items_by(Order::Cost),
    };
    SessionDetail {
        context_by_turn: layers::context_by_turn(history, &profile.session.context),
        by_size: explain(all_items_by(Order::Tokens)),
        by_cost: explain(by_cost),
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
