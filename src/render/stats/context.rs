//! The Context field: how full the window is, how it grew, and where it shrank.

use crate::model::figures::{self, counted, tokens};
use crate::render::page::TextPage;
use crate::render::tone::Tone;
use crate::render::{summaries, words};
use crate::report::context::{ContextReport, FallReport};
use crate::report::stats::Stats;

const SPARKLINE_WIDTH: usize = 20;

pub fn add_fields(page: &mut TextPage, stats: &Stats) {
    let size = format!("{}  {}", summaries::context(stats), growth(&stats.context));
    page.field("Context", Tone::Plain, &size);
    if stats.session.terminal_state.is_none() {
        page.continue_field(Tone::Plain, &summaries::turns_left(stats));
    }
    if let Some(compactions) = compactions(stats) {
        page.continue_field(Tone::Plain, &compactions);
    }
    if let Some(falls) = falls(&stats.context.falls) {
        page.continue_field(Tone::Plain, &falls);
    }
}

/// Such as `19k ▁▂▄█ peak 518k`.
fn growth(context: &ContextReport) -> String {
    let first = tokens(context.first_tokens.unwrap_or_default());
    let sparkline = figures::sparkline(&context.growth, SPARKLINE_WIDTH);
    let peak = tokens(context.peak_tokens.unwrap_or_default());
    format!("{first} {sparkline} peak {peak}")
}

/// Such as `2 compactions, the last at line 90, 160k to 30k (auto)`.
fn compactions(stats: &Stats) -> Option<String> {
    let last = stats.compactions.last()?;
    let count = stats.compactions.len();
    let before = words::tokens_or_unknown(last.before_tokens);
    let after = words::tokens_or_unknown(last.after_tokens);
    let mark = words::estimate_mark(stats.context.provisional);
    let mut summary = format!(
        "{}{} line {}, {before} to {mark}{after}",
        counted(count as u64, "compaction"),
        lead_to_last(count),
        last.line
    );
    if let Some(trigger) = &last.trigger {
        summary += &format!(" ({trigger})");
    }
    Some(summary)
}

/// Such as `1 large fall with no compaction: line 90, 160k to 30k`.
fn falls(falls: &[FallReport]) -> Option<String> {
    let last = falls.last()?;
    Some(format!(
        "{} with no compaction{} line {}, {} to {}",
        counted(falls.len() as u64, "large fall"),
        lead_to_last(falls.len()),
        last.line,
        tokens(last.before_tokens),
        tokens(last.after_tokens)
    ))
}

/// The words between a count of events and the details of the last one.
fn lead_to_last(count: usize) -> &'static str {
    if count > 1 { ", the last at" } else { ":" }
}
