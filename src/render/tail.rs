//! The lines of `tail`.

use jiff::tz::TimeZone;

use super::page::{Tone, WIDTH};
use super::{findings, text};
use crate::metric::loops::Loop;
use crate::model::figures;
use crate::model::units::Name;
use crate::pricing::model_id;
use crate::report::turns::TurnRow;

pub fn header() -> String {
    Tone::Strong.paint(&columns(["time", "model", "context", "growth", "cached", "cost", "tools"]))
        + "\n"
}

pub fn line(row: &TurnRow, zone: &TimeZone) -> String {
    let tools = if row.is_main() { tools(&row.tools) } else { format!("(subagent {})", row.agent) };
    let line = columns([
        &row.time.map_or("-".to_owned(), |time| figures::clock(time, zone, "%H:%M:%S")),
        &text::clip(&model_id::display(&row.model), 13),
        &figures::tokens(row.context_tokens),
        &row.growth_tokens.map_or(String::new(), figures::change),
        &figures::percent(row.cache_share),
        &figures::cost(row.cost_usd),
        &tools,
    ]);
    let miss = row
        .cache_miss
        .as_ref()
        .map(|miss| remark(&format!("cache miss at {}", findings::miss(miss))));
    if row.is_main() { Tone::Plain } else { Tone::Faint }.paint(&line)
        + "\n"
        + &miss.unwrap_or_default()
}

pub fn found_loop(found: &Loop) -> String {
    remark(&format!("loop at {}", findings::found_loop(found)))
}

fn remark(text: &str) -> String {
    Tone::Warn.paint(&text::clip(&format!("  ! {text}"), WIDTH)) + "\n"
}

/// Such as `Read ×3, Bash`.
pub fn tools(tools: &[Name]) -> String {
    let run = |same: &[Name]| match same.len() {
        1 => same[0].to_string(),
        count => format!("{} ×{count}", same[0]),
    };
    tools.chunk_by(|a, b| a == b).map(run).collect::<Vec<_>>().join(", ")
}

fn columns([time, model, context, growth, cached, cost, tools]: [&str; 7]) -> String {
    text::clip(
        format!("{time:8}  {model:13} {context:>7} {growth:>6} {cached:>6} {cost:>8}  {tools}")
            .trim_end(),
        WIDTH,
    )
}
