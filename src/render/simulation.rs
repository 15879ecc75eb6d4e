//! The `simulate` screen.

use super::column::TableColumn;
use super::headline::{headline, period_headline};
use super::page::TextPage;
use super::settings::RenderSettings;
use super::tone::Tone;
use crate::model::figures::{self, estimated_cost, tokens, usd};
use crate::model::order::Order;
use crate::model::units::Usd;
use crate::report::simulation::{
    Availability, PeriodSimulation, PolicyRanking, PolicyRow, Simulation,
};

/// The name of the row that applies all the chosen policies at once.
const COMBINED: &str = "combined";
/// The name of the row that is the session as it happened.
const NO_POLICY: &str = "none";
/// A smaller loss rounds to no cents, and gets no warning.
const LEAST_LOSS_DOLLARS: f64 = 0.005;

const CACHE_NOTE: &str = "The net saving prices in the cache: a change makes everything after it \
    be written again. The naive one counts tokens only.";
const NO_CACHE_NOTE: &str = "No cache was used, so there is none to disturb.";
const BEHAVIOUR_NOTE: &str = "The agent fetches some things again after a compaction or a clearing. Apart \
    from that, its behaviour is held fixed.";

pub fn screen(report: &Simulation, turns: u64, settings: &RenderSettings) -> String {
    ranking_screen(&headline(&report.session, turns, settings), &report.ranking, turns)
}

pub fn period_screen(report: &PeriodSimulation, settings: &RenderSettings) -> String {
    let turns = report.period.totals.usage.turns;
    ranking_screen(&period_headline(&report.period, settings), &report.ranking, turns)
}

fn ranking_screen(headline: &str, report: &PolicyRanking, turns: u64) -> String {
    let mut page = TextPage::default();
    page.paragraph(Tone::Strong, headline);
    if turns == 0 {
        page.paragraph(Tone::Plain, "No turns yet, so there is nothing to replay.");
        return page.finish();
    }
    if let Some(effect) = combined_effect(report) {
        page.paragraph(Tone::Plain, &effect);
    }
    page.paragraph(Tone::Plain, &verdict(report));
    page.blank();
    let rows = in_groups(report).into_iter().map(|policy| policy_cells(policy, report));
    page.table(&policy_columns(), rows);
    page.blank();
    if let Some(key) = key_to_marks(report) {
        page.paragraph(Tone::Plain, &key);
    }
    let available =
        report.policies.iter().filter(|policy| policy.availability == Availability::Available);
    for warning in available.filter_map(loss_warning) {
        page.paragraph(Tone::Warn, &warning);
    }
    let cache_note = if report.cache_in_use { CACHE_NOTE } else { NO_CACHE_NOTE };
    page.paragraph(Tone::Faint, &format!("{cache_note} {BEHAVIOUR_NOTE}"));
    page.finish()
}

/// The policies that the user can apply, and then the others, each group best first.
pub fn in_groups(report: &PolicyRanking) -> Vec<&PolicyRow> {
    let mut policies: Vec<&PolicyRow> = report.policies.iter().collect();
    policies.order_by_key(|policy| policy.availability);
    policies
}

/// What the marks after the policies mean, if there are any.
fn key_to_marks(report: &PolicyRanking) -> Option<String> {
    let mut key = Vec::new();
    let has = |wanted| report.policies.iter().any(|policy| policy.availability == wanted);
    if has(Availability::NeedsOwnAgent) {
        key.push("* Your agent has no setting for this.");
    }
    if has(Availability::Bound) {
        key.push("A bound is no advice: it would mean clearing before every prompt.");
    }
    (!key.is_empty()).then(|| key.join(" "))
}

fn combined_effect(report: &PolicyRanking) -> Option<String> {
    let combined = report.policies.iter().find(|policy| policy.name == COMBINED)?;
    let saving = combined.net_saving_usd?;
    if saving < Usd::ZERO {
        Some(format!("Together, your policies cost an extra ~{}.", usd(Usd::ZERO - saving)))
    } else {
        Some(format!("Together, your policies save ~{}.", usd(saving)))
    }
}

fn loss_warning(policy: &PolicyRow) -> Option<String> {
    let loss = Usd::ZERO - policy.net_saving_usd?;
    // A policy that removes nothing, such as another lifetime, does not look like a saving.
    let looks_like_a_saving = policy.saved_tokens != 0 || policy.chosen;
    if loss.dollars() < LEAST_LOSS_DOLLARS || !looks_like_a_saving {
        return None;
    }
    Some(format!("COSTS MORE, by ~{}: {}.", usd(loss), policy.description))
}

/// One sentence on the best policy that the user can apply.
pub fn verdict(report: &PolicyRanking) -> String {
    let Some(best) = report.policies.iter().find(|policy| Some(policy.name) == report.best) else {
        if report.policies.iter().all(|policy| policy.cost_usd.is_none()) {
            return "The model has no price. No policy that you can set saves tokens.".to_owned();
        }
        return "No policy that you can set would have saved anything.".to_owned();
    };
    let (Some(saving), Some(cost)) = (best.net_saving_usd, best.cost_usd) else {
        return format!("The model has no price. Fewest tokens: {}.", best.description);
    };
    let share = figures::percent(saving.share_of(saving + cost));
    format!("Best: {}, saving ~{} ({share}).", best.description, usd(saving))
}

pub fn policy_columns() -> Vec<TableColumn> {
    vec![
        TableColumn::shrinking("Policy"),
        TableColumn::right("input"),
        TableColumn::right("cost"),
        TableColumn::right("naive"),
        TableColumn::right("net saving"),
    ]
}

pub fn policy_cells(policy: &PolicyRow, report: &PolicyRanking) -> Vec<String> {
    let mark = if policy.chosen { "> " } else { "" };
    let description =
        if policy.name == COMBINED { "all that you chose, combined" } else { &policy.description };
    let name = match policy.availability {
        Availability::Available => format!("{mark}{description}"),
        Availability::NeedsOwnAgent => format!("* {description}"),
        Availability::Bound => format!("{mark}bound: {description}"),
    };
    let input = tokens(policy.input_tokens);
    if policy.name == NO_POLICY {
        let actual_cost = figures::total(policy.cost_usd, report.lower_bound);
        return vec![name, input, actual_cost, String::new(), String::new()];
    }
    vec![
        name,
        input,
        estimated_cost(policy.cost_usd),
        estimated_cost(policy.naive_saving_usd),
        estimated_cost(policy.net_saving_usd),
    ]
}
