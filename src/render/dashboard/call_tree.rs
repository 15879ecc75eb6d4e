//! The rows of the Tree tab: a session's subagents, or an RLM run's actions and sub-queries.

use crate::model::collections::{Map, Name};
use crate::model::figures::{self, counted, tokens};
use crate::model::response::CallType;
use crate::pricing::model_id;
use crate::report::agent::Agent;
use crate::report::cost::{AgentCost, ShortfallReason};
use crate::report::detail::{CallRow, SessionDetail};

pub struct TreeRow {
    /// The index of the call that Enter opens, or `None` if the log has none of this row's.
    pub call: Option<usize>,
    /// The name, model, turns, context, output and cost.
    pub cells: Vec<String>,
}

pub fn rows(detail: &SessionDetail) -> Vec<TreeRow> {
    let calls = &detail.calls;
    let is_rlm_run = calls.iter().any(|call| call.iteration.is_some() || call.call_type.is_some());
    if is_rlm_run { rlm_rows(calls) } else { agent_rows(detail) }
}

/// The line that joins a child to its parent.
fn connector(is_last_child: bool) -> &'static str {
    if is_last_child { "└─" } else { "├─" }
}

fn rlm_rows(calls: &[CallRow]) -> Vec<TreeRow> {
    let mut roots = Vec::new();
    let mut children_by_parent = Map::<usize, Vec<usize>>::default();
    for (index, call) in calls.iter().enumerate() {
        match parent_in_tree(call, calls) {
            Some(parent) => children_by_parent.entry(parent).or_default().push(index),
            None => roots.push(index),
        }
    }
    let mut rows = Vec::new();
    for root in roots {
        rows.push(rlm_row(calls, root, ""));
        let children = children_by_parent.remove(&root).unwrap_or_default();
        for (position, &child) in children.iter().enumerate() {
            let is_last = position + 1 == children.len();
            rows.push(rlm_row(calls, child, connector(is_last)));
        }
    }
    rows
}

/// The tree has two levels, so only a call on the main thread has children, and none is a child.
fn parent_in_tree(call: &CallRow, calls: &[CallRow]) -> Option<usize> {
    let parent = call.parent?;
    if calls[parent].thread.is_main() && !call.thread.is_main() { Some(parent) } else { None }
}

fn rlm_row(calls: &[CallRow], index: usize, connector: &str) -> TreeRow {
    let call = &calls[index];
    let name = match (&call.call_type, call.iteration) {
        (Some(CallType::Action), Some(iteration)) => format!("action {iteration}"),
        (Some(kind), _) => {
            format!("{connector} {} (call {})", kind.as_str().replace('_', "-"), call.seq)
        }
        (None, _) => format!("{connector} call {}", call.seq),
    };
    let cells = vec![
        name.trim_start().to_owned(),
        model_id::display(&call.model),
        "1".to_owned(),
        tokens(call.context),
        tokens(call.output),
        figures::cost(call.cost),
    ];
    TreeRow { call: Some(index), cells }
}

/// The main thread, and under it the subagents that were logged and then those that were not.
fn agent_rows(detail: &SessionDetail) -> Vec<TreeRow> {
    let mut first_calls = Map::<&str, usize>::default();
    for (index, call) in detail.calls.iter().enumerate() {
        let agent = call.thread.subagent().map_or(Agent::Main.as_str(), Name::as_str);
        first_calls.entry(agent).or_insert(index);
    }
    let mut rows = Vec::new();
    for agent in &detail.stats.cost.by_agent {
        let call = first_calls.get(agent.agent.as_str()).copied();
        rows.push(TreeRow { call, cells: agent_cells(agent, agent_name(agent)) });
    }
    for name in missing_names(detail) {
        let mut cells = vec![name, "not logged".to_owned()];
        cells.extend(["?"; 4].map(String::from));
        rows.push(TreeRow { call: None, cells });
    }
    let count = rows.len();
    for (position, row) in rows.iter_mut().enumerate().skip(1) {
        row.cells[0] = format!("{} {}", connector(position + 1 == count), row.cells[0]);
    }
    rows
}

fn agent_name(agent: &AgentCost) -> String {
    if agent.agent == Agent::Main {
        return "main thread".to_owned();
    }
    let name = agent.label.as_deref().unwrap_or(agent.agent.as_str());
    if agent.partial { format!("(partly logged) {name}") } else { name.to_owned() }
}

/// A name for each subagent that left no turn, and one for all that left no id either.
fn missing_names(detail: &SessionDetail) -> Vec<String> {
    let mut names = Vec::new();
    for missing in &detail.missing_subagents {
        names.push(if missing.task.is_empty() {
            missing.id.to_string()
        } else {
            missing.task.clone()
        });
    }
    let cost = &detail.stats.cost;
    let mut reasons = cost.lower_bound_reasons.iter();
    let shortfall = reasons.find(|shortfall| shortfall.reason == ShortfallReason::MissingSubagents);
    let listed = names.len() + cost.subagents().filter(|agent| agent.partial).count();
    let unnamed = shortfall.map_or(0, |shortfall| shortfall.count).saturating_sub(listed as u64);
    if unnamed > 0 {
        names.push(counted(unnamed, "unnamed subagent"));
    }
    names
}

fn agent_cells(agent: &AgentCost, name: String) -> Vec<String> {
    vec![
        name,
        agent.model.as_deref().map(model_id::display).unwrap_or_default(),
        agent.usage.turns.to_string(),
        agent.context_tokens.map(tokens).unwrap_or_default(),
        tokens(agent.usage.output_tokens),
        figures::total(agent.cost_usd, agent.partial),
    ]
}
