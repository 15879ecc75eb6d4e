//! Draws the whole window: the session list or the open session, the key hints, and the help.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Paragraph};

use super::state::Dashboard;
use super::style::FAINT;
use super::{session_list, tabs};

const LEAST_WIDTH: u16 = 60;
const LEAST_HEIGHT: u16 = 16;
/// The headings above a list, which a page key does not count.
const HEADING_ROWS: usize = 4;
const HELP_WIDTH: u16 = 60;
const HELP_BORDER_ROWS: u16 = 2;
const HELP: [(&str, &str); 11] = [
    ("↑ ↓  j k", "move, or scroll the content"),
    ("PgUp PgDn", "move by a page"),
    ("Home End  g G", "first, last"),
    ("Enter", "open the session, or the call's content"),
    ("← →  h l  Tab", "the tab before or after; 1 to 5 pick one"),
    ("n p", "the next or previous call's content"),
    ("s  r", "change the order, reverse it"),
    ("/", "search the sessions"),
    ("Esc", "back to the sessions, or clear the search"),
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
        } else {
            session_list::screen::draw(frame, body, &mut self.session_list, self.now, self.palette);
            session_list::screen::key_hints(&self.session_list)
        };
        frame.render_widget(Line::styled(key_hints, FAINT), footer);
        if self.shows_help {
            draw_help(frame, area);
        }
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
