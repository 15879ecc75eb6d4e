//! A table on a page. It holds all its rows, of which a script folds the cheaper ones away.

use std::collections::BTreeSet;

use super::markup::Markup;
use crate::model::units::Usd;
use crate::render::column::{ColumnAlignment, ColumnShrink, TableColumn};
use crate::render::costliest::costliest;

/// A table with more rows than [`MOST_UNFOLDED`] opens on this many.
const ROWS_SHOWN: usize = 10;
const MOST_UNFOLDED: usize = 16;

#[derive(Default)]
pub struct HtmlTable {
    columns: Vec<TableColumn>,
    /// The index of the column whose figure the rows' bars draw.
    bar_column: Option<usize>,
    has_turn_column: bool,
    pub rows: Vec<HtmlRow>,
}

#[derive(Default)]
pub struct HtmlRow {
    /// The turn of the main thread that the row is about.
    pub turn: Option<u64>,
    pub cells: Vec<String>,
    /// On any scale. A negative one is drawn as a loss.
    pub bar: f64,
    /// Decides which rows are folded. Among equals, the later ones are.
    pub cost: Option<Usd>,
}

impl HtmlTable {
    pub fn new(columns: Vec<TableColumn>) -> Self {
        Self { columns, ..Self::default() }
    }

    /// With a first column that links each row to its turn.
    pub fn by_turn(columns: Vec<TableColumn>) -> Self {
        Self { has_turn_column: true, ..Self::new(columns) }
    }

    pub fn with_bars_in(mut self, title: &str) -> Self {
        self.bar_column = self.columns.iter().position(|column| column.title == title);
        self
    }

    pub fn turns(&self) -> impl Iterator<Item = u64> {
        self.rows.iter().filter_map(|row| row.turn)
    }

    /// The indexes of the rows that are shown when the page opens.
    pub fn unfolded(&self) -> BTreeSet<usize> {
        let indexes = Vec::from_iter(0..self.rows.len());
        let shown = if indexes.len() > MOST_UNFOLDED { ROWS_SHOWN } else { indexes.len() };
        costliest(&indexes, shown, |&index| self.rows[index].cost).into_iter().copied().collect()
    }

    pub fn write(&self, page: &mut Markup<'_>) {
        self.write_with_links(page, &BTreeSet::new());
    }

    /// Only the `charted` turns can be linked to.
    pub fn write_with_links(&self, page: &mut Markup<'_>, charted: &BTreeSet<u64>) {
        if self.rows.is_empty() {
            page.remark("None.");
            return;
        }
        page.raw("<div class=table tabindex=0><table><thead><tr>");
        if self.has_turn_column {
            page.raw("<th>turn");
        }
        for column in &self.columns {
            page.raw(&format!("<th{}>", class_of(column)));
            page.text(&column.title.to_lowercase());
        }
        page.raw("<tbody>");
        let unfolded = self.unfolded();
        let longest = self.rows.iter().map(|row| row.bar.abs()).fold(0.0, f64::max);
        for (index, row) in self.rows.iter().enumerate() {
            page.raw(if unfolded.contains(&index) { "<tr>" } else { "<tr class=more>" });
            match row.turn {
                _ if !self.has_turn_column => {}
                Some(turn) if charted.contains(&turn) => {
                    page.raw(&format!("<td><a href=#turn-{turn}>{turn}</a>"));
                }
                Some(turn) => page.raw(&format!("<td>{turn}")),
                None => page.raw("<td>"),
            }
            self.write_cells(page, row, longest);
        }
        page.raw("</table></div>");
    }

    fn write_cells(&self, page: &mut Markup<'_>, row: &HtmlRow, longest_bar: f64) {
        for (index, (cell, column)) in row.cells.iter().zip(&self.columns).enumerate() {
            page.raw(&format!("<td{}>", class_of(column)));
            page.text(cell);
            if self.bar_column == Some(index) && row.bar != 0.0 {
                let class = if row.bar < 0.0 { "loss" } else { "bar" };
                let percent = 100.0 * row.bar.abs() / longest_bar;
                page.raw(&format!("<i class={class} style=width:{percent:.0}%></i>"));
            }
        }
    }
}

/// Cells are aligned right unless they have a class.
fn class_of(column: &TableColumn) -> &'static str {
    match (column.alignment, column.shrink) {
        (ColumnAlignment::Right, _) => "",
        (ColumnAlignment::Left, ColumnShrink::Never) => " class=name",
        (ColumnAlignment::Left, ColumnShrink::ToFit) => " class=text",
    }
}
