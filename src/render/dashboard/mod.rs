//! The terminal dashboard. It draws reports, and computes nothing of its own: threads in
//! [`workers`] read the logs, and the screen changes only when one of them, or a key, says so.

mod chart;
mod feed;
mod keys;
mod state;
mod style;
mod tabs;
#[cfg(test)]
mod tests;
pub mod workers;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Paragraph};

pub use self::state::{Dashboard, Message};

const LEAST_SIZE: (u16, u16) = (60, 16);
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
    pub fn draw(&mut self, frame: &mut Frame<'_>) {
        let area = frame.area();
        if area.width < LEAST_SIZE.0 || area.height < LEAST_SIZE.1 {
            return frame.render_widget("The window is too small. q quits.", area);
        }
        let [body, footer] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
        self.page_rows = usize::from(body.height).saturating_sub(4).max(1);
        let hint = match &mut self.open {
            Some(open) => tabs::draw(frame, body, open, &self.view, self.palette),
            None => feed::draw(frame, body, &mut self.feed, self.now, self.palette),
        };
        frame.render_widget(Line::styled(hint, style::FAINT), footer);
        if self.shows_help {
            help(frame, area);
        }
    }
}

fn help(frame: &mut Frame<'_>, area: Rect) {
    let lines: Vec<_> =
        HELP.iter().map(|(keys, action)| Line::from(format!(" {keys:14} {action}"))).collect();
    let area = area.centered(Constraint::Length(60), Constraint::Length(HELP.len() as u16 + 2));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(Block::bordered().title(" Keys ")), area);
}
