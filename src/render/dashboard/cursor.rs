//! The selected row of a list that scrolls.

use std::ops::Range;

/// Keys may move `selected` past the end of the list. Drawing brings it back.
#[derive(Clone, Copy, Default)]
pub struct ListCursor {
    pub selected: usize,
    first_visible: usize,
}

impl ListCursor {
    pub fn move_by(&mut self, rows: isize) {
        self.selected = self.selected.saturating_add_signed(rows);
    }

    pub fn keep_within(&mut self, row_count: usize) {
        self.selected = self.selected.min(row_count.saturating_sub(1));
    }

    /// Scrolls as little as shows the selected row in `height` rows, and returns those to draw.
    pub fn scroll_into_view(&mut self, row_count: usize, height: usize) -> Range<usize> {
        self.keep_within(row_count);
        let with_selected_at_bottom = (self.selected + 1).saturating_sub(height.max(1));
        let with_selected_at_top = self.selected;
        let with_last_row_at_bottom = row_count.saturating_sub(height);
        self.first_visible = self
            .first_visible
            .clamp(with_selected_at_bottom, with_selected_at_top)
            .min(with_last_row_at_bottom);
        self.first_visible..row_count.min(self.first_visible + height)
    }
}
