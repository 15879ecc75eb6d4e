//! The summary as far as it has been worked out, and what keys do in it.

use crossterm::event::KeyCode;

use super::figures::{PeriodSpending, SummaryPart, SummarySpan};
use crate::render::dashboard::cursor::ListCursor;
use crate::render::dashboard::keys::opens;
use crate::render::dashboard::pager::Pager;
use crate::report::audit::{Audit, Evidence, Finding};

#[derive(Default)]
pub struct SummaryState {
    pub span: SummarySpan,
    pub is_requested: bool,
    pub spending: Option<Box<PeriodSpending>>,
    pub audit: Option<Box<Audit>>,
    pub failure: Option<String>,
    /// Keys move among the findings, and not among the sessions.
    pub has_focus: bool,
    pub cursor: ListCursor,
    /// The selected finding, while it is shown in place of the list.
    pub page: Option<FindingPage>,
    /// An audit that came while a page was open, and would have changed it under the reader.
    held_audit: Option<Box<Audit>>,
}

#[derive(Default)]
pub struct FindingPage {
    /// The finding's words, once they have been laid out.
    pub text: Option<Pager>,
    pub cursor: ListCursor,
}

impl SummaryState {
    /// A part of another span's summary is ignored.
    pub fn receive(&mut self, span: SummarySpan, part: SummaryPart) {
        if span != self.span {
            return;
        }
        self.failure = None;
        match part {
            SummaryPart::Spending(spending) => self.spending = Some(spending),
            SummaryPart::Audit(audit) if self.page.is_some() => self.held_audit = Some(audit),
            SummaryPart::Audit(audit) => self.audit = Some(audit),
            SummaryPart::Failed(failure) => self.failure = Some(failure),
        }
    }

    fn findings(&self) -> &[Finding] {
        self.audit.as_ref().map_or(&[], |audit| &audit.findings)
    }

    pub fn selected_finding(&self) -> Option<&Finding> {
        self.findings().get(self.cursor.selected)
    }

    /// Only opening a finding waits for the audit.
    pub fn must_wait(&self, code: KeyCode) -> bool {
        opens(code) && self.audit.is_none() && self.failure.is_none()
    }

    /// Whether a key is for the summary, and not for the list of sessions.
    pub fn takes(&self, code: KeyCode) -> bool {
        let is_for_list = matches!(code, KeyCode::Char('/' | 's' | 'r'));
        let is_own =
            matches!(code, KeyCode::Tab | KeyCode::BackTab | KeyCode::Char('f' | 'F' | 'p'));
        self.page.is_some() || is_own || (self.has_focus && !is_for_list)
    }

    /// `step` is how many rows the key moves by. Returns the evidence to open, if the key opens one.
    pub fn press(&mut self, code: KeyCode, step: isize) -> Option<Evidence> {
        if self.page.is_some() {
            return self.press_in_page(code, step);
        }
        match code {
            KeyCode::Char('p') if self.has_other_span() => self.switch_span(),
            KeyCode::Char('f' | 'F') if !self.has_focus => self.has_focus = true,
            KeyCode::Char('f') => self.cursor.move_by(1),
            KeyCode::Char('F') => self.cursor.move_by(-1),
            KeyCode::Tab | KeyCode::BackTab => self.has_focus = !self.has_focus,
            KeyCode::Esc | KeyCode::Backspace => self.has_focus = false,
            _ if opens(code) => self.open_page(0),
            _ => self.cursor.move_by(step),
        }
        None
    }

    fn press_in_page(&mut self, code: KeyCode, step: isize) -> Option<Evidence> {
        let page = self.page.as_mut()?;
        match code {
            KeyCode::Esc | KeyCode::Backspace | KeyCode::Left | KeyCode::Char('h') => {
                self.page = None;
                self.audit = self.held_audit.take().or(self.audit.take());
            }
            KeyCode::Char('f') => self.open_page(1),
            KeyCode::Char('F') => self.open_page(-1),
            KeyCode::PageDown => page.text.as_mut()?.scroll_by(step),
            _ if opens(code) => {
                let row = page.cursor.selected;
                return self.selected_finding()?.evidence.get(row).cloned();
            }
            _ => page.cursor.move_by(step),
        }
        None
    }

    /// Opens the finding that is `step` rows from the selected one.
    fn open_page(&mut self, step: isize) {
        let count = self.findings().len();
        self.cursor.move_by(step);
        self.cursor.keep_within(count);
        if count > 0 {
            self.page = Some(FindingPage::default());
        }
    }

    fn switch_span(&mut self) {
        let span = match self.span {
            SummarySpan::Recent => SummarySpan::Everything,
            SummarySpan::Everything => SummarySpan::Recent,
        };
        *self = Self { span, ..Self::default() };
    }

    /// False where the summary is of everything because nothing is recent.
    pub fn has_other_span(&self) -> bool {
        self.spending.as_ref().is_none_or(|spending| spending.span == self.span)
    }
}
