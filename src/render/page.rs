//! Lays out a screen of at most 80 columns. All text passes through [`super::text`] here.

use comfy_table::{CellAlignment, Table, presets};
use owo_colors::{OwoColorize, Style};
use unicode_width::UnicodeWidthStr;

use super::text;

pub const WIDTH: usize = 80;
const LABEL_WIDTH: usize = 9;

/// Emphasis. It never carries meaning alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Warn,
    Bad,
}

impl Tone {
    pub fn paint(self, text: &str) -> String {
        let style = match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => Style::new().green(),
            Self::Warn => Style::new().yellow(),
            Self::Bad => Style::new().red(),
        };
        text.style(style).to_string()
    }
}

pub struct Page {
    text: String,
    width: usize,
    /// The space between a table's columns.
    gap: usize,
}

impl Default for Page {
    fn default() -> Self {
        Self::of_width(WIDTH)
    }
}

impl Page {
    pub fn of_width(width: usize) -> Self {
        Self { text: String::new(), width: width.clamp(2 * LABEL_WIDTH, WIDTH), gap: 2 }
    }

    /// For a table of many columns, which uses all of a wide terminal.
    pub fn wide(width: usize) -> Self {
        Self { text: String::new(), width: width.max(WIDTH), gap: if width < 100 { 1 } else { 2 } }
    }

    pub fn finish(self) -> String {
        self.text
    }

    pub fn blank(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn paragraph(&mut self, tone: Tone, text: &str) {
        text::wrap(text, self.width).iter().for_each(|line| self.push(&tone.paint(line)));
    }

    /// A line that is never broken or cut, such as a command to copy.
    pub fn verbatim(&mut self, tone: Tone, text: &str) {
        self.push(&tone.paint(&text::plain(text)));
    }

    /// Text beside a label in the margin. An empty label continues the field above.
    pub fn field(&mut self, label: &str, tone: Tone, text: &str) {
        for (number, line) in text::wrap(text, self.width - LABEL_WIDTH).iter().enumerate() {
            let label = if number == 0 { label } else { "" };
            self.push(&(Tone::Strong.paint(&format!("{label:LABEL_WIDTH$}")) + &tone.paint(line)));
        }
    }

    /// A table whose `columns` are titles, with a leading `>` to align right. The one with a
    /// leading `*` is cut to make the table fit.
    pub fn table(&mut self, columns: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let titles =
            columns.iter().map(|title| title.trim_start_matches(['>', '*']).to_owned()).collect();
        let rows: Vec<Vec<String>> = std::iter::once(titles).chain(rows).collect();
        let width_of = |column: usize| {
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(|cell| text::plain(cell).width())
                .max()
        };
        let fixed = (0..columns.len()).filter(|&column| !columns[column].starts_with('*'));
        let room = self
            .width
            .saturating_sub(fixed.map(|column| width_of(column).unwrap_or(0) + self.gap).sum())
            .max(8);
        let mut table = Table::new();
        table.load_style(presets::NOTHING);
        for row in &rows {
            let cell = |(cell, title): (&String, &&str)| {
                text::clip(cell, if title.starts_with('*') { room } else { WIDTH })
            };
            table.add_row(row.iter().zip(columns).map(cell));
        }
        for (column, title) in table.column_iter_mut().zip(columns) {
            column.set_padding((0, self.gap as u16));
            if title.starts_with('>') {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        for (number, line) in table.lines().enumerate() {
            self.push(&if number == 0 { Tone::Strong } else { Tone::Plain }.paint(line.trim_end()));
        }
    }

    fn push(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }
}
