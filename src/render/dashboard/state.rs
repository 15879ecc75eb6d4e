//! What the dashboard is showing, and how each message changes it.

use std::collections::VecDeque;

use crossterm::event::{KeyCode, KeyEvent};

use super::keys;
use super::message::DashboardMessage;
use super::open_session::OpenSession;
use super::place::Place;
use super::request::DashboardRequest;
use super::session_list::state::{FileSessions, SessionListState};
use super::style::Palette;
use super::summary::figures::SummarySpan;
use super::summary::state::SummaryState;
use crate::input::store::location::Location;
use crate::model::time::Time;
use crate::render::settings::RenderSettings;

pub struct Dashboard {
    pub now: Option<Time>,
    pub is_over: bool,
    /// The caller passes these on to the session worker.
    pub requests: Vec<DashboardRequest>,
    /// The caller passes this on to the summary worker.
    pub summary_request: Option<SummarySpan>,
    pub(super) settings: RenderSettings,
    pub(super) palette: Palette,
    pub(super) summary: SummaryState,
    pub(super) session_list: SessionListState,
    /// While a session is open, its tabs are shown in place of the list.
    pub(super) open_session: Option<OpenSession>,
    pub(super) shows_help: bool,
    /// How far a page key moves, on the screen as it was last drawn.
    pub(super) page_rows: usize,
    /// Keys stay here, oldest first, until what the oldest acts on has been read.
    waiting_keys: VecDeque<KeyEvent>,
}

impl Dashboard {
    pub fn new(settings: RenderSettings, has_colour: bool) -> Self {
        Self {
            now: None,
            is_over: false,
            requests: Vec::new(),
            summary_request: None,
            settings,
            palette: Palette { has_colour },
            summary: SummaryState::default(),
            session_list: SessionListState::default(),
            open_session: None,
            shows_help: false,
            page_rows: 1,
            waiting_keys: VecDeque::new(),
        }
    }

    pub fn open(&mut self, location: Location) {
        self.requests.push(DashboardRequest::Open { location: location.clone(), with_text: false });
        self.open_session = Some(OpenSession::new(location));
    }

    fn close(&mut self) {
        self.open_session = None;
        self.requests.push(DashboardRequest::Close);
    }

    /// A worker's answer about a session that is no longer open is ignored. A key is only queued,
    /// for [`Self::press_next_key`].
    pub fn receive(&mut self, message: DashboardMessage) {
        match message {
            DashboardMessage::Key(key) => self.queue(key),
            DashboardMessage::Redraw => {}
            DashboardMessage::Quit => self.is_over = true,
            DashboardMessage::Listed { places, files } => {
                self.session_list.set_files(places, files);
            }
            DashboardMessage::Read { path, rows, warnings } => {
                self.session_list.set_sessions(path, FileSessions { rows, warnings });
            }
            DashboardMessage::Summary(span, part) => self.summary.receive(span, part),
            DashboardMessage::Session(location, answer) => {
                if let Some(session) = &mut self.open_session
                    && session.location == location
                {
                    session.receive(answer, &mut self.requests);
                }
            }
        }
        self.request_what_is_missing();
    }

    /// The summary waits for the list, so as not to slow it.
    fn request_what_is_missing(&mut self) {
        if let Some(session) = &mut self.open_session {
            session.request_what_is_missing(&mut self.requests);
        } else if !self.summary.is_requested && self.session_list.is_complete() {
            self.summary.is_requested = true;
            self.summary_request = Some(self.summary.span);
        }
    }

    /// Quitting does not wait its turn, unless the `q` may be part of a search.
    fn queue(&mut self, key: KeyEvent) {
        let starts_search = |key: &KeyEvent| key.code == KeyCode::Char('/');
        let is_quit = key.code == KeyCode::Char('q')
            && !keys::is_chord(key)
            && !self.is_typing()
            && !self.waiting_keys.iter().any(starts_search);
        if is_quit || keys::is_interrupt(key) {
            self.is_over = true;
        } else {
            self.waiting_keys.push_back(key);
        }
    }

    /// Acts on the oldest key if it need not wait, and returns whether it did. The screen must be
    /// drawn before the next, as only drawing brings a cursor back from past the end.
    pub fn press_next_key(&mut self) -> bool {
        let Some(&key) = self.waiting_keys.front() else { return false };
        // Every page key goes by one code, so that Ctrl-F is not taken for `f`.
        let page_step = keys::page_step(key, self.page_rows);
        let code = if page_step.is_some() { KeyCode::PageDown } else { key.code };
        let step = page_step.unwrap_or(keys::row_step(code));
        if page_step.is_none() && keys::is_chord(key) {
            // No other chord has a meaning.
        } else if page_step.is_none() && self.is_typing() {
            self.type_in_search(code);
        } else if self.must_wait(code, step) {
            return self.cancel_wait_for_audit();
        } else {
            self.press_command(code, step);
        }
        self.waiting_keys.pop_front();
        self.request_what_is_missing();
        true
    }

    /// Drops a key that waits to open a finding, with the next key, if that would close it again.
    /// Returns whether it did.
    fn cancel_wait_for_audit(&mut self) -> bool {
        let is_undone = self.waiting_keys.get(1).is_some_and(|next| keys::goes_back(next.code));
        if self.open_session.is_some() || !self.summary.has_focus || !is_undone {
            return false;
        }
        self.waiting_keys.drain(..2);
        true
    }

    fn is_typing(&self) -> bool {
        match &self.open_session {
            Some(session) => session.typed.is_some(),
            None => self.session_list.is_typing,
        }
    }

    fn type_in_search(&mut self, code: KeyCode) {
        match &mut self.open_session {
            Some(session) => session.type_in_search(code),
            None => self.session_list.type_in_search(code),
        }
    }

    fn must_wait(&self, code: KeyCode, step: isize) -> bool {
        if self.shows_help || code == KeyCode::Char('q') {
            false
        } else if let Some(session) = &self.open_session {
            session.must_wait(code, step)
        } else if self.summary.has_focus {
            self.summary.must_wait(code)
        } else {
            self.session_list.must_wait(code, step)
        }
    }

    /// Acts on a key that is not search text. `step` is how many rows the key moves by.
    fn press_command(&mut self, code: KeyCode, step: isize) {
        if code == KeyCode::Char('q') {
            self.is_over = true;
        } else if self.shows_help {
            self.shows_help = false;
        } else if code == KeyCode::Char('?') {
            self.shows_help = true;
        } else if let Some(session) = &mut self.open_session {
            if keys::goes_back(code) {
                let stays_open = session.go_back();
                if !stays_open {
                    self.close();
                }
            } else {
                session.press(code, step);
            }
        } else if self.summary.takes(code) {
            let evidence = self.summary.press(code, step);
            if let Some(evidence) = evidence {
                self.open_evidence(&evidence.path, &evidence.session_id, evidence.line);
            }
        } else {
            self.summary.has_focus = false;
            let to_open = self.session_list.press(code, step);
            if let Some(location) = to_open {
                self.open(location);
            }
        }
    }

    fn open_evidence(&mut self, path: &str, session_id: &str, line: u64) {
        self.open(self.session_list.location_of(path, session_id));
        let Some(session) = &mut self.open_session else { return };
        session.show(Place::of_line(line));
        if let Some(pane) = &mut session.pane {
            pane.evidence_for = self.summary.selected_finding().map(|found| found.title.clone());
        }
    }
}
