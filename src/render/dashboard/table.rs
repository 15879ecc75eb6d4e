//! Draws a list as a table, writing cells only for the rows that are on the screen.

use ratatui::Frame;
use ratatui::layout::{Alignment, Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Row, Table};

use super::cursor::ListCursor;
use super::style::{SELECTED, STRONG};
use crate::render::text;

/// The space that ratatui leaves between two columns.
const COLUMN_GAP: u16 = 1;
const HEADER_ROWS: usize = 1;

#[derive(Clone, Copy)]
enum ColumnWidth {
    Fixed(u16),
    /// Whatever the fixed columns leave, so this column shrinks and grows with the window.
    Remaining,
}

/// A column whose width does not depend on its cells, so that it stays put as the list scrolls.
pub struct DashboardColumn {
    title: &'static str,
    alignment: Alignment,
    width: ColumnWidth,
}

impl DashboardColumn {
    pub const fn left(title: &'static str, width: u16) -> Self {
        Self { title, alignment: Alignment::Left, width: ColumnWidth::Fixed(width) }
    }

    pub const fn right(title: &'static str, width: u16) -> Self {
        Self { title, alignment: Alignment::Right, width: ColumnWidth::Fixed(width) }
    }

    /// A left-aligned column that takes the remaining width. A table has at most one.
    pub const fn remaining(title: &'static str) -> Self {
        Self { title, alignment: Alignment::Left, width: ColumnWidth::Remaining }
    }
}

pub struct StyledRow {
    pub cells: Vec<String>,
    pub style: Style,
}

/// With a `cursor`, scrolls to the selected item and highlights it. With none, draws from the top.
pub fn draw<T>(
    frame: &mut Frame<'_>,
    area: Rect,
    columns: &[DashboardColumn],
    items: &[T],
    cursor: Option<&mut ListCursor>,
    row_of: impl Fn(&T) -> StyledRow,
) {
    let height = usize::from(area.height).saturating_sub(HEADER_ROWS);
    let mut visible = 0..items.len().min(height);
    let mut selected = None;
    if let Some(cursor) = cursor {
        visible = cursor.scroll_into_view(items.len(), height);
        selected = Some(cursor.selected);
    }

    let widths = column_widths(columns, area.width);
    let mut rows = Vec::new();
    for index in visible {
        let row = row_of(&items[index]);
        let style = if selected == Some(index) { SELECTED } else { row.style };
        rows.push(fitted_row(&row.cells, columns, &widths).style(style));
    }
    let titles: Vec<_> = columns.iter().map(|column| column.title.to_owned()).collect();
    let header = fitted_row(&titles, columns, &widths).style(STRONG);
    let constraints = widths.into_iter().map(Constraint::Length);
    frame.render_widget(Table::new(rows, constraints).header(header), area);
}

fn column_widths(columns: &[DashboardColumn], table_width: u16) -> Vec<u16> {
    let mut taken = 0;
    for column in columns {
        if let ColumnWidth::Fixed(width) = column.width {
            taken += width + COLUMN_GAP;
        }
    }
    let remaining = table_width.saturating_sub(taken);
    let width_of = |column: &DashboardColumn| match column.width {
        ColumnWidth::Fixed(width) => width,
        ColumnWidth::Remaining => remaining,
    };
    columns.iter().map(width_of).collect()
}

/// Makes each cell safe to print, cuts it to its column's width, and aligns it.
fn fitted_row(cells: &[String], columns: &[DashboardColumn], widths: &[u16]) -> Row<'static> {
    let mut lines = Vec::new();
    for ((cell, column), &width) in cells.iter().zip(columns).zip(widths) {
        let clipped = text::clip(cell, usize::from(width));
        lines.push(Line::from(clipped).alignment(column.alignment));
    }
    Row::new(lines)
}
