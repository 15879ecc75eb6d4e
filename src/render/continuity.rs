//! The `continuity` screen.

use std::cmp::Reverse;

use super::column::TableColumn;
use super::page::TextPage;
use super::text;
use super::tone::Tone;
use super::words::estimated_tokens;
use crate::model::figures::{counted, estimated_cost};
use crate::model::order::Order;
use crate::report::continuity::{Continuity, Repeat};

const PROJECT_WIDTH: usize = 60;
const FILE_WIDTH: usize = 40;

const NO_REPEATS: &str = "No file was read, and no long prompt typed, in more than one session.";
const SUGGESTION_NOTE: &str = "> belongs in CLAUDE.md or AGENTS.md: the prompt itself, or a few \
    lines on the file. Files that were edited are not suggested, as they must be read anyway.";
const NO_SUGGESTION_NOTE: &str =
    "None of these belongs in CLAUDE.md or AGENTS.md: each is being edited, or is such a file.";

pub fn screen(report: &Continuity) -> String {
    let mut page = TextPage::default();
    let project = text::clip_start(&report.project, PROJECT_WIDTH);
    let sessions = counted(report.sessions as u64, "session");
    page.paragraph(Tone::Strong, &format!("{project}  {sessions}"));
    let Some(summary) = index_summary(report) else {
        page.paragraph(Tone::Plain, NO_REPEATS);
        return page.finish();
    };
    page.paragraph(Tone::Plain, &summary);
    add_repeats(
        &mut page,
        "Files read again",
        costliest_first(&report.files).map(file_cells).collect(),
    );
    add_repeats(
        &mut page,
        "Prompts typed again",
        costliest_first(&report.prompts).map(prompt_cells).collect(),
    );
    page.blank();
    let has_suggestion = report.files.iter().chain(&report.prompts).any(|repeat| repeat.suggested);
    page.paragraph(Tone::Plain, if has_suggestion { SUGGESTION_NOTE } else { NO_SUGGESTION_NOTE });
    page.finish()
}

/// `None` if nothing was repeated.
fn index_summary(report: &Continuity) -> Option<String> {
    let index = report.index?;
    if report.tax_tokens.is_zero() {
        return None;
    }
    let size = estimated_tokens(report.tax_tokens);
    let cost = estimated_cost(report.tax_usd);
    let carried = estimated_cost(report.carried_usd);
    Some(format!(
        "What several sessions read or were told cost {carried} to carry. Continuity index \
         {index:.0} of 100, with a tax of {size} tokens ({cost}), which prices each repeat once."
    ))
}

fn costliest_first(repeats: &[Repeat]) -> impl Iterator<Item = &Repeat> {
    let mut sorted: Vec<&Repeat> = repeats.iter().collect();
    sorted.order_by_key(|repeat| Reverse(repeat.carried_usd));
    sorted.into_iter()
}

fn add_repeats(page: &mut TextPage, title: &str, rows: Vec<Vec<String>>) {
    if rows.is_empty() {
        return;
    }
    let columns = [
        TableColumn::shrinking(title),
        TableColumn::right("sessions"),
        TableColumn::right("to carry"),
        TableColumn::right("tax"),
        TableColumn::right("once"),
    ];
    page.blank();
    page.table(&columns, rows);
}

fn file_cells(file: &Repeat) -> Vec<String> {
    repeat_cells(file, &text::clip_start(&file.label, FILE_WIDTH))
}

fn prompt_cells(prompt: &Repeat) -> Vec<String> {
    repeat_cells(prompt, &prompt.label)
}

fn repeat_cells(repeat: &Repeat, label: &str) -> Vec<String> {
    let mark = if repeat.suggested { '>' } else { ' ' };
    vec![
        format!("{mark} {label}"),
        repeat.sessions.to_string(),
        estimated_cost(repeat.carried_usd),
        estimated_tokens(repeat.tax_tokens),
        estimated_cost(repeat.tax_usd),
    ]
}
