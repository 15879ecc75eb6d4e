//! The Cost field: the total, how it splits, and why it may be too low.

use std::cmp::Reverse;

use crate::model::figures::{counted, usd};
use crate::model::order::Order;
use crate::model::units::Usd;
use crate::pricing::model_id;
use crate::render::page::TextPage;
use crate::render::tone::Tone;
use crate::render::{summaries, words};
use crate::report::context::EpochReport;
use crate::report::cost::{CostReport, ShortfallReason};
use crate::report::stats::Stats;

const PARTS_SHOWN: usize = 5;

/// One part of the total.
struct CostPart {
    /// `None` where the part's place in the list says what it is.
    name: Option<String>,
    amount: Usd,
}

impl CostPart {
    fn named(name: &str, amount: Usd) -> Self {
        Self { name: Some(name.to_owned()), amount }
    }

    fn describe(&self) -> String {
        match &self.name {
            Some(name) => format!("{name} {}", usd(self.amount)),
            None => usd(self.amount),
        }
    }
}

pub fn add_fields(page: &mut TextPage, stats: &Stats) {
    let cost = &stats.cost;
    page.field("Cost", Tone::Plain, &summaries::cost(stats));
    if let Some(limit) = cost.alert_usd {
        let alert = format!("COST ALERT: the total has reached your limit of {}", usd(limit));
        page.continue_field(Tone::Bad, &alert);
    }
    add_split(page, "", by_bucket(cost));
    add_split(page, "", by_model(cost));
    add_split(page, "", by_thread(cost));
    add_split(page, "by epoch: ", by_epoch(&stats.epochs));
    if let Some(avoidable) = summaries::avoidable(stats) {
        page.continue_field(Tone::Plain, &avoidable);
    }
    if let Some(total) = cost.host_reported_usd {
        let caveat = if cost.host_reported_stale { ", before the latest turns" } else { "" };
        let line = format!("the host's own total is {}{caveat}", usd(total));
        page.continue_field(Tone::Plain, &line);
    }
    if cost.lower_bound {
        let lead = if cost.total_usd.is_some() { "a lower bound: " } else { "" };
        page.continue_field(Tone::Faint, &format!("{lead}{}", why_incomplete(cost)));
    }
}

/// Lists the parts that cost anything, unless one alone would only repeat the total.
fn add_split(page: &mut TextPage, title: &str, mut parts: Vec<CostPart>) {
    parts.retain(|part| !part.amount.is_zero());
    if parts.len() <= 1 {
        return;
    }
    let mut shown: Vec<_> = parts.iter().take(PARTS_SHOWN).map(CostPart::describe).collect();
    if parts.len() > PARTS_SHOWN {
        shown.push("…".to_owned());
    }
    page.continue_field(Tone::Plain, &format!("{title}{}", shown.join(", ")));
}

fn by_bucket(cost: &CostReport) -> Vec<CostPart> {
    let buckets = cost.by_bucket.unwrap_or_default();
    let mut parts = vec![
        CostPart::named("cache reads", buckets.cache_read_usd),
        CostPart::named("cache writes", buckets.cache_write_usd),
        CostPart::named("output", buckets.output_usd),
        CostPart::named("input", buckets.input_usd),
        CostPart::named("other", buckets.other_usd),
    ];
    parts.order_by_key(|part| Reverse(part.amount));
    parts
}

fn by_model(cost: &CostReport) -> Vec<CostPart> {
    let mut parts = Vec::new();
    for row in &cost.by_model {
        let model = model_id::display(&row.model);
        parts.push(CostPart::named(&model, row.cost_usd.unwrap_or_default()));
    }
    parts.order_by_key(|part| Reverse(part.amount));
    parts
}

fn by_thread(cost: &CostReport) -> Vec<CostPart> {
    let main_thread = cost.by_agent[0].cost_usd.unwrap_or_default();
    let subagents: Usd = cost.subagents().filter_map(|agent| agent.cost_usd).sum();
    let unattributed = cost.total_usd.unwrap_or_default() - main_thread - subagents;
    let mut name = counted(cost.subagents().count() as u64, "subagent");
    if cost.subagents().any(|agent| agent.partial) {
        name = format!("parts of {name}");
    }
    vec![
        CostPart::named("main thread", main_thread),
        CostPart::named(&name, subagents),
        CostPart::named("unattributed", unattributed),
    ]
}

fn by_epoch(epochs: &[EpochReport]) -> Vec<CostPart> {
    let amounts = epochs.iter().map(|epoch| epoch.cost_usd.unwrap_or_default());
    amounts.map(|amount| CostPart { name: None, amount }).collect()
}

/// How the `missing` subagents relate to those that the screen has just counted, if it has.
fn missing_subagents(missing: u64, cost: &CostReport) -> Option<String> {
    cost.subagents().next()?;
    let partial = cost.subagents().filter(|agent| agent.partial).count() as u64;
    let mut kinds = Vec::new();
    if partial > 0 {
        kinds.push(format!("{} only partly logged", counted(partial, "subagent")));
    }
    if missing > partial {
        kinds.push(format!("{} not logged", counted(missing - partial, "more subagent")));
    }
    Some(kinds.join("; "))
}

/// The reasons for which the total is a lower bound, or is unknown.
pub fn why_incomplete(cost: &CostReport) -> String {
    let mut reasons = Vec::new();
    for shortfall in &cost.lower_bound_reasons {
        let mut reason = words::shortfall(*shortfall, &cost.unpriced_models);
        if shortfall.reason == ShortfallReason::MissingSubagents {
            reason = missing_subagents(shortfall.count, cost).unwrap_or(reason);
        }
        reasons.push(reason);
    }
    reasons.join("; ")
}
