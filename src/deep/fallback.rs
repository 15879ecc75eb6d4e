//! The seven sections from the computed metrics alone, for when the model gives no report.

use super::sections;
use super::session_api::{SessionApi, ToolOutputTotal};
use super::stop_reason::describe_stop;
use crate::metric::loops::what_repeated;
use crate::model::figures::{UNKNOWN, bytes, counted, tokens, total};
use crate::model::units::Tokens;
use crate::render::words::name_of;
use crate::report::analysis::Analysis;
use crate::report::deep_analysis::AnalysisStopReason;
use crate::report::stats::Stats;

const MAX_LIST_ROWS: usize = 5;
/// The shares of scored calls that repeat, from which rot is moderate and severe.
const MODERATE_SHARE: f64 = 0.2;
const SEVERE_SHARE: f64 = 0.5;

pub fn report(session: &SessionApi<'_>, reason: AnalysisStopReason) -> String {
    let stats = session.stats;
    let analysis = session.analysis;
    let bodies = [
        overview(stats, analysis),
        growth(stats),
        efficiency(analysis),
        repetition(analysis),
        tool_impact(&session.tool_totals()),
        diagnosis(session),
        recommendations(stats),
    ];

    let mut paragraphs = vec![format!(
        "> The model gave no report ({}), so ctxrot wrote this one from the computed metrics.",
        describe_stop(reason)
    )];
    for (title, body) in sections::TITLES.into_iter().zip(bodies) {
        paragraphs.push(format!("## {title}"));
        paragraphs.push(body);
    }
    session.filter.text(&paragraphs.join("\n\n"))
}

fn overview(stats: &Stats, analysis: &Analysis) -> String {
    let id = &stats.session.id;
    let model = stats.session.model.as_deref().unwrap_or(UNKNOWN);
    let calls = analysis.efficiency.len();
    let cost = total(stats.cost.total_usd, stats.cost.lower_bound);
    let end = stats.session.terminal_state.map_or(UNKNOWN.to_owned(), name_of);
    format!("- Session: {id}\n- Model: {model}\n- Calls: {calls}\n- Cost: {cost}\n- End: {end}")
}

fn growth(stats: &Stats) -> String {
    let in_words = |count: Option<Tokens>| count.map_or(UNKNOWN.to_owned(), tokens);
    let first = in_words(stats.context.first_tokens);
    let last = in_words(stats.context.tokens);
    let peak = in_words(stats.context.peak_tokens);
    let compactions = counted(stats.compactions.len() as u64, "compaction");
    format!(
        "The context went from {first} to {last} tokens, with a peak of {peak} and {compactions}."
    )
}

fn efficiency(analysis: &Analysis) -> String {
    if let Some(first) = analysis.summary.initial_efficiency
        && let Some(last) = analysis.summary.final_efficiency
    {
        return format!("Completion over prompt tokens went from {first} to {last}.");
    }
    "There are too few calls for a trend.".to_owned()
}

fn repetition(analysis: &Analysis) -> String {
    if !analysis.has_content {
        return "Unknown, as the log holds no text of the model's replies.".to_owned();
    }
    format!(
        "The most that a call repeats the one before is {}, against a threshold of {}. Found {} over a longer span.",
        analysis.summary.max_repetition,
        analysis.threshold,
        counted(analysis.cycles.len() as u64, "cycle"),
    )
}

fn tool_impact(totals: &[ToolOutputTotal<'_>]) -> String {
    if totals.is_empty() {
        return "No tool was called.".to_owned();
    }
    let mut lines = Vec::new();
    for tool in totals.iter().take(MAX_LIST_ROWS) {
        let calls = counted(tool.calls, "call");
        let errors = counted(tool.errors, "error");
        let output = bytes(tool.output_bytes);
        lines.push(format!("- {}: {calls}, {errors}, {output} of output", tool.name));
    }
    lines.join("\n")
}

fn diagnosis(session: &SessionApi<'_>) -> String {
    let analysis = session.analysis;
    let scored = session.repetition_scores();
    let repeating: Vec<_> =
        scored.iter().filter(|row| row.cumulative_max > analysis.threshold).collect();
    let severity = severity(repeating.len(), scored.len(), session.stats);
    let scored_calls = counted(scored.len() as u64, "scored call");
    let first_repeating = repeating.first().map(|row| row.seq);
    let onset = match analysis.summary.onset_iteration.or(first_repeating) {
        Some(seq) => format!("call {seq}"),
        None => "none found".to_owned(),
    };

    let repeats = repeating.len();
    let mut lines = vec![
        format!("- Severity: {severity} ({repeats} of {scored_calls} repeat an earlier one)"),
        format!("- Onset: {onset}"),
    ];
    for found in session.stats.loops.iter().take(MAX_LIST_ROWS) {
        lines.push(format!("- Line {}: {}", found.line, what_repeated(found)));
    }
    lines.join("\n")
}

fn severity(repeating_calls: usize, scored_calls: usize, stats: &Stats) -> &'static str {
    let share = repeating_calls as f64 / scored_calls.max(1) as f64;
    if share >= SEVERE_SHARE {
        "severe"
    } else if share >= MODERATE_SHARE {
        "moderate"
    } else if repeating_calls > 0 || !stats.loops.is_empty() {
        "mild"
    } else if scored_calls == 0 {
        UNKNOWN
    } else {
        "none"
    }
}

fn recommendations(stats: &Stats) -> String {
    format!("Advice: {}. Reason: {}", name_of(stats.advice.action), stats.advice.reason)
}
