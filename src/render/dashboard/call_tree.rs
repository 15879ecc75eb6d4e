//! The rows of the Tree tab: a session's subagents, or an RLM run's actions and sub-queries.

use crate::model::collections::{Map, Name};
use crate::model::figures::{self, tokens};
use crate::model::response::CallType;
use crate::pricing::model_id;
use crate::report::agent::Agent;
use crate::report::cost::AgentCost;
use crate::report::detail::{CallRow, SessionDetail};

pub struct TreeRow {
    /// The index of the call that Enter opens.
    pub call: usize,
    /// The name, model, turns, context, output and cost.
    pub cells: Vec<String>,
}

pub fn rows(detail: &SessionDetail) -> Vec<TreeRow> {
    let calls = &detail.calls;
    let is_rlm_run = calls.iter().any(|call| call.iteration.is_some() || call.call_type.is_some());
    if is_rlm_run { rlm_rows(calls) } else { agent_rows(&detail.stats.cost.by_agent, calls) }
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
    TreeRow { call: index, cells }
}

/// `agents` starts with the main thread.
fn agent_rows(agents: &[AgentCost], calls: &[CallRow]) -> Vec<TreeRow> {
    let mut first_calls = Map::<&str, usize>::default();
    for (index, call) in calls.iter().enumerate() {
        let agent = call.thread.subagent().map_or(Agent::Main.as_str(), Name::as_str);
        first_calls.entry(agent).or_insert(index);
    }
    let mut rows = Vec::new();
    for (position, agent) in agents.iter().enumerate() {
        let name = if position == 0 {
            "main thread".to_owned()
        } else {
            let is_last = position + 1 == agents.len();
            format!(
                "{} {}",
                connector(is_last),
                agent.label.as_deref().unwrap_or(agent.agent.as_str())
            )
        };
        let call = first_calls.get(agent.agent.as_str()).copied().unwrap_or(0);
        rows.push(TreeRow { call, cells: agent_cells(agent, name) });
    }
    rows
}

fn agent_cells(agent: &AgentCost, name: String) -> Vec<String> {
    vec![
        name,
        agent.model.as_deref().map(model_id::display).unwrap_or_default(),
        agent.usage.turns.to_string(),
        agent.context_tokens.map(tokens).unwrap_or_default(),
        tokens(agent.usage.output_tokens),
        figures::cost(agent.cost_usd),
    ]
}
