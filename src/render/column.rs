//! Describes a column of a table, on a text screen or on the HTML page.

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnAlignment {
    Left,
    Right,
}

/// What happens to a column when its table is wider than the screen.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnShrink {
    /// The column stays as wide as its widest cell.
    Never,
    /// The cells are cut to the room that the other columns leave.
    ToFit,
}

pub struct TableColumn {
    pub title: String,
    pub alignment: ColumnAlignment,
    pub shrink: ColumnShrink,
}

impl TableColumn {
    pub fn left(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            alignment: ColumnAlignment::Left,
            shrink: ColumnShrink::Never,
        }
    }

    pub fn right(title: &str) -> Self {
        Self { alignment: ColumnAlignment::Right, ..Self::left(title) }
    }

    /// A left-aligned column that is cut to make the table fit. A table has at most one.
    pub fn shrinking(title: &str) -> Self {
        Self { shrink: ColumnShrink::ToFit, ..Self::left(title) }
    }
}
