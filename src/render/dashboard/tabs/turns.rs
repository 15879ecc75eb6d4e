//! The Turns tab: a row for each model call, on any thread.

use ratatui::Frame;
use ratatui::layout::Rect;

use crate::model::figures::{self, percent, tokens};
use crate::model::overlap::THRESHOLD;
use crate::render::dashboard::cursor::ListCursor;
use crate::render::dashboard::style::Palette;
use crate::render::dashboard::table::{self, DashboardColumn, StyledRow};
use crate::render::tone::Tone;
use crate::render::words;
use crate::report::detail::CallRow;

const COLUMNS: [DashboardColumn; 9] = [
    DashboardColumn::right("call", 5),
    DashboardColumn::right("context", 7),
    DashboardColumn::right("growth", 6),
    DashboardColumn::right("output", 6),
    DashboardColumn::right("cached", 6),
    DashboardColumn::right("cost", 7),
    DashboardColumn::right("effic.", 6),
    DashboardColumn::right("repeat", 6),
    DashboardColumn::remaining(" tools"),
];

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    calls: &[CallRow],
    cursor: &mut ListCursor,
    palette: Palette,
) {
    table::draw(frame, area, &COLUMNS, calls, Some(cursor), |call| call_row(call, palette));
}

fn call_row(call: &CallRow, palette: Palette) -> StyledRow {
    let mut cells = vec![call.seq.to_string()];
    cells.extend(usage_cells(call));
    cells.push(call.repetition.map(|score| format!("{score:.2}")).unwrap_or_default());
    cells.push(tools_cell(call));
    StyledRow { cells, style: palette.tone(call_tone(call)) }
}

/// Dashes for a call whose usage was not logged.
fn usage_cells(call: &CallRow) -> [String; 6] {
    if call.context.is_zero() {
        return ["-"; 6].map(String::from);
    }
    [
        tokens(call.context),
        call.growth.map(figures::change).unwrap_or_default(),
        tokens(call.output),
        percent(call.cache_share),
        figures::cost(call.cost),
        format!("{:.4}", call.efficiency),
    ]
}

fn tools_cell(call: &CallRow) -> String {
    let subagent_mark = if call.thread.is_main() { "" } else { "↳ " };
    let failure_mark = if call.failed { "failed " } else { "" };
    format!(" {subagent_mark}{failure_mark}{}", words::tool_list(&call.tools))
}

fn call_tone(call: &CallRow) -> Tone {
    let is_repeat = call.repetition.is_some_and(|score| score > THRESHOLD);
    if call.failed || is_repeat {
        Tone::Warn
    } else if !call.thread.is_main() {
        Tone::Faint
    } else {
        Tone::Plain
    }
}
