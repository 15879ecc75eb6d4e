//! The state of the session that is open, and how the worker's answers change it.

use super::content_search::{ContentSearch, TextMatch};
use super::cursor::ListCursor;
use super::message::SessionAnswer;
use super::pager::Pager;
use super::place::Place;
use super::request::DashboardRequest;
use super::session_findings::{self, SessionFinding};
use crate::input::store::location::Location;
use crate::metric::explain::question::Order;
use crate::metric::show::question::Position;
use crate::render::page::TextPage;
use crate::render::tone::Tone;
use crate::report::detail::{CallRow, CallSections, SessionDetail};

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

    pub fn next(self) -> Self {
        Self::ALL[(self.index() + 1) % Self::ALL.len()]
    }

    pub fn previous(self) -> Self {
        Self::ALL[(self.index() + Self::ALL.len() - 1) % Self::ALL.len()]
    }
}

/// What `show` prints for a place, over or beside the current tab.
pub struct ShownPane {
    pub place: Place,
    /// `None` until the worker has answered.
    pub page: Option<Pager>,
    /// The title of the finding of `audit` that the session was opened for, if it was. Leaving
    /// the pane then closes the session.
    pub evidence_for: Option<String>,
    is_requested: bool,
}

impl ShownPane {
    pub fn new(place: Place) -> Self {
        Self { place, page: None, evidence_for: None, is_requested: false }
    }

    pub fn switch_fullness(&mut self) {
        self.place.is_full = !self.place.is_full;
        self.page = None;
        self.is_requested = false;
    }
}

/// How much of the session the worker has been asked for, and has sent.
#[derive(Clone, Copy, PartialEq)]
enum TextState {
    Unwanted,
    Requested,
    Read,
}

pub struct OpenSession {
    pub location: Location,
    /// `None` until the log has first been read.
    pub detail: Option<Box<SessionDetail>>,
    pub findings: Vec<SessionFinding>,
    /// Why the latest read failed. The detail from before that read stays on the screen.
    pub read_error: Option<String>,
    pub tab: Tab,
    pub finding_cursor: ListCursor,
    /// The call that the Turns tab selects and the Content tab shows.
    pub call_cursor: ListCursor,
    pub item_cursor: ListCursor,
    pub item_order: Order,
    pub tree_cursor: ListCursor,
    /// The text of `requested_call`, once the worker has sent it.
    pub content: Option<CallSections>,
    /// How many rows of the content are above the screen.
    pub content_scroll: usize,
    pub pane: Option<ShownPane>,
    /// The text of a search that is being typed.
    pub typed: Option<String>,
    pub search: Option<ContentSearch>,
    /// The next drawing of the content scrolls to the current match.
    pub seeks_match: bool,
    /// The call cursor moves here once the calls have been read.
    pub wanted_position: Option<Position>,
    /// The index of the call whose text was last requested.
    requested_call: Option<usize>,
    has_requested_search: bool,
    text: TextState,
}

impl OpenSession {
    pub fn new(location: Location) -> Self {
        Self {
            location,
            detail: None,
            findings: Vec::new(),
            read_error: None,
            tab: Tab::Overview,
            finding_cursor: ListCursor::default(),
            call_cursor: ListCursor::default(),
            item_cursor: ListCursor::default(),
            item_order: Order::Tokens,
            tree_cursor: ListCursor::default(),
            content: None,
            content_scroll: 0,
            pane: None,
            typed: None,
            search: None,
            seeks_match: false,
            wanted_position: None,
            requested_call: None,
            has_requested_search: false,
            text: TextState::Unwanted,
        }
    }

    /// Shows a place, and takes the Turns and Content tabs to its call.
    pub fn show(&mut self, place: Place) {
        self.wanted_position = Some(place.position);
        self.pane = Some(ShownPane::new(place));
    }

    pub fn start_search(&mut self, wanted: String) {
        self.search = Some(ContentSearch { wanted, outcome: None, current: 0 });
        self.has_requested_search = false;
        self.pane = None;
        self.tab = Tab::Content;
    }

