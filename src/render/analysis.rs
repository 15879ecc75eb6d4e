//! The `analyze` screen.

use super::page::{Page, Tone};
use super::{View, stats, text};
use crate::model::figures::{counted, grouped};
use crate::model::units::Map;
use crate::report::analysis::{Analysis, Echo, Efficiency};
use crate::report::stats::SessionInfo;

/// A longer session shows only its ends and its repeating rows.
const MOST_ROWS: usize = 30;
const CYCLES_SHOWN: usize = 3;

pub fn screen(
    report: &Analysis,
    info: &SessionInfo,
    turns: u64,
    in_full: bool,
    view: &View,
) -> String {
    let mut page = Page::default();
    page.paragraph(Tone::Strong, &stats::headline(info, turns, view));
    if report.efficiency.is_empty() {
        page.paragraph(Tone::Plain, "No model calls yet.");
        return page.finish();
    }
    verdict(&mut page, report);
    page.blank();
    table(&mut page, report, in_full);
    page.blank();
    if let Some((first, last)) =
        report.summary.initial_efficiency.zip(report.summary.final_efficiency)
    {
        page.paragraph(
            Tone::Plain,
            &format!("Efficiency (output over prompt tokens) went from {first:.4} to {last:.4}."),
        );
    }
    if !report.cumulative_max_exact {
        page.paragraph(
            Tone::Faint,
            "So many calls share their wording that some best-earlier scores are lower bounds.",
        );
    }
    if report.summary.repetition_detected && report.is_coding_agent {
        page.paragraph(Tone::Faint, "Coding agents often make similar calls without being stuck. `ctxrot stats` lists loops by what the tools returned.");
    }
    page.finish()
}

fn verdict(page: &mut Page, report: &Analysis) {
    let quote = |echo: &Echo| format!("\"{}\"", text::clip(&echo.passage, 200));
    match &report.evidence {
        Some(onset) => {
            page.paragraph(Tone::Bad, &format!("REPETITION from call {} (line {}): {:.3} of its wording is call {}'s.", onset.seq, onset.line, onset.ngram_jaccard, onset.repeats_seq));
            page.field("Repeats", Tone::Plain, &quote(onset));
        }
        None if !report.has_content => page.paragraph(
            Tone::Warn,
            "No text was captured, so repetition is unknown. To capture it, record with CtxRotCallback(store_content=True), or write `completion` in your log.",
        ),
        None if report.cycles.is_empty() => {
            page.paragraph(Tone::Good, &format!("NO REPETITION: the highest overlap is {:.3}, and the threshold {}.", report.summary.max_repetition, report.threshold));
        }
        None => page.paragraph(Tone::Bad, "A CYCLE: no call repeats the one before, but some repeat earlier ones."),
    }
    for (number, cycle) in report.cycles.iter().take(CYCLES_SHOWN).enumerate() {
        let finding = format!(
            "call {} (line {}) repeats call {}, {:.3}: \"{}\"",
            cycle.seq,
            cycle.line,
            cycle.repeats_seq,
            cycle.ngram_jaccard,
            text::clip(&cycle.passage, 80)
        );
        page.field(if number == 0 { "Cycles" } else { "" }, Tone::Plain, &finding);
    }
    if report.cycles.len() > CYCLES_SHOWN {
        page.field("", Tone::Faint, &format!("and {} more", report.cycles.len() - CYCLES_SHOWN));
    }
}

fn table(page: &mut Page, report: &Analysis, in_full: bool) {
    let scores: Map<_, _> = report.repetition.iter().flatten().map(|row| (row.seq, row)).collect();
    let mark = |seq: u64| match scores.get(&seq) {
        Some(row) if row.ngram_jaccard > report.threshold => "repeats",
        Some(row) if row.cumulative_max > report.threshold => "cycle",
        _ => "",
    };
    let calls = report.efficiency.len();
    let mut room = MOST_ROWS - 10;
    let mut is_shown = |(at, row): &(usize, &Efficiency)| {
        let is_at_an_end = in_full || calls <= MOST_ROWS || *at < 5 || at + 5 >= calls;
        let is_marked = !is_at_an_end && room > 0 && !mark(row.seq).is_empty();
        room -= usize::from(is_marked);
        is_at_an_end || is_marked
    };
    let shown: Vec<_> = report.efficiency.iter().enumerate().filter(&mut is_shown).collect();
    let row = |(_, call): &(usize, &Efficiency)| {
        let measured =
            |text: String| if call.prompt_tokens.is_zero() { "-".to_owned() } else { text };
        let usage = [
            grouped(call.prompt_tokens.0),
            grouped(call.completion_tokens.0),
            format!("{:.4}", call.efficiency_ratio),
        ]
        .map(measured);
        let overlap = scores.get(&call.seq).map(|row| {
            [row.ngram_jaccard, row.sequence_similarity, row.cumulative_max]
                .map(|score| format!("{score:.3}"))
        });
        [call.seq.to_string()]
            .into_iter()
            .chain(usage)
            .chain(overlap.into_iter().flatten().chain([mark(call.seq).to_owned()]))
            .collect()
    };
    let columns = [
        ">call",
        ">prompt",
        ">output",
        ">efficiency",
        ">jaccard",
        ">similarity",
        ">best earlier",
        "",
    ];
    page.table(&columns[..if report.has_content { 8 } else { 4 }], shown.iter().map(row));
    if shown.len() < calls {
        page.paragraph(
            Tone::Faint,
            &format!(
                "{} not shown (--all shows them)",
                counted((calls - shown.len()) as u64, "call")
            ),
        );
    }
}
