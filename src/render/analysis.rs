//! The `analyze` screen.

use super::column::TableColumn;
use super::headline::headline;
use super::page::TextPage;
use super::settings::RenderSettings;
use super::text;
use super::tone::Tone;
use crate::model::collections::Map;
use crate::model::figures::{counted, grouped};
use crate::report::analysis::{Analysis, Efficiency, RepeatedCall, Repetition};
use crate::report::stats::SessionInfo;

/// A session with more calls shows only its ends and its repeating calls.
const CALLS_SHOWN: usize = 30;
const CALLS_SHOWN_AT_EACH_END: usize = 5;
const CYCLES_SHOWN: usize = 3;
const ONSET_PASSAGE_WIDTH: usize = 200;
const CYCLE_PASSAGE_WIDTH: usize = 80;

const NO_TEXT: &str = "No text was captured, so repetition is unknown. To capture it, record with \
    CtxRotCallback(store_content=True), or write `completion` in your log.";
const ONLY_CYCLES: &str = "A CYCLE: no call repeats the one before, but some repeat earlier ones.";
const INEXACT_NOTE: &str =
    "So many calls share their wording that some best-earlier scores are lower bounds.";
const CODING_AGENT_NOTE: &str = "Coding agents often make similar calls without being stuck. \
    `ctxrot stats` lists loops by what the tools returned.";

/// What the table shows of one model call.
struct AnalysedCall<'a> {
    usage: &'a Efficiency,
    scores: Option<&'a Repetition>,
    /// Set if a score is over the threshold.
    mark: Option<&'static str>,
}

pub fn screen(
    report: &Analysis,
    session: &SessionInfo,
    turns: u64,
    show_all: bool,
    settings: &RenderSettings,
) -> String {
    let mut page = TextPage::default();
    page.paragraph(Tone::Strong, &headline(session, turns, settings));
    if report.efficiency.is_empty() {
        page.paragraph(Tone::Plain, "No model calls yet.");
        return page.finish();
    }
    add_verdict(&mut page, report);
    add_cycles(&mut page, &report.cycles);
    page.blank();
    add_calls(&mut page, report, show_all);
    page.blank();
    add_notes(&mut page, report);
    page.finish()
}

fn add_verdict(page: &mut TextPage, report: &Analysis) {
    if let Some(onset) = &report.evidence {
        let verdict = format!(
            "REPETITION from call {} (line {}): {:.3} of its wording is call {}'s.",
            onset.seq, onset.line, onset.ngram_jaccard, onset.repeats_seq
        );
        page.paragraph(Tone::Bad, &verdict);
        let passage = text::clip(&onset.passage, ONSET_PASSAGE_WIDTH);
        page.field("Repeats", Tone::Plain, &format!("\"{passage}\""));
    } else if !report.has_content {
        page.paragraph(Tone::Warn, NO_TEXT);
    } else if report.cycles.is_empty() {
        let verdict = format!(
            "NO REPETITION: the highest overlap is {:.3}, and the threshold {}.",
            report.summary.max_repetition, report.threshold
        );
        page.paragraph(Tone::Good, &verdict);
    } else {
        page.paragraph(Tone::Bad, ONLY_CYCLES);
    }
}

fn add_cycles(page: &mut TextPage, cycles: &[RepeatedCall]) {
    page.list_field("Cycles", cycles.iter().take(CYCLES_SHOWN).map(describe_cycle));
    if cycles.len() > CYCLES_SHOWN {
        page.continue_field(Tone::Faint, &format!("and {} more", cycles.len() - CYCLES_SHOWN));
    }
}

fn describe_cycle(cycle: &RepeatedCall) -> String {
    let passage = text::clip(&cycle.passage, CYCLE_PASSAGE_WIDTH);
    format!(
        "call {} (line {}) repeats call {}, {:.3}: \"{passage}\"",
        cycle.seq, cycle.line, cycle.repeats_seq, cycle.ngram_jaccard
    )
}

