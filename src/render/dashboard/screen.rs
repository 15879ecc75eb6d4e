//! Draws the whole window: the session list or the open session, the key hints, and the help.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Paragraph};

use super::state::Dashboard;
use super::style::FAINT;
use super::summary::finding_page;
use super::{session_list, summary, tabs};

const LEAST_WIDTH: u16 = 60;
const LEAST_HEIGHT: u16 = 16;
/// The headings above a list, which a page key does not count.
const HEADING_ROWS: usize = 4;
const LIST_HEADING_ROWS: usize = 3;
const HELP_WIDTH: u16 = 60;
const HELP_BORDER_ROWS: u16 = 2;
const HELP: [(&str, &str); 14] = [
    ("↑ ↓  j k", "move, or scroll the content"),
    ("PgUp PgDn", "move by a page"),
    ("Home End  g G", "first, last"),
    ("Enter", "open the row, as `ctxrot show` prints it"),
    ("f F", "the next or previous finding"),
    ("a", "all of a long text, as with --full"),
    ("← →  h l  Tab", "the tab before or after; 1 to 5 pick one"),
    ("n p", "in Content: next, previous call or match"),
    ("p", "in the list: 30 days, or all history"),
    ("s  r", "change the order, reverse it"),
    ("/", "search the sessions, or a session's text"),
    ("Esc", "go back, or clear the search"),
    ("?", "this help"),
    ("q  Ctrl-C", "quit"),
];

impl Dashboard {
    /// Drawing also scrolls each list to its cursor, since only here is the window's size known.
    pub fn draw(&mut self, frame: &mut Frame<'_>) {
        let area = frame.area();
        if area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT {
            frame.render_widget("The window is too small. q quits.", area);
            return;
        }
        let [body, footer] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
        self.page_rows = usize::from(body.height).saturating_sub(HEADING_ROWS).max(1);
        let key_hints = if let Some(session) = &mut self.open_session {
            tabs::screen::draw(frame, body, session, &self.settings, self.palette);
            tabs::screen::key_hints(session)
        } else if self.summary.page.is_some() {
            self.page_rows /= 2;
            finding_page::draw(frame, body, &mut self.summary, &self.session_list, self.palette);
            finding_page::KEY_HINTS.to_owned()
        } else {
            self.draw_first_screen(frame, body)
        };
        frame.render_widget(Line::styled(key_hints, FAINT), footer);
        if self.shows_help {
            draw_help(frame, area);
        }
    }

    /// Draws the summary above the sessions, and returns the key hints.
    fn draw_first_screen(&mut self, frame: &mut Frame<'_>, mut area: Rect) -> String {
        let list = &mut self.session_list;
        if list.has_files() {
            area =
                summary::screen::draw(frame, area, &mut self.summary, &self.settings, self.palette);
        }
        self.page_rows = usize::from(area.height).saturating_sub(LIST_HEADING_ROWS).max(1);
        session_list::screen::draw(
            frame,
            area,
            list,
            !self.summary.has_focus,
            self.now,
            self.palette,
        );
        if self.summary.has_focus {
            return "Enter evidence  ↑↓ finding  Esc sessions  ? help  q quit".to_owned();
        }
        session_list::screen::key_hints(list, self.summary.has_other_span())
    }
}

fn draw_help(frame: &mut Frame<'_>, window: Rect) {
    let lines: Vec<_> =
        HELP.iter().map(|(keys, action)| Line::from(format!(" {keys:14} {action}"))).collect();
    let height = HELP.len() as u16 + HELP_BORDER_ROWS;
    let area = window.centered(Constraint::Length(HELP_WIDTH), Constraint::Length(height));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(Block::bordered().title(" Keys ")), area);
}
