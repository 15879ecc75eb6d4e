//! The screens of `sessions` and `continuity`.

use super::page::{Page, Tone};
use super::{stats, text, words};
use crate::model::figures::{self, counted, estimated_cost, tokens};
use crate::model::units::Time;
use crate::report::continuity::{Continuity, Repeat};
use crate::report::sessions::SessionRow;

/// The cells of a row: id, agent, project, title, age, turns, context, grade, advice and cost.
pub fn cells(row: &SessionRow, id: &str, now: Option<Time>) -> Vec<String> {
    let age =
        now.zip(row.last_activity).map(|(now, last)| figures::duration(now.seconds_since(last)));
    let cells = [
        Some(id.to_owned()),
        Some(
            row.agent
                .trim_end_matches("-code")
                .trim_start_matches("claude-")
                .trim_start_matches("ctxrot-")
                .to_owned(),
        ),
        Some(row.project_name().to_owned()),
        Some(row.title.clone().unwrap_or_default()),
        age,
        Some(row.turns.to_string()),
        row.context_tokens.map(tokens),
        row.grade.map(|grade| format!("{grade:?}")),
        Some(words::name_of(row.advice)),
        row.cost_usd.map(|cost| figures::total(Some(cost), row.lower_bound)),
    ];
    cells.into_iter().map(|cell| cell.unwrap_or("?".to_owned())).collect()
}

/// The shortest start of `id`, of at least eight letters, that none of the sorted `ids` shares.
pub fn unique_prefix<'a>(id: &'a str, ids: &[String]) -> &'a str {
    let (before, after) =
        (ids.partition_point(|other| **other < *id), ids.partition_point(|other| **other <= *id));
    let neighbours = before.checked_sub(1).map(|at| &ids[at]).into_iter().chain(ids.get(after));
    let shared = neighbours
        .map(|other| other.bytes().zip(id.bytes()).take_while(|(a, b)| a == b).count())
        .max();
    if stats::short_id(id) == id {
        id
    } else {
        &id[..id.ceil_char_boundary((shared.unwrap_or(0) + 1).max(8))]
    }
}

/// `ids` are those of all sessions found, sorted.
pub fn list(
    rows: &[SessionRow],
    hidden: usize,
    ids: &[String],
    now: Option<Time>,
    width: usize,
) -> String {
    let mut page = Page::wide(width);
    let row = |row: &SessionRow| {
        let mut cells = cells(row, unique_prefix(&row.id, ids), now);
        cells[2] = text::clip(&cells[2], width / 8);
        cells
    };
    page.table(
        &["id", "agent", "project", "*title", ">age", ">turns", ">ctx", "gr", "advice", ">cost"],
        rows.iter().map(row),
    );
    if hidden > 0 {
        page.paragraph(
            Tone::Faint,
            &format!("and {} (--top 0 shows all)", counted(hidden as u64, "more session")),
        );
    }
    page.finish()
}

pub fn continuity(report: &Continuity) -> String {
    let mut page = Page::default();
    page.paragraph(
        Tone::Strong,
        &format!(
            "{}  {}",
            text::clip_start(&report.project, 60),
            counted(report.sessions as u64, "session")
        ),
    );
    let Some(index) = report.index.filter(|_| !report.tax_tokens.is_zero()) else {
        page.paragraph(
            Tone::Plain,
            "No file was read, and no long prompt typed, in more than one session.",
        );
        return page.finish();
    };
    let tax = format!("~{} tokens, {}", tokens(report.tax_tokens), estimated_cost(report.tax_usd));
    page.paragraph(
        Tone::Plain,
        &format!("Continuity index {index:.0} of 100. Read or typed again: {tax}."),
    );
    for (title, repeats) in
        [("*Files read again", &report.files), ("*Prompts typed again", &report.prompts)]
    {
        let row = |repeat: &Repeat| {
            let label = if title.contains("Files") {
                text::clip_start(&repeat.label, 48)
            } else {
                repeat.label.clone()
            };
            vec![
                format!("{} {label}", if repeat.suggested { '>' } else { ' ' }),
                repeat.sessions.to_string(),
                format!("~{}", tokens(repeat.tax_tokens)),
                estimated_cost(repeat.tax_usd),
            ]
        };
        if !repeats.is_empty() {
            page.blank();
            page.table(&[title, ">sessions", ">tax", ">cost"], repeats.iter().map(row));
        }
    }
    page.blank();
    page.paragraph(Tone::Plain, if report.files.iter().chain(&report.prompts).any(|repeat| repeat.suggested) {
        "> belongs in CLAUDE.md or AGENTS.md: the prompt itself, or a few lines on the file. Files that were edited are not suggested, as they must be read anyway."
    } else {
        "None of these belongs in CLAUDE.md or AGENTS.md: each is being edited, or is such a file."
    });
    page.finish()
}
