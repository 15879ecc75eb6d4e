//! Tokens and cost by bucket, model and subagent, and why a total may be too low.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::event::UNATTRIBUTED;
use crate::model::units::{Name, Set, Time, Tokens, Usd};
use crate::model::usage::Cost;
use crate::session::Session;
use crate::session::bill::{Bill, Tally};
use crate::session::subagents::{self, SideTurn};

/// Four disjoint buckets of tokens.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct UsageTotals {
    pub turns: u64,
    pub input_tokens: Tokens,
    pub output_tokens: Tokens,
    pub cache_read_tokens: Tokens,
    pub cache_write_tokens: Tokens,
}

impl From<&Tally> for UsageTotals {
    fn from(tally: &Tally) -> Self {
        Self {
            turns: tally.turns,
            input_tokens: tally.usage.input,
            output_tokens: tally.usage.output,
            cache_read_tokens: tally.usage.cache_read,
            cache_write_tokens: tally.usage.cache_write,
        }
    }
}

/// Cost at list prices, subagents included.
#[derive(Debug, Serialize, JsonSchema)]
pub struct CostReport {
    /// Null when no call has a price.
    pub total_usd: Option<Usd>,
    pub per_turn_usd: Option<Usd>,
    pub per_hour_usd: Option<Usd>,
    pub by_bucket: Option<Cost>,
    /// Costliest first.
    pub by_model: Vec<ModelCost>,
    /// The main thread, as `main`; each subagent, costliest first; and `unattributed` for calls
    /// that were billed and are not turns.
    pub by_agent: Vec<AgentCost>,
    pub unpriced_models: Vec<Name>,
    pub lower_bound: bool,
    pub lower_bound_reasons: Vec<Shortfall>,
    /// The host's own total, where the log has one.
    pub host_reported_usd: Option<Usd>,
    /// Turns have followed the host's total.
    pub host_reported_stale: bool,
    /// The `cost-alert` setting, if the total has reached it.
    pub alert_usd: Option<Usd>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModelCost {
    pub model: Name,
    #[serde(flatten)]
    pub usage: UsageTotals,
    pub cost_usd: Option<Usd>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AgentCost {
    pub agent: Name,
    /// What it was asked to do.
    pub label: Option<String>,
    pub model: Option<Name>,
    #[serde(flatten)]
    pub usage: UsageTotals,
    pub context_tokens: Option<Tokens>,
    pub cost_usd: Option<Usd>,
    pub last_turn_at: Option<Time>,
    /// It has given its answer.
    pub finished: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Shortfall {
    pub reason: ShortfallReason,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ShortfallReason {
    UnpricedModels,
    MissingSubagents,
    PlaceholderOutput,
    UnloggedCompactions,
    UnreadableCounts,
    /// This is an export of a log that left something out.
    IncompleteOriginal,
}

impl CostReport {
    pub fn subagents(&self) -> impl Iterator<Item = &AgentCost> {
        self.by_agent.iter().skip(1).filter(|agent| agent.usage.turns > 0)
    }
}

/// The main thread's bill and its subagents' together.
pub fn whole_bill(session: &Session, side_turns: &[&SideTurn]) -> Bill {
    let mut bill = session.bill.clone();
    side_turns.iter().for_each(|side| bill.add(&side.turn));
    session.unattributed().for_each(|call| bill.add_call(&call.own));
    bill
}

pub fn report(
    session: &Session,
    side_turns: &[&SideTurn],
    bill: &Bill,
    odd_counts: u64,
    alert: Usd,
) -> CostReport {
    let total = bill.total();
    let total_usd = total.dollars();
    let unpriced = bill.by_model.iter().filter(|(_, tally)| tally.unpriced_calls > 0);
    let mut unpriced_models: Vec<_> =
        unpriced.map(|(index, _)| session.models[*index].name.clone()).collect();
    unpriced_models.sort();

    let short_turns = [
        (ShortfallReason::UnpricedModels, unpriced_models.len() as u64),
        (ShortfallReason::PlaceholderOutput, bill.placeholder_turns),
    ];
    let mut lower_bound_reasons: Vec<_> =
        shortfalls(session, short_turns).chain(gaps(session, side_turns, odd_counts)).collect();
    lower_bound_reasons.sort_by_key(|shortfall| shortfall.reason as u8);
    let facts = &session.facts;
    let hours =
        facts.ended.zip(facts.started).map(|(end, start)| end.seconds_since(start) / 3600.0);
    let per = |divisor: f64| {
        total_usd.filter(|_| divisor > 0.0 && total.turns > 0).map(|usd| usd.times(1.0 / divisor))
    };
    CostReport {
        total_usd,
        per_turn_usd: per(total.turns as f64),
        per_hour_usd: hours.and_then(per),
        by_bucket: total_usd.map(|_| total.cost),
        by_model: by_model(session, bill),
        by_agent: by_agent(session, side_turns),
        unpriced_models,
        lower_bound: !lower_bound_reasons.is_empty(),
        lower_bound_reasons,
        host_reported_usd: facts.host_total,
        host_reported_stale: facts.host_total.is_some() && facts.host_total_turns < session.turns(),
        alert_usd: Some(alert).filter(|alert| !alert.is_zero() && total.cost.total() >= *alert),
    }
}

/// The calls that the session is known to have made, and that its files do not show.
pub fn gaps(
    session: &Session,
    side_turns: &[&SideTurn],
    odd_counts: u64,
) -> impl Iterator<Item = Shortfall> {
    let (missing_subagents, logged_compactions) = audit_subagents(session, side_turns);
    let unlogged = session.marked_compactions.saturating_sub(logged_compactions);
    shortfalls(
        session,
        [
            (ShortfallReason::MissingSubagents, missing_subagents),
            (ShortfallReason::UnloggedCompactions, unlogged),
            (ShortfallReason::UnreadableCounts, odd_counts),
            (ShortfallReason::IncompleteOriginal, session.facts.is_incomplete.into()),
        ],
    )
}

/// There are none once the host has accounted for everything.
fn shortfalls<const N: usize>(
    session: &Session,
    counts: [(ShortfallReason, u64); N],
) -> impl Iterator<Item = Shortfall> {
    let is_open = session.reconciled_at != Some(session.turns());
    let found = counts.into_iter().filter(move |(_, count)| is_open && *count > 0);
    found.map(|(reason, count)| Shortfall { reason, count })
}

/// Costliest first.
pub fn by_model(session: &Session, bill: &Bill) -> Vec<ModelCost> {
    let used =
        bill.by_model.iter().filter(|(_, tally)| tally.priced_calls + tally.unpriced_calls > 0);
    let row = |(index, tally): (_, &Tally)| ModelCost {
        model: session.models[index].name.clone(),
        usage: tally.into(),
        cost_usd: tally.dollars(),
    };
    let mut rows: Vec<_> = used.map(|(index, tally)| row((*index, tally))).collect();
    rows.sort_by(|a, b| {
        (b.cost_usd, b.usage.turns, &a.model).cmp(&(a.cost_usd, a.usage.turns, &b.model))
    });
    rows
}

/// How many subagents ran without leaving a transcript, and how many were compaction requests.
fn audit_subagents(session: &Session, side_turns: &[&SideTurn]) -> (u64, u64) {
    let agents = side_turns.chunk_by(|a, b| a.agent == b.agent);
    let (whole, echoed): (Vec<_>, Vec<_>) =
        agents.partition(|turns| turns.iter().any(|side| !side.is_echo));
    let whole: Set<&Name> = whole.iter().map(|turns| &turns[0].agent).collect();
    let spawned = &session.subagents.spawned;
    let compactions = whole.iter().filter(|agent| subagents::is_compaction(agent)).count();
    let unclaimed =
        whole.iter().filter(|agent| !spawned.contains_key(**agent)).count() - compactions;
    let named = spawned.keys().filter(|agent| !whole.contains(agent)).count() as u64;
    let unnamed = session.subagents.unnamed_spawns.saturating_sub(unclaimed as u64);
    ((named + unnamed).max(echoed.len() as u64), compactions as u64)
}

fn by_agent(session: &Session, side_turns: &[&SideTurn]) -> Vec<AgentCost> {
    let row = |agent: &str, tally: Tally, last: Option<&crate::session::turn::Turn>| {
        let label = session.subagents.spawned.get(agent).or(session.subagents.labels.get(agent));
        let compaction = subagents::is_compaction(agent).then_some("compaction request");
        AgentCost {
            agent: agent.into(),
            label: label
                .map(|label| &**label)
                .or(compaction)
                .filter(|label| !label.is_empty())
                .map(Into::into),
            model: last.map(|turn| session.models[turn.own.model].name.clone()),
            usage: (&tally).into(),
            context_tokens: last.map(|turn| turn.context),
            cost_usd: tally.dollars(),
            last_turn_at: last.and_then(|turn| turn.time),
            finished: last.is_some_and(|turn| turn.is_last)
                || session.subagents.reported.contains(agent),
        }
    };
    let mut rows = vec![row("main", session.bill.total(), session.last_turn())];
    for turns in side_turns.chunk_by(|a, b| a.agent == b.agent) {
        let mut tally = Tally::default();
        turns.iter().for_each(|side| tally.add_turn(&side.turn));
        rows.push(row(&turns[0].agent, tally, turns.last().map(|side| &side.turn)));
    }
    rows[1..].sort_by_key(|row| std::cmp::Reverse(row.cost_usd));
    if session.unattributed().next().is_some() {
        let mut tally = Tally::default();
        session.unattributed().for_each(|call| tally.add_call(&call.own));
        rows.push(row(UNATTRIBUTED, tally, None));
    }
    rows
}
