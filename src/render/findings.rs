//! Advice, cache misses and loops, as every screen words them.

use super::column::TableColumn;
use super::tone::{Tone, TonedText};
use super::{text, words};
use crate::metric::cache::{expiring_in, is_cold};
use crate::metric::loops::what_repeated;
use crate::model::figures::{self, counted, duration, estimated_cost, tokens, usd};
use crate::model::time::Time;
use crate::model::units::Usd;
use crate::report::advice::{Action, Advice, Basis, Choice};
use crate::report::cache::{CacheReport, LikelyCause, Miss, Wait};
use crate::report::loops::Loop;
use crate::report::stats::Stats;

/// A warning about less than this would be noise.
const WORTH_A_WARNING_DOLLARS: f64 = 0.05;
const TOOL_NAME_WIDTH: usize = 20;
const LOOP_TARGET_WIDTH: usize = 18;

pub fn advice_line(advice: &Advice) -> TonedText {
    let tone = match advice.action {
        _ if advice.idle_seconds.is_some() || advice.basis == Basis::Ended => Tone::Plain,
        Action::Continue => Tone::Good,
        Action::Compact | Action::Restart => Tone::Warn,
        Action::Intervene => Tone::Bad,
    };
    TonedText { text: advice.sentence(), tone }
}

/// The options to choose between. A session that has ended has none.
fn open_options(advice: &Advice) -> &[Choice] {
    if advice.basis == Basis::Ended { &[] } else { &advice.options }
}

/// What the options' costs assume, or `None` if there are no options to choose between.
pub fn assumptions(advice: &Advice) -> Option<String> {
    if open_options(advice).is_empty() {
        return None;
    }
    Some(format!("Assumes {}.", advice.assumptions.join(", ")))
}

pub fn option_columns(advice: &Advice) -> Vec<TableColumn> {
    vec![
        TableColumn::left("Options"),
        TableColumn::right("context"),
        TableColumn::right("once"),
        TableColumn::right("each turn"),
        TableColumn::right(&format!("in {}", counted(advice.horizon_turns, "turn"))),
        TableColumn::right("pays back"),
    ]
}

pub fn option_rows(advice: &Advice) -> Vec<Vec<String>> {
    open_options(advice).iter().map(|option| option_cells(option, advice.action)).collect()
}

fn option_cells(option: &Choice, advised: Action) -> Vec<String> {
    let mark = if option.action == advised { '>' } else { ' ' };
    vec![
        format!("{mark} {}", words::name_of(option.action)),
        words::estimated_tokens(option.context_tokens),
        estimated_cost(Some(option.once_usd)),
        estimated_cost(Some(option.per_turn_usd)),
        estimated_cost(Some(option.total_usd)),
        payback(option),
    ]
}

fn payback(option: &Choice) -> String {
    if option.action == Action::Continue {
        return String::new();
    }
    match option.break_even_turns {
        None => "never".to_owned(),
        Some(0) => "at once".to_owned(),
        Some(turns) => format!("~{}", counted(turns, "turn")),
    }
}

/// Such as `expired: Bash was pending for 1h09`.
pub fn miss_cause(miss: &Miss) -> String {
    let gap = duration(miss.gap_seconds.unwrap_or_default());
    if let Some(Wait::Tool) = miss.waiting_for
        && let Some(tool) = &miss.tool
    {
        return format!("expired: {} was pending for {gap}", text::clip(tool, TOOL_NAME_WIDTH));
    }
    if miss.waiting_for.is_some() {
        return format!("expired: you were away for {gap}");
    }
    if let Some(likely) = miss.likely_cause {
        return likely_cause(likely).to_owned();
    }
    match miss.cause.as_str() {
        "expired" => format!("expired: {gap} between turns"),
        "unknown" => "cause unknown".to_owned(),
        cause => cause.replace('_', " "),
    }
}

pub fn likely_cause(cause: LikelyCause) -> &'static str {
    match cause {
        LikelyCause::ClientUpdated => "likely the client's update",
        LikelyCause::SessionResumed => "likely a restart",
        LikelyCause::ManyBlocks => "likely over 20 blocks added",
        LikelyCause::ContextShrank => "likely the fall in context",
        LikelyCause::ToolSearch => "likely a tool search",
        LikelyCause::SkillLoaded => "likely a skill's loading",
    }
}

/// A cache miss's line, size, extra cost and cause.
pub fn miss(miss: &Miss) -> String {
    let size = tokens(miss.tokens);
    let cost = figures::cost(miss.cost_usd);
    format!("line {}: {size}, {cost}, {}", miss.line, miss_cause(miss))
}

/// Such as `97% hits; 2 misses cost $1.20 extra`.
pub fn cache_summary(cache: &CacheReport) -> String {
    let hits = match cache.hit_rate {
        Some(hit_rate) if cache.in_use => figures::percent(hit_rate),
        _ => return "not in use".to_owned(),
    };
    if cache.misses.is_empty() {
        return format!("{hits} hits, no misses");
    }
    let misses = counted(cache.misses.len() as u64, "miss");
    match cache.miss_cost_usd {
        Some(cost) => format!("{hits} hits; {misses} cost {} extra", usd(cost)),
        None => format!("{hits} hits; {misses}"),
    }
}

/// Whether the extra cost that the cache's expiry would bring deserves a warning.
pub fn is_worth_a_warning(expiry_cost: Usd) -> bool {
    expiry_cost.dollars() >= WORTH_A_WARNING_DOLLARS
}

/// `None` unless the cache has expired or is about to, at a cost that is worth a warning. A session
/// that has ended has no next turn to warn of.
pub fn expiry_warning(stats: &Stats, now: Option<Time>) -> Option<String> {
    let cost = stats.cache.expiry_cost_usd?;
    if !is_worth_a_warning(cost) || stats.session.terminal_state.is_some() {
        return None;
    }
    if is_cold(&stats.cache, now) {
        return Some(format!("the cache is cold; the next turn costs ~{} extra", usd(cost)));
    }
    Some(format!(
        "the cache expires in {}; the next turn would then cost ~{} extra",
        duration(expiring_in(&stats.cache, now)?),
        usd(cost)
    ))
}

/// A loop's line, what repeated, the file or command that it concerned, and its cost.
pub fn found_loop(found: &Loop) -> String {
    let mut repeated = what_repeated(found);
    if !found.target.is_empty() {
        repeated += &format!(" ({})", text::clip(&found.target, LOOP_TARGET_WIDTH));
    }
    format!("line {}: {repeated}, {}", found.line, figures::cost(found.cost_usd))
}
