//! One-line summaries of a session, shared by `stats`, `watch`, the dashboard and the HTML page.

use super::words;
use crate::model::figures::{self, UNKNOWN, counted, percent, tokens, usd};
use crate::report::context::LimitSource;
use crate::report::health::CadenceStatus;
use crate::report::stats::Stats;

/// A smaller avoidable cost is shown as none.
pub const LEAST_AVOIDABLE_DOLLARS: f64 = 0.01;
const SHARE_WORTH_AN_AUDIT: f64 = 0.1;

/// Such as `518k of 1M (window inferred)`, or `112k of 150k usable (1M window)`.
pub fn context(stats: &Stats) -> String {
    let context = &stats.context;
    let mark = words::estimate_mark(context.provisional);
    let size = words::tokens_or_unknown(context.tokens);
    let (Some(window), Some(source)) = (context.window, context.window_source) else {
        return format!("{mark}{size}, window {UNKNOWN}");
    };
    let Some(usable) = context.usable_window.filter(|usable| *usable < window) else {
        return format!("{mark}{size} of {} ({})", tokens(window), words::window_source(source));
    };
    let is_guess = matches!(source, LimitSource::Inferred | LimitSource::Default);
    let window_mark = words::estimate_mark(is_guess);
    format!("{mark}{size} of {} usable ({window_mark}{} window)", tokens(usable), tokens(window))
}

/// Such as `~40 turns left (25-90) until it compacts at ~167k`.
pub fn turns_left(stats: &Stats) -> String {
    if stats.session.terminal_state.is_some() {
        return "the run has ended".to_owned();
    }
    let context = &stats.context;
    let event =
        if context.compact_at == context.window { "the window ends" } else { "it compacts" };
    let limit = words::estimated_tokens(context.compact_at.unwrap_or_default());
    let forecast = &stats.forecast;
    match (forecast.turns_left, forecast.low, forecast.high) {
        (Some(0), _, _) => format!("no turns left: {event} at {limit}"),
        (Some(left), Some(low), Some(high)) => {
            format!("~{} left ({low}-{high}) until {event} at {limit}", counted(left, "turn"))
        }
        _ => format!("turns left {UNKNOWN}"),
    }
}

/// Such as `≥$67.20 at list prices, $0.21 a turn, $6.47 an hour`.
pub fn cost(stats: &Stats) -> String {
    let cost = &stats.cost;
    let mut summary = figures::total(cost.total_usd, cost.lower_bound);
    if cost.total_usd.is_some() {
        summary += " at list prices";
    }
    if let Some(rate) = cost.per_turn_usd {
        summary += &format!(", {} a turn", usd(rate));
    }
    if let Some(rate) = cost.per_hour_usd {
        summary += &format!(", {} an hour", usd(rate));
    }
    summary
}

/// Such as `grade B (~18% dead weight), entropy 24 (medium), drift 3%, cleanup due`.
pub fn health(stats: &Stats) -> String {
    let grade = match (stats.signal.grade, stats.signal.percent) {
        (Some(grade), Some(signal)) => {
            format!("grade {grade:?} (~{:.0}% dead weight)", 100.0 - signal)
        }
        _ => format!("grade {UNKNOWN} (no content logged)"),
    };
    format!("{grade}, {}", wear(stats))
}

/// Such as `entropy 24 (medium), drift 3%, cleanup due`.
pub fn wear(stats: &Stats) -> String {
    let mut summary = String::new();
    if let Some(score) = stats.entropy.score {
        summary += &format!("entropy {score:.0} ({}), ", words::name_of(stats.entropy.level));
    }
    summary += &format!("drift {}", stats.drift.ratio.map_or(UNKNOWN.to_owned(), percent));
    match stats.cadence.status {
        _ if stats.session.terminal_state.is_some() => {}
        Some(CadenceStatus::Clean) => summary += ", no cleanup due",
        Some(status) => summary += &format!(", cleanup {}", words::name_of(status)),
        None => {}
    }
    summary
}

/// Such as `~$31 (46%) was avoidable`. `None` if next to nothing was.
pub fn avoidable(stats: &Stats) -> Option<String> {
    let avoidable = stats.cost.avoidable_usd?;
    if avoidable.dollars() < LEAST_AVOIDABLE_DOLLARS {
        return None;
    }
    let share = avoidable.share_of(stats.cost.total_usd?);
    let pointer = if share >= SHARE_WORTH_AN_AUDIT { "; `ctxrot audit` says how" } else { "" };
    Some(format!("~{} ({}) was avoidable{pointer}", figures::rough_usd(avoidable), percent(share)))
}
