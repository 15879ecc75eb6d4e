//! Lays out a text screen, of 80 columns unless told otherwise. Every paragraph, field and cell
//! passes through [`super::text`] here, so a screen need not make its text safe itself.

use comfy_table::{CellAlignment, Table, presets};
use unicode_width::UnicodeWidthStr;

use super::column::{ColumnAlignment, ColumnShrink, TableColumn};
use super::text;
use super::tone::Tone;

pub const WIDTH: usize = 80;
/// The margin that holds a field's label.
pub const LABEL_WIDTH: usize = 9;
const COLUMN_GAP: usize = 2;
const TIGHT_COLUMN_GAP: usize = 1;
/// On a terminal narrower than this, a table of many columns has tight gaps.
const ROOMY_WIDTH: usize = 100;
/// A shrinking column keeps this width, even if the table then does not fit.
const LEAST_SHRUNK_WIDTH: usize = 8;

pub struct TextPage {
    text: String,
    width: usize,
    column_gap: usize,
}

impl Default for TextPage {
    fn default() -> Self {
        Self::of_width(WIDTH)
    }
}

impl TextPage {
    /// A page for a terminal of `width` columns, but no wider than [`WIDTH`].
    pub fn of_width(width: usize) -> Self {
        let width = width.clamp(2 * LABEL_WIDTH, WIDTH);
        Self { text: String::new(), width, column_gap: COLUMN_GAP }
    }

    /// A page for a table of many columns, which uses all of a wide terminal.
    pub fn wide(width: usize) -> Self {
        let column_gap = if width < ROOMY_WIDTH { TIGHT_COLUMN_GAP } else { COLUMN_GAP };
        Self { text: String::new(), width: width.max(WIDTH), column_gap }
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// Adds an empty line, except at the top or after another.
    pub fn blank(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn paragraph(&mut self, tone: Tone, text: &str) {
        for line in text::wrap(text, self.width) {
            self.push_line(&tone.paint(&line));
        }
    }

    /// Adds a line that is never broken or cut, such as a command to copy.
    pub fn verbatim(&mut self, tone: Tone, text: &str) {
        self.push_line(&tone.paint(&text::plain(text)));
    }

    /// Adds text beside a label in the margin.
    pub fn field(&mut self, label: &str, tone: Tone, text: &str) {
        let mut label = label;
        for line in text::wrap(text, self.width - LABEL_WIDTH) {
            let margin = Tone::Strong.paint(&format!("{label:LABEL_WIDTH$}"));
            self.push_line(&(margin + &tone.paint(&line)));
            label = "";
        }
    }

    /// Adds text to the field above, on a new line.
    pub fn continue_field(&mut self, tone: Tone, text: &str) {
        self.field("", tone, text);
    }

    /// Adds a field with each of `entries` on a line of its own, or nothing if there are none.
    pub fn list_field(&mut self, label: &str, entries: impl IntoIterator<Item = String>) {
        let mut label = label;
        for entry in entries {
            self.field(label, Tone::Plain, &entry);
            label = "";
        }
    }

    /// Adds a table under a row of titles. A row may have fewer cells than there are columns.
    pub fn table(&mut self, columns: &[TableColumn], rows: impl IntoIterator<Item = Vec<String>>) {
        let titles = columns.iter().map(|column| column.title.clone()).collect();
        let mut all_rows: Vec<Vec<String>> = vec![titles];
        all_rows.extend(rows);
        let shrunk_width = self.room_for_shrinking_column(columns, &all_rows);

        let mut table = Table::new();
        table.load_style(presets::NOTHING);
        for row in &all_rows {
            table.add_row(clipped_cells(row, columns, shrunk_width));
        }
        for (layout, column) in table.column_iter_mut().zip(columns) {
            layout.set_padding((0, self.column_gap as u16));
            if column.alignment == ColumnAlignment::Right {
                layout.set_cell_alignment(CellAlignment::Right);
            }
        }
        for (index, line) in table.lines().enumerate() {
            let tone = if index == 0 { Tone::Strong } else { Tone::Plain };
            self.push_line(&tone.paint(line.trim_end()));
        }
    }

    /// The width to which [`Self::table`] would cut the shrinking column. `rows` start with the titles.
    pub fn room_for_shrinking_column(
        &self,
        columns: &[TableColumn],
        rows: &[Vec<String>],
    ) -> usize {
        let mut taken = 0;
        for (index, column) in columns.iter().enumerate() {
            if column.shrink == ColumnShrink::Never {
                taken += widest_cell(rows, index) + self.column_gap;
            }
        }
        self.width.saturating_sub(taken).max(LEAST_SHRUNK_WIDTH)
    }

    fn push_line(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }
}

fn widest_cell(rows: &[Vec<String>], column: usize) -> usize {
    let cells = rows.iter().filter_map(|row| row.get(column));
    cells.map(|cell| text::plain(cell).width()).max().unwrap_or(0)
}

fn clipped_cells(row: &[String], columns: &[TableColumn], shrunk_width: usize) -> Vec<String> {
    let mut cells = Vec::with_capacity(columns.len());
    for (cell, column) in row.iter().zip(columns) {
        let width = match column.shrink {
            ColumnShrink::Never => WIDTH,
            ColumnShrink::ToFit => shrunk_width,
        };
        cells.push(text::clip(cell, width));
    }
    cells
}
