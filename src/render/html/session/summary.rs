//! The top of a session's page: the advice, the key figures, and what qualifies the cost.

use crate::model::figures::{self, UNKNOWN, counted, percent, rough_usd, tokens, usd};
use crate::render::html::markup::{Card, Markup};
use crate::render::html::words::sentence;
use crate::render::stats::cost::why_incomplete;
use crate::render::summaries::{self, LEAST_AVOIDABLE_DOLLARS};
use crate::render::{findings, words};
use crate::report::cache::CacheReport;
use crate::report::context::LimitSource;
use crate::report::cost::CostReport;
use crate::report::stats::Stats;

pub fn add(page: &mut Markup<'_>, stats: &Stats) {
    let action = figures::json_name(stats.advice.action);
    let advice = findings::advice_line(&stats.advice).text;
    page.paragraph(&format!("id=advice class={action}"), &advice);
    let cost = &stats.cost;
    if let Some(limit) = cost.alert_usd {
        let alert = format!("Cost alert: the total has reached the limit of {}.", usd(limit));
        page.element("p class=alert", &alert);
    }
    page.cards(&[
        context_card(stats),
        cost_card(cost),
        grade_card(stats),
        cache_card(&stats.cache),
    ]);
    if !cost.lower_bound_reasons.is_empty() {
        let lead = if cost.total_usd.is_some() { "a lower bound (≥)" } else { UNKNOWN };
        let mut why = format!("The cost is {lead}: {}.", why_incomplete(cost));
        if cost.unpriced_models.len() > words::UNPRICED_MODELS_SHOWN {
            why += &format!(" These have no price: {}.", cost.unpriced_models.join(", "));
        }
        page.element("p class=caveat", &why);
    }
}

fn context_card(stats: &Stats) -> Card {
    let context = &stats.context;
    let mut fullness = format!("The window is {UNKNOWN}.");
    if let (Some(size), Some(window)) = (context.tokens, context.window) {
        let is_guess =
            matches!(context.window_source, Some(LimitSource::Inferred | LimitSource::Default));
        let mark = words::estimate_mark(is_guess);
        fullness = match context.usable_window.filter(|usable| *usable < window) {
            Some(usable) => format!(
                "{} of {}. The agent uses only that much of a window of {mark}{}.",
                percent(size.share_of(usable)),
                tokens(usable),
                tokens(window)
            ),
            None => {
                format!(
                    "{} of a window of {mark}{}.",
                    percent(size.share_of(window)),
                    tokens(window)
                )
            }
        };
    }
    let mark = words::estimate_mark(context.provisional);
    Card {
        name: "Tokens in context",
        value: format!("{mark}{}", words::tokens_or_unknown(context.tokens)),
        detail: format!("{fullness} {}", sentence(&summaries::turns_left(stats))),
    }
}

fn cost_card(cost: &CostReport) -> Card {
    let mut rates = Vec::new();
    for (rate, unit) in [(cost.per_turn_usd, "a turn"), (cost.per_hour_usd, "an hour")] {
        if let Some(rate) = rate {
            rates.push(format!("{} {unit}", usd(rate)));
        }
    }
    let mut detail = sentence(&rates.join(", "));
    if let (Some(avoidable), Some(total)) = (cost.avoidable_usd, cost.total_usd)
        && avoidable.dollars() >= LEAST_AVOIDABLE_DOLLARS
    {
        let share = percent(avoidable.share_of(total));
        detail += &format!(" ~{} ({share}) was avoidable.", rough_usd(avoidable));
    }
    Card {
        name: "Cost at list prices",
        value: figures::total(cost.total_usd, cost.lower_bound),
        detail,
    }
}

fn grade_card(stats: &Stats) -> Card {
    let weight = match stats.signal.percent {
        Some(signal) => format!("~{:.0}% of the context is dead weight.", 100.0 - signal),
        None => "The log holds no content.".to_owned(),
    };
    Card {
        name: "Grade",
        value: stats.signal.grade.map_or(UNKNOWN.to_owned(), words::name_of),
        detail: format!("{weight} {}", sentence(&summaries::wear(stats))),
    }
}

fn cache_card(cache: &CacheReport) -> Card {
    let name = "Read from the cache";
    let hit_rate = match cache.hit_rate {
        Some(hit_rate) if cache.in_use => hit_rate,
        _ => return Card { name, value: "none".into(), detail: "No cache was used.".into() },
    };
    let misses = counted(cache.misses.len() as u64, "miss");
    let detail = match cache.miss_cost_usd {
        _ if cache.misses.is_empty() => "No turn missed it.".to_owned(),
        Some(cost) => format!("{misses} cost {} extra.", usd(cost)),
        None => sentence(&misses),
    };
    Card { name, value: percent(hit_rate), detail }
}
