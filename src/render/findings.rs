//! Advice, cache misses and loops, as every screen words them.

use super::page::{Page, Tone};
use super::{text, words};
use crate::metric::advice::{Action, Basis};
use crate::metric::cache::{CacheReport, Miss, Wait};
use crate::metric::loops::Loop;
use crate::model::figures::{self, counted, duration, estimated_cost, tokens, usd};
use crate::model::units::{Time, Usd};
use crate::report::advice::{Advice, what_repeated};

/// A warning about less than this would be noise.
const WORTH_A_WARNING_DOLLARS: f64 = 0.05;

pub fn advice_line(action: Action, reason: &str) -> (Tone, String) {
    let (tone, verb) = match action {
        Action::Continue => (Tone::Good, "CONTINUE"),
        Action::Compact => (Tone::Warn, "COMPACT NOW"),
        Action::Restart => (Tone::Warn, "RESTART"),
        Action::Intervene => (Tone::Bad, "INTERVENE"),
    };
    (tone, format!("{verb}: {reason}."))
}

pub fn options(page: &mut Page, advice: &Advice) {
    if let Some(assumptions) = assumptions(advice) {
        page.table(&option_columns(advice).each_ref().map(String::as_str), option_rows(advice));
        page.paragraph(Tone::Faint, &assumptions);
    }
}

/// `None` where there are no options to choose between.
pub fn assumptions(advice: &Advice) -> Option<String> {
    (!advice.options.is_empty() && advice.basis != Basis::Ended)
        .then(|| format!("Assumes {}.", advice.assumptions.join(", ")))
}

pub fn option_columns(advice: &Advice) -> [String; 6] {
    let total = format!(">in {}", counted(advice.horizon_turns, "turn"));
    ["Options", ">context", ">once", ">each turn", &total, ">pays back"].map(Into::into)
}

pub fn option_rows(advice: &Advice) -> Vec<Vec<String>> {
    let row = |choice: &crate::metric::advice::Choice| {
        let payback = match choice.break_even_turns {
            _ if choice.action == Action::Continue => String::new(),
            None => "never".to_owned(),
            Some(0) => "at once".to_owned(),
            Some(turns) => format!("~{}", counted(turns, "turn")),
        };
        let name = format!(
            "{} {}",
            if choice.action == advice.action { '>' } else { ' ' },
            words::name_of(choice.action)
        );
        let costs = [choice.once_usd, choice.per_turn_usd, choice.total_usd]
            .map(|cost| estimated_cost(Some(cost)));
        [name, format!("~{}", tokens(choice.context_tokens))]
            .into_iter()
            .chain(costs)
            .chain([payback])
            .collect()
    };
    advice.options.iter().filter(|_| advice.basis != Basis::Ended).map(row).collect()
}

/// Such as `expired: a Bash call was pending for 1h09`.
pub fn miss_cause(miss: &Miss) -> String {
    let gap = duration(miss.gap_seconds.unwrap_or_default());
    match (miss.waiting_for, &miss.tool) {
        (Some(Wait::Tool), Some(tool)) => {
            format!("expired: {} was pending for {gap}", text::clip(tool, 20))
        }
        (Some(_), _) => format!("expired: you were away for {gap}"),
        _ if miss.cause == "expired" => format!("expired: {gap} between turns"),
        _ if miss.cause == "unknown" => "cause unknown".to_owned(),
        _ => miss.cause.replace('_', " "),
    }
}

pub fn miss(miss: &Miss) -> String {
    format!(
        "line {}: {}, {}, {}",
        miss.line,
        tokens(miss.tokens),
        figures::cost(miss.cost_usd),
        miss_cause(miss)
    )
}

pub fn cache_summary(cache: &CacheReport) -> String {
    let Some(hit_rate) = cache.hit_rate.filter(|_| cache.in_use) else {
        return "not in use".to_owned();
    };
    match cache.misses.len() {
        0 => format!("{} hits, no misses", figures::percent(hit_rate)),
        count => format!(
            "{} hits; {}{}",
            figures::percent(hit_rate),
            counted(count as u64, "miss"),
            cache.miss_cost_usd.map_or(String::new(), |cost| format!(" cost {} extra", usd(cost)))
        ),
    }
}

/// The seconds left and what expiry would cost, if that is worth a warning now.
pub fn expiry(left: Option<f64>, cost: Option<Usd>) -> Option<(f64, Usd)> {
    left.zip(cost.filter(|cost| cost.dollars() >= WORTH_A_WARNING_DOLLARS))
}

pub fn expiry_warning(cache: &CacheReport, now: Option<Time>) -> Option<String> {
    let (left, cost) = expiry(cache.expiring_in(now), cache.expiry_cost_usd)?;
    Some(format!(
        "the cache expires in {}; the next turn would then cost ~{} extra",
        duration(left),
        usd(cost)
    ))
}

pub fn found_loop(found: &Loop) -> String {
    let target = if found.target.is_empty() {
        String::new()
    } else {
        format!(" ({})", text::clip(&found.target, 18))
    };
    format!(
        "line {}: {}{target}, {}",
        found.line,
        what_repeated(found),
        figures::cost(found.cost_usd)
    )
}
