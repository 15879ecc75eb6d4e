//! The Tree tab: a session's subagents, or an RLM run's actions and sub-queries.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::render::dashboard::call_tree::{self, TreeRow};
use crate::render::dashboard::cursor::ListCursor;
use crate::render::dashboard::table::{self, DashboardColumn, StyledRow};
use crate::report::detail::SessionDetail;

const COLUMNS: [DashboardColumn; 6] = [
    DashboardColumn::remaining(""),
    DashboardColumn::left("model", 14),
    DashboardColumn::right("turns", 5),
    DashboardColumn::right("context", 7),
    DashboardColumn::right("output", 6),
    DashboardColumn::right("cost", 8),
];

pub fn draw(frame: &mut Frame<'_>, area: Rect, detail: &SessionDetail, cursor: &mut ListCursor) {
    let rows = call_tree::rows(detail);
    let row_of = |row: &TreeRow| StyledRow { cells: row.cells.clone(), style: Style::new() };
    table::draw(frame, area, &COLUMNS, &rows, Some(cursor), row_of);
}
