//! What each key does to the session that is open.

use crossterm::event::KeyCode;

use super::open_session::{OpenSession, ShownPane, Tab};
use super::place::Place;
use super::{call_tree, keys};
use crate::metric::explain::question::Order;
use crate::metric::show::question::Position;

impl OpenSession {
    /// Whether a key would act on something that the worker has yet to send.
    pub fn must_wait(&self, code: KeyCode, step: isize) -> bool {
        let is_independent = keys::goes_back(code)
            || matches!(code, KeyCode::Char('/' | '?'))
            || self.tab_after(code).is_some();
        if is_independent || self.typed.is_some() || self.read_error.is_some() {
            return false;
        }
        if self.is_loading() || self.search.as_ref().is_some_and(|search| search.outcome.is_none())
        {
            return true;
        }
        let lacks_text = match &self.pane {
            Some(pane) => pane.page.is_none(),
            None => self.tab == Tab::Content && self.content.is_none(),
        };
        lacks_text && step != 0
    }

    /// Leaves the pane, or else the search. Returns whether the session stays open.
    pub fn go_back(&mut self) -> bool {
        if let Some(pane) = self.pane.take() {
            return pane.evidence_for.is_none();
        }
        self.search.take().is_some()
    }

    pub fn type_in_search(&mut self, code: KeyCode) {
        let Some(mut typed) = self.typed.take() else { return };
        match code {
            KeyCode::Char(letter) => typed.push(letter),
            KeyCode::Backspace => {
                typed.pop();
            }
            KeyCode::Enter if !typed.is_empty() => return self.start_search(typed),
            KeyCode::Enter | KeyCode::Esc => return,
            _ => {}
        }
        self.typed = Some(typed);
    }

    /// `step` is how many rows the key moves by.
    pub fn press(&mut self, code: KeyCode, step: isize) {
        if let Some(tab) = self.tab_after(code) {
            self.tab = tab;
            self.pane = None;
            return;
        }
        match code {
            KeyCode::Char('/') => self.typed = Some(String::new()),
            KeyCode::Char('f') => self.show_other_finding(1),
            KeyCode::Char('F') => self.show_other_finding(-1),
            _ if self.pane.is_some() => self.press_in_pane(code, step),
            _ => self.press_in_tab(code, step),
        }
    }

    fn tab_after(&self, code: KeyCode) -> Option<Tab> {
        match code {
            KeyCode::Right | KeyCode::Tab | KeyCode::Char('l') => Some(self.tab.next()),
            KeyCode::Left | KeyCode::BackTab | KeyCode::Char('h') => Some(self.tab.previous()),
            KeyCode::Char(digit @ '1'..='5') => Some(Tab::ALL[digit as usize - '1' as usize]),
            _ => None,
        }
    }

    fn press_in_pane(&mut self, code: KeyCode, step: isize) {
        let Some(pane) = &mut self.pane else { return };
        if code == KeyCode::Enter {
            self.pane = None;
            self.tab = Tab::Content;
        } else if code == KeyCode::Char('a') {
            pane.switch_fullness();
        } else if let Some(page) = &mut pane.page {
            page.scroll_by(step);
        }
    }

    fn press_in_tab(&mut self, code: KeyCode, step: isize) {
        match (self.tab, code) {
            (Tab::Overview, KeyCode::Enter) => self.show_selected_finding(),
            (Tab::Overview, _) => self.finding_cursor.move_by(step),
            (Tab::Turns | Tab::Content, KeyCode::Enter) => self.show_selected_call(),
            (Tab::Turns, _) => self.call_cursor.move_by(step),
            (Tab::Context, KeyCode::Enter) => self.show_selected_item(),
            (Tab::Context, KeyCode::Char('s')) => self.switch_item_order(),
            (Tab::Context, _) => self.item_cursor.move_by(step),
            (Tab::Content, KeyCode::Char('n')) => self.move_in_content(1),
            (Tab::Content, KeyCode::Char('p' | 'N')) => self.move_in_content(-1),
            (Tab::Content, _) => {
                self.content_scroll = self.content_scroll.saturating_add_signed(step);
            }
            (Tab::Tree, KeyCode::Enter) => self.show_content_of_tree_row(),
            (Tab::Tree, _) => self.tree_cursor.move_by(step),
        }
    }