    pub fn go_to_current_match(&mut self) {
        if let Some(found) = self.search.as_ref().and_then(ContentSearch::current_match) {
            self.call_cursor.selected = found.call;
            self.seeks_match = true;
        }
    }

    /// Whether the current tab has yet to get its rows.
    pub fn is_loading(&self) -> bool {
        self.detail.is_none() || (self.tab.needs_text() && self.text != TextState::Read)
    }

    /// An answer to a question that has since been dropped is ignored.
    pub fn receive(&mut self, answer: SessionAnswer, requests: &mut Vec<DashboardRequest>) {
        match answer {
            SessionAnswer::Detail { detail, has_text } => {
                self.findings = session_findings::of(&detail);
                self.detail = Some(detail);
                self.read_error = None;
                if self.text != TextState::Unwanted {
                    self.text = if has_text { TextState::Read } else { TextState::Requested };
                }
                // The call may have grown too.
                requests.extend(self.requested_call.map(DashboardRequest::Content));
            }
            SessionAnswer::Unreadable(error) => self.read_error = Some(error),
            SessionAnswer::Content(call, content) => {
                if self.requested_call == Some(call) {
                    self.content = Some(content);
                }
            }
            SessionAnswer::Shown(place, screen) => self.receive_shown(&place, screen),
            SessionAnswer::Found(wanted, outcome) => self.receive_matches(&wanted, outcome),
        }
    }

    fn receive_shown(&mut self, place: &Place, screen: Result<String, String>) {
        if let Some(pane) = &mut self.pane
            && pane.place == *place
        {
            pane.page = Some(Pager::new(&screen.unwrap_or_else(|error| error_screen(&error))));
        }
    }

    /// Goes to the first match from the selected call on, or else to the first of all.
    fn receive_matches(&mut self, wanted: &str, outcome: Result<Vec<TextMatch>, String>) {
        if let Some(search) = &mut self.search
            && search.wanted == wanted
        {
            search.outcome = Some(outcome);
            let call = self.call_cursor.selected;
            search.current =
                search.matches().iter().position(|found| found.call >= call).unwrap_or(0);
            self.go_to_current_match();
        }
    }

    /// Requests what the screen needs, unless that has been requested already.
    pub fn request_what_is_missing(&mut self, requests: &mut Vec<DashboardRequest>) {
        if self.tab.needs_text() && self.text == TextState::Unwanted {
            self.text = TextState::Requested;
            requests
                .push(DashboardRequest::Open { location: self.location.clone(), with_text: true });
        }
        if let Some(pane) = &mut self.pane
            && !pane.is_requested
        {
            pane.is_requested = true;
            requests.push(DashboardRequest::Show(pane.place.clone()));
        }
        if let Some(search) = &self.search
            && !self.has_requested_search
        {
            self.has_requested_search = true;
            requests.push(DashboardRequest::Search(search.wanted.clone()));
        }
        if self.text != TextState::Read {
            return;
        }
        let calls = self.detail.as_ref().map_or(&[][..], |detail| &detail.calls);
        if let Some(position) = self.wanted_position.take() {
            self.call_cursor.selected = call_at(calls, position);
        }
        self.call_cursor.keep_within(calls.len());
        let call = self.call_cursor.selected;
        if self.tab == Tab::Content && self.requested_call != Some(call) {
            self.requested_call = Some(call);
            self.content = None;
            self.content_scroll = 0;
            requests.push(DashboardRequest::Content(call));
        }
    }
}

/// The index of the main thread's last call that starts at or before `position`.
fn call_at(calls: &[CallRow], position: Position) -> usize {
    let has_started = |call: &CallRow| match position {
        Position::Line(line) => call.line <= line,
        Position::Turn(turn) => call.turn == turn,
    };
    calls.iter().rposition(|call| call.thread.is_main() && has_started(call)).unwrap_or(0)
}

fn error_screen(error: &str) -> String {
    let mut page = TextPage::default();
    page.verbatim(Tone::Warn, error);
    page.finish()
}