fn add_calls(page: &mut TextPage, report: &Analysis, show_all: bool) {
    let mut calls = analysed_calls(report);
    if !show_all && calls.len() > CALLS_SHOWN {
        calls = ends_and_marked(calls);
    }
    page.table(&call_columns(report), calls.iter().map(call_cells));
    let omitted = report.efficiency.len() - calls.len();
    if omitted > 0 {
        let note = format!("{} not shown (--all shows them)", counted(omitted as u64, "call"));
        page.paragraph(Tone::Faint, &note);
    }
}

fn analysed_calls(report: &Analysis) -> Vec<AnalysedCall<'_>> {
    let all_scores = report.repetition.as_deref().unwrap_or_default();
    let scores_by_seq: Map<_, _> = all_scores.iter().map(|scores| (scores.seq, scores)).collect();
    let mut calls = Vec::with_capacity(report.efficiency.len());
    for usage in &report.efficiency {
        let scores = scores_by_seq.get(&usage.seq).copied();
        let mark = scores.and_then(|scores| repetition_mark(scores, report.threshold));
        calls.push(AnalysedCall { usage, scores, mark });
    }
    calls
}

fn repetition_mark(scores: &Repetition, threshold: f64) -> Option<&'static str> {
    if scores.ngram_jaccard > threshold {
        Some("repeats")
    } else if scores.cumulative_max > threshold {
        Some("cycle")
    } else {
        None
    }
}

/// Keeps the first and last calls, and as many of the marked calls between as there is room for.
fn ends_and_marked(calls: Vec<AnalysedCall<'_>>) -> Vec<AnalysedCall<'_>> {
    let middle = CALLS_SHOWN_AT_EACH_END..calls.len() - CALLS_SHOWN_AT_EACH_END;
    let mut room = CALLS_SHOWN - 2 * CALLS_SHOWN_AT_EACH_END;
    let mut kept = Vec::new();
    for (index, call) in calls.into_iter().enumerate() {
        if !middle.contains(&index) {
            kept.push(call);
        } else if call.mark.is_some() && room > 0 {
            kept.push(call);
            room -= 1;
        }
    }
    kept
}

fn call_columns(report: &Analysis) -> Vec<TableColumn> {
    let mut columns = vec![
        TableColumn::right("call"),
        TableColumn::right("prompt"),
        TableColumn::right("output"),
        TableColumn::right("efficiency"),
    ];
    if report.has_content {
        columns.push(TableColumn::right("jaccard"));
        columns.push(TableColumn::right("similarity"));
        columns.push(TableColumn::right("best earlier"));
        columns.push(TableColumn::left(""));
    }
    columns
}

fn call_cells(call: &AnalysedCall<'_>) -> Vec<String> {
    let usage = call.usage;
    let mut cells = vec![usage.seq.to_string()];
    if usage.prompt_tokens.is_zero() {
        cells.extend(["-", "-", "-"].map(String::from));
    } else {
        cells.push(grouped(usage.prompt_tokens.0));
        cells.push(grouped(usage.completion_tokens.0));
        cells.push(format!("{:.4}", usage.efficiency_ratio));
    }
    if let Some(scores) = call.scores {
        cells.push(format!("{:.3}", scores.ngram_jaccard));
        cells.push(format!("{:.3}", scores.sequence_similarity));
        cells.push(format!("{:.3}", scores.cumulative_max));
    }
    cells.push(call.mark.unwrap_or_default().to_owned());
    cells
}

fn add_notes(page: &mut TextPage, report: &Analysis) {
    let summary = &report.summary;
    if let (Some(first), Some(last)) = (summary.initial_efficiency, summary.final_efficiency) {
        let trend =
            format!("Efficiency (output over prompt tokens) went from {first:.4} to {last:.4}.");
        page.paragraph(Tone::Plain, &trend);
    }
    if !report.cumulative_max_exact {
        page.paragraph(Tone::Faint, INEXACT_NOTE);
    }
    if summary.repetition_detected && report.is_coding_agent {
        page.paragraph(Tone::Faint, CODING_AGENT_NOTE);
    }
}
