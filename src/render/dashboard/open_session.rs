//! The state of the session that is open, and how keys and the worker's answers change it.

use crossterm::event::KeyCode;

use super::call_tree;
use super::cursor::ListCursor;
use super::request::DashboardRequest;
use crate::input::store::location::Location;
use crate::metric::explain::question::Order;
use crate::report::detail::{CallSections, SessionDetail};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Overview,
    Turns,
    Context,
    Content,
    Tree,
}

impl Tab {
    pub const ALL: [Self; 5] =
        [Self::Overview, Self::Turns, Self::Context, Self::Content, Self::Tree];

    /// The tab's place in [`Self::ALL`].
    pub fn index(self) -> usize {
        self as usize
    }

    /// Whether the tab shows model calls, which only a reader that keeps the text can give.
    pub fn needs_text(self) -> bool {
        matches!(self, Self::Turns | Self::Content | Self::Tree)
    }

    fn next(self) -> Self {
        Self::ALL[(self.index() + 1) % Self::ALL.len()]
    }

    fn previous(self) -> Self {
        Self::ALL[(self.index() + Self::ALL.len() - 1) % Self::ALL.len()]
    }
}

pub struct OpenSession {
    pub location: Location,
    /// `None` until the log has first been read.
    pub detail: Option<Box<SessionDetail>>,
    /// Why the latest read failed. The detail from before that read stays on the screen.
    pub read_error: Option<String>,
    pub tab: Tab,
    /// The call that the Turns tab selects and the Content tab shows.
    pub call_cursor: ListCursor,
    pub item_cursor: ListCursor,
    pub item_order: Order,
    pub tree_cursor: ListCursor,
    /// The text of `requested_call`, once the worker has sent it.
    pub content: Option<CallSections>,
    /// How many rows of the content are above the screen.
    pub content_scroll: usize,
    /// The index of the call whose text was last requested.
    requested_call: Option<usize>,
    has_requested_text: bool,
}

impl OpenSession {
    pub fn new(location: Location) -> Self {
        Self {
            location,
            detail: None,
            read_error: None,
            tab: Tab::Overview,
            call_cursor: ListCursor::default(),
            item_cursor: ListCursor::default(),
            item_order: Order::Tokens,
            tree_cursor: ListCursor::default(),
            content: None,
            content_scroll: 0,
            requested_call: None,
            has_requested_text: false,
        }
    }

    pub fn receive_detail(
        &mut self,
        detail: Result<Box<SessionDetail>, String>,
        requests: &mut Vec<DashboardRequest>,
    ) {
        match detail {
            Ok(detail) => {
                self.detail = Some(detail);
                self.read_error = None;
            }
            Err(error) => self.read_error = Some(error),
        }
        // The call may have grown too.
        if let Some(call) = self.requested_call {
            requests.push(DashboardRequest::Content(call));
        }
    }

    pub fn receive_content(&mut self, call: usize, content: CallSections) {
        if self.requested_call == Some(call) {
            self.content = Some(content);
        }
    }

    /// Requests what the current tab needs, unless that has been requested already.
    pub fn request_what_is_missing(&mut self, requests: &mut Vec<DashboardRequest>) {
        if self.tab.needs_text() && !self.has_requested_text {
            self.has_requested_text = true;
            requests
                .push(DashboardRequest::Open { location: self.location.clone(), with_text: true });
        }
        let call_count = self.detail.as_ref().map_or(0, |detail| detail.calls.len());
        self.call_cursor.keep_within(call_count);
        let call = self.call_cursor.selected;
        if self.tab == Tab::Content && self.requested_call != Some(call) {
            self.requested_call = Some(call);
            self.content = None;
            self.content_scroll = 0;
            requests.push(DashboardRequest::Content(call));
        }
    }

    /// `step` is how many rows the key moves by.
    pub fn press(&mut self, code: KeyCode, step: isize) {
        match code {
            KeyCode::Right | KeyCode::Tab | KeyCode::Char('l') => self.tab = self.tab.next(),
            KeyCode::Left | KeyCode::BackTab | KeyCode::Char('h') => self.tab = self.tab.previous(),
            KeyCode::Char(digit @ '1'..='5') => self.tab = Tab::ALL[digit as usize - '1' as usize],
            _ => self.press_in_tab(code, step),
        }
    }

    fn press_in_tab(&mut self, code: KeyCode, step: isize) {
        match (self.tab, code) {
            (Tab::Overview, _) => {}
            (Tab::Turns, KeyCode::Enter) => self.tab = Tab::Content,
            (Tab::Turns, _) => self.call_cursor.move_by(step),
            (Tab::Context, KeyCode::Char('s')) => self.switch_item_order(),
            (Tab::Context, _) => self.item_cursor.move_by(step),
            (Tab::Content, KeyCode::Char('n')) => self.call_cursor.move_by(1),
            (Tab::Content, KeyCode::Char('p')) => self.call_cursor.move_by(-1),
            (Tab::Content, _) => {
                self.content_scroll = self.content_scroll.saturating_add_signed(step);
            }
            (Tab::Tree, KeyCode::Enter) => self.show_content_of_tree_row(),
            (Tab::Tree, _) => self.tree_cursor.move_by(step),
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
        if let Some(row) = call_tree::rows(detail).get(self.tree_cursor.selected) {
            self.call_cursor.selected = row.call;
            self.tab = Tab::Content;
        }
    }
}
