//! The Budget field of `stats` and `usage`.

use jiff::tz::TimeZone;

use super::page::TextPage;
use super::tone::Tone;
use super::words;
use crate::model::figures::{self, estimated_cost, usd};
use crate::model::units::Usd;
use crate::report::budget::{Budget, BudgetSaving, Remedy, Risk};

pub fn add_fields(page: &mut TextPage, budget: &Budget, zone: &TimeZone) {
    let tone = match budget.risk {
        Risk::Low => Tone::Plain,
        Risk::Medium => Tone::Warn,
        Risk::High | Risk::Critical => Tone::Bad,
    };
    page.field("Budget", tone, &summary(budget, zone));
    for (index, saving) in budget.actions.iter().enumerate() {
        page.continue_field(Tone::Plain, &format!("{}. {}", index + 1, describe_saving(saving)));
    }
}

/// Such as `$30.00 of $50.00 since Mon 15 Jun, $20.00 left; risk low`.
fn summary(budget: &Budget, zone: &TimeZone) -> String {
    let spent = figures::total(Some(budget.spent_usd), budget.lower_bound);
    let weekly = usd(budget.weekly_usd);
    let since = figures::clock(budget.week_started_at, zone, "%a %-d %b");
    let balance = if budget.left_usd < Usd::ZERO {
        format!("{} over", usd(Usd::ZERO - budget.left_usd))
    } else {
        format!("{} left", usd(budget.left_usd))
    };
    let risk = words::name_of(budget.risk);
    format!("{spent} of {weekly} since {since}, {balance}; risk {risk}")
}

fn describe_saving(saving: &BudgetSaving) -> String {
    let action = match saving.action {
        Remedy::CleanNoise => "clean the noise",
        Remedy::SplitTangents => "split off the tangents",
        Remedy::Restart => "restart from a summary",
        Remedy::HandOff => "hand routine work to a cheaper model or CI",
    };
    let caveat = if saving.rule_of_thumb { " (rule of thumb)" } else { "" };
    format!("{action}: {}{caveat}", estimated_cost(saving.saving_usd))
}
