//! The seven sections from the computed metrics alone, for when the model gives no report.

use super::dossier::{Dossier, ToolTotal};
use super::report::StopReason;
use super::sections;
use crate::model::figures::{UNKNOWN, bytes, counted, tokens, total};
use crate::render::words::name_of;
use crate::report::advice::what_repeated;
use crate::report::analysis::Analysis;
use crate::report::stats::Stats;

const LIST_ROWS: usize = 5;
/// The shares of scored calls that repeat, from which rot is moderate and severe.
const MODERATE: f64 = 0.2;
const SEVERE: f64 = 0.5;

pub fn report(dossier: &Dossier<'_>, reason: StopReason) -> String {
    let (stats, analysis) = (dossier.stats, dossier.analysis);
    let bodies = [
        overview(stats, analysis),
        growth(stats),
        efficiency(analysis),
        repetition(analysis),
        tools(&dossier.tool_totals()),
        diagnosis(stats, analysis),
        format!("Advice: {}. Reason: {}", name_of(stats.advice.action), stats.advice.reason),
    ];
    let section = |(title, body)| format!("\n\n## {title}\n\n{body}");
    dossier.released_text(&format!(
        "> The model gave no report ({}), so ctxrot wrote this one from the computed metrics.{}",
        reason.in_words(),
        sections::TITLES.into_iter().zip(bodies).map(section).collect::<String>()
    ))
}

fn overview(stats: &Stats, analysis: &Analysis) -> String {
    format!(
        "- Session: {}\n- Model: {}\n- Calls: {}\n- Cost: {}\n- End: {}",
        stats.session.id,
        stats.session.model.as_deref().unwrap_or(UNKNOWN),
        analysis.efficiency.len(),
        total(stats.cost.total_usd, stats.cost.lower_bound),
        stats.session.terminal_state.map_or(UNKNOWN.to_owned(), name_of),
    )
}

fn growth(stats: &Stats) -> String {
    let context = &stats.context;
    let [first, last, peak] = [context.first_tokens, context.tokens, context.peak_tokens]
        .map(|count| count.map_or(UNKNOWN.to_owned(), tokens));
    let compactions = counted(stats.compactions.len() as u64, "compaction");
    format!(
        "The context went from {first} to {last} tokens, with a peak of {peak} and {compactions}."
    )
}

fn efficiency(analysis: &Analysis) -> String {
    match analysis.summary.initial_efficiency.zip(analysis.summary.final_efficiency) {
        Some((first, last)) => {
            format!("Completion over prompt tokens went from {first} to {last}.")
        }
        None => "There are too few calls for a trend.".to_owned(),
    }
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

fn tools(totals: &[ToolTotal<'_>]) -> String {
    let row = |tool: &ToolTotal<'_>| {
        let (calls, errors) = (counted(tool.calls, "call"), counted(tool.errors, "error"));
        format!("- {}: {calls}, {errors}, {} of output", tool.name, bytes(tool.output_bytes))
    };
    let rows: Vec<_> = totals.iter().take(LIST_ROWS).map(row).collect();
    if rows.is_empty() { "No tool was called.".to_owned() } else { rows.join("\n") }
}

fn diagnosis(stats: &Stats, analysis: &Analysis) -> String {
    let rows = analysis.repetition.as_deref().unwrap_or_default();
    let repeating: Vec<_> =
        rows.iter().filter(|row| row.cumulative_max > analysis.threshold).collect();
    let severity = match repeating.len() as f64 / rows.len().max(1) as f64 {
        SEVERE.. => "severe",
        MODERATE.. => "moderate",
        _ if !repeating.is_empty() || !stats.loops.is_empty() => "mild",
        _ if rows.is_empty() => UNKNOWN,
        _ => "none",
    };
    let onset = analysis.summary.onset_iteration.or(repeating.first().map(|row| row.seq));
    let loops = stats.loops.iter().take(LIST_ROWS);
    format!(
        "- Severity: {severity} ({} of {} repeat an earlier one)\n- Onset: {}{}",
        repeating.len(),
        counted(rows.len() as u64, "scored call"),
        onset.map_or("none found".to_owned(), |seq| format!("call {seq}")),
        loops.map(|it| format!("\n- Line {}: {}", it.line, what_repeated(it))).collect::<String>(),
    )
}
