//! Tokens and cost by bucket, model and agent.

use std::cmp::Reverse;

use super::shortfalls;
use crate::model::collections::Name;
use crate::model::order::Order;
use crate::model::time::{SECONDS_PER_HOUR, seconds_between};
use crate::model::units::Usd;
use crate::model::usage::Tally;
use crate::report::agent::Agent;
use crate::report::cost::{AgentCost, CostReport, ModelCost};
use crate::session::bill::Bill;
use crate::session::state::Session;
use crate::session::subagents::by_subagent;
use crate::session::turn::Turn;

/// The main thread's bill, its subagents', and the calls that are not turns.
pub fn whole_bill(session: &Session, subagent_turns: &[&Turn]) -> Bill {
    let mut bill = session.bill.clone();
    for turn in subagent_turns {
        bill.add(turn);
    }
    for call in session.non_turn_calls() {
        bill.add_call(&call.own);
    }
    bill
}

/// `bill` is the whole bill. `unreadable` counts the lines and files that could not be used. Leaves
/// the avoidable cost out.
pub fn cost_report(
    session: &Session,
    subagent_turns: &[&Turn],
    bill: &Bill,
    unreadable: u64,
    alert: Usd,
) -> CostReport {
    let total = bill.total();
    let total_usd = total.dollars();
    let facts = &session.facts;
    let hours = seconds_between(facts.started, facts.ended).unwrap_or(0.0) / SECONDS_PER_HOUR;
    let per = |divisor: f64| {
        if divisor <= 0.0 || total.turns == 0 {
            return None;
        }
        Some(total_usd?.times(1.0 / divisor))
    };
    let lower_bound_reasons = shortfalls::all(session, subagent_turns, bill, unreadable);
    let has_reached_alert = !alert.is_zero() && total.cost.total() >= alert;
    CostReport {
        total_usd,
        per_turn_usd: per(total.turns as f64),
        per_hour_usd: per(hours),
        avoidable_usd: None,
        by_bucket: total_usd.is_some().then_some(total.cost),
        by_model: by_model(session, bill),
        by_agent: by_agent(session, subagent_turns),
        unpriced_models: unpriced_models(session, bill),
        lower_bound: !lower_bound_reasons.is_empty(),
        lower_bound_reasons,
        host_reported_usd: facts.host_total,
        host_reported_stale: facts.host_total.is_some() && facts.host_total_turns < session.turns(),
        alert_usd: has_reached_alert.then_some(alert),
    }
}

fn unpriced_models(session: &Session, bill: &Bill) -> Vec<Name> {
    let mut names = Vec::new();
    for (model, tally) in &bill.by_model {
        if tally.unpriced_calls > 0 {
            names.push(session.models[*model].name.clone());
        }
    }
    names.order();
    names
}

/// Costliest first, then by turns, then by name.
pub fn by_model(session: &Session, bill: &Bill) -> Vec<ModelCost> {
    let mut rows = Vec::new();
    for (model, tally) in &bill.by_model {
        if tally.priced_calls + tally.unpriced_calls > 0 {
            let model = session.models[*model].name.clone();
            rows.push(ModelCost { model, usage: tally.into(), cost_usd: tally.dollars() });
        }
    }
    rows.order_by_key(|row| (Reverse(row.cost_usd), Reverse(row.usage.turns), row.model.clone()));
    rows
}

/// The main thread, its subagents from the costliest, and then what is unattributed.
fn by_agent(session: &Session, subagent_turns: &[&Turn]) -> Vec<AgentCost> {
    let mut subagents: Vec<AgentCost> =
        by_subagent(subagent_turns).map(|turns| subagent_row(session, turns)).collect();
    subagents.order_by_key(|row| Reverse(row.cost_usd));

    let mut rows =
        vec![agent_row(session, Agent::Main, &session.bill.total(), session.last_turn())];
    rows.append(&mut subagents);
    if session.non_turn_calls().next().is_some() {
        let mut tally = Tally::default();
        for call in session.non_turn_calls() {
            tally += call.own.tally();
        }
        rows.push(agent_row(session, Agent::Unattributed, &tally, None));
    }
    rows
}

/// `turns` are all of one subagent's, in order.
fn subagent_row(session: &Session, turns: &[&Turn]) -> AgentCost {
    let mut bill = Bill::default();
    for turn in turns {
        bill.add(turn);
    }
    let thread = &turns[0].thread;
    let mut row = agent_row(session, thread.into(), &bill.total(), turns.last().copied());
    let subagents = &session.subagents;
    let name = row.agent.as_str();
    let task = subagents.spawned.get(name).or(subagents.labels.get(name));
    row.label = match task {
        Some(task) if !task.is_empty() => Some(task.to_string()),
        None if thread.is_compaction_request() => Some("compaction request".to_owned()),
        _ => None,
    };
    if subagents.reported.contains(name) {
        row.finished = true;
    }
    row.partial = turns.iter().all(|turn| turn.is_copy);
    row
}

fn agent_row(session: &Session, agent: Agent, tally: &Tally, last: Option<&Turn>) -> AgentCost {
    AgentCost {
        agent,
        label: None,
        model: last.map(|turn| session.model_of(turn).name.clone()),
        usage: tally.into(),
        context_tokens: last.map(|turn| turn.context),
        cost_usd: tally.dollars(),
        last_turn_at: last.and_then(|turn| turn.time),
        finished: last.is_some_and(|turn| turn.is_last),
        partial: false,
    }
}
