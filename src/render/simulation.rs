//! The `simulate` screen.

use super::page::{Page, Tone};
use super::{View, stats};
use crate::model::figures::{self, estimated_cost, tokens, usd};
use crate::model::units::Usd;
use crate::report::simulation::{PolicyRow, Simulation};

pub const COLUMNS: [&str; 5] = ["*Policy", ">input", ">cost", ">naive", ">net saving"];

pub fn screen(report: &Simulation, turns: u64, view: &View) -> String {
    let mut page = Page::default();
    page.paragraph(Tone::Strong, &stats::headline(&report.session, turns, view));
    if turns == 0 {
        page.paragraph(Tone::Plain, "No turns yet, so there is nothing to replay.");
        return page.finish();
    }
    let combined = report.policies.iter().find(|policy| policy.name == "combined");
    if let Some(net) = combined.and_then(|policy| policy.net_saving_usd) {
        let (verb, amount) =
            if net < Usd::ZERO { ("cost an extra", Usd::ZERO - net) } else { ("save", net) };
        page.paragraph(Tone::Plain, &format!("Together, your policies {verb} ~{}.", usd(amount)));
    }
    page.paragraph(Tone::Plain, &verdict(report));
    page.blank();
    page.table(&COLUMNS, report.policies.iter().map(|policy| cells(policy, report)));
    page.blank();
    for policy in &report.policies {
        if let Some(net) = policy.net_saving_usd.filter(|net| net.dollars() <= -0.005) {
            page.paragraph(
                Tone::Warn,
                &format!("COSTS MORE, by ~{}: {}.", usd(Usd::ZERO - net), policy.description),
            );
        }
    }
    let cache = if report.cache_in_use {
        "The net saving prices in the cache: a change makes everything after it be written again. The naive one counts tokens only."
    } else {
        "This session used no cache, so there is none to disturb."
    };
    page.paragraph(Tone::Faint, &format!("{cache} The agent's behaviour is held fixed; a real one might have to fetch again what a policy removes."));
    page.finish()
}

pub fn verdict(report: &Simulation) -> String {
    match report
        .policies
        .first()
        .filter(|best| best.saved_tokens > 0 && best.net_saving_usd != Some(Usd::ZERO))
    {
        Some(PolicyRow {
            description, net_saving_usd: Some(net), cost_usd: Some(cost), ..
        }) => {
            format!(
                "Best: {description}, saving ~{} ({}).",
                usd(*net),
                figures::percent(net.share_of(*net + *cost))
            )
        }
        Some(best) => format!("The model has no price. Fewest tokens: {}.", best.description),
        None => "No policy would have saved anything.".to_owned(),
    }
}

pub fn cells(policy: &PolicyRow, report: &Simulation) -> Vec<String> {
    let name = if policy.name == "combined" {
        "all that you chose, combined"
    } else {
        &policy.description
    };
    let (cost, savings) = match policy.name {
        "none" => (figures::total(policy.cost_usd, report.lower_bound), Default::default()),
        _ => (
            estimated_cost(policy.cost_usd),
            [policy.naive_saving_usd, policy.net_saving_usd].map(estimated_cost),
        ),
    };
    let name = format!("{}{name}", if policy.chosen { "> " } else { "" });
    [name, tokens(policy.input_tokens), cost].into_iter().chain(savings).collect()
}