    /// Moves by a match if a search has any, and by a call otherwise.
    fn move_in_content(&mut self, step: isize) {
        if let Some(search) = &mut self.search
            && !search.matches().is_empty()
        {
            search.current = wrapped(search.current, step, search.matches().len());
            self.go_to_current_match();
        } else {
            self.call_cursor.move_by(step);
        }
    }

    /// Shows the next finding, or with a `step` of -1 the one before, going round at the ends.
    fn show_other_finding(&mut self, step: isize) {
        let count = self.findings.len();
        if count == 0 {
            return;
        }
        self.finding_cursor.keep_within(count);
        let selected = self.finding_cursor.selected;
        let shown = self.pane.as_ref().map(|pane| pane.place.position);
        self.finding_cursor.selected = if shown == Some(self.findings[selected].place.position) {
            self.finding_elsewhere(selected, step)
        } else if let Some(line) = self.present_line() {
            self.finding_beyond(line, step)
        } else {
            selected
        };
        self.show_selected_finding();
    }

    /// The nearest finding that way whose place is not that of the finding at `index`.
    fn finding_elsewhere(&self, index: usize, step: isize) -> usize {
        let mut other = wrapped(index, step, self.findings.len());
        while other != index && self.findings[other].place == self.findings[index].place {
            other = wrapped(other, step, self.findings.len());
        }
        other
    }

    /// The line of the session's own log that the pane or the selected call is at.
    fn present_line(&self) -> Option<u64> {
        if let Some(pane) = &self.pane
            && let Position::Line(line) = pane.place.position
            && pane.place.subagent.is_none()
        {
            return Some(line);
        }
        if !matches!(self.tab, Tab::Turns | Tab::Content) {
            return None;
        }
        let so_far = self.detail.as_ref()?.calls.get(..=self.call_cursor.selected)?;
        Some(so_far.iter().rfind(|call| call.thread.is_main())?.line)
    }

    fn finding_beyond(&self, line: u64, step: isize) -> usize {
        let mut lines = self.findings.iter().map(|found| found.line);
        if step > 0 {
            lines.position(|other| other > line).unwrap_or(0)
        } else {
            lines.rposition(|other| other < line).unwrap_or(self.findings.len() - 1)
        }
    }

    fn show_selected_finding(&mut self) {
        if let Some(found) = self.findings.get(self.finding_cursor.selected) {
            self.show(found.place.clone());
        }
    }

    fn show_selected_call(&mut self) {
        let Some(detail) = &self.detail else { return };
        if let Some(call) = detail.calls.get(self.call_cursor.selected) {
            self.pane = Some(ShownPane::new(Place::of_call(call, detail)));
        }
    }

    fn show_selected_item(&mut self) {
        let Some(detail) = &self.detail else { return };
        let report = match self.item_order {
            Order::Tokens => &detail.by_size,
            Order::Cost => &detail.by_cost,
        };
        if let Some(item) = report.items.get(self.item_cursor.selected) {
            self.show(Place::of_line(item.line));
        }
    }

    fn switch_item_order(&mut self) {
        self.item_order = match self.item_order {
            Order::Tokens => Order::Cost,
            Order::Cost => Order::Tokens,
        };
        self.item_cursor.selected = 0;
    }

    fn show_content_of_tree_row(&mut self) {
        let Some(detail) = &self.detail else { return };
        let rows = call_tree::rows(detail);
        if let Some(call) = rows.get(self.tree_cursor.selected).and_then(|row| row.call) {
            self.call_cursor.selected = call;
            self.tab = Tab::Content;
        }
    }
}

/// `index` moved by `step` among `count` places that form a ring.
fn wrapped(index: usize, step: isize, count: usize) -> usize {
    (index as isize + step).rem_euclid(count as isize) as usize
}
