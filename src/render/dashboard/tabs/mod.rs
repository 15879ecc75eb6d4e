//! One session, in tabs.

mod lists;
mod overview;
pub mod tree;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Tabs, Wrap};

use super::state::{Open, Tab};
use super::style::{Palette, SELECTED, STRONG};
use crate::render::page::Tone;
use crate::render::{View, stats, text};

/// Returns the hint for the footer.
pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    open: &mut Open,
    view: &View,
    palette: Palette,
) -> String {
    let [title, tabs, notice, body] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Length(1),
        Constraint::Length(1),
        Constraint::Fill(1),
    ])
    .areas(area);
    let names = Tab::ALL.map(|tab| format!(" {} {tab:?} ", tab as usize + 1));
    frame.render_widget(
        Tabs::new(names)
            .select(open.tab as usize)
            .highlight_style(SELECTED)
            .divider("")
            .padding("", " "),
        tabs,
    );
    let Some(portrait) = open.portrait.take() else {
        frame.render_widget(
            Paragraph::new(text::plain(open.problem.as_deref().unwrap_or("Reading…")))
                .wrap(Wrap { trim: true }),
            body,
        );
        return "Esc sessions  q quit".to_owned();
    };
    let report = &portrait.stats;
    frame.render_widget(
        Line::styled(
            text::plain(&stats::headline(&report.session, report.usage.turns, view)),
            STRONG,
        ),
        title,
    );
    if let Some(problem) = open.problem.as_ref().or(report.input.warnings.first()) {
        frame.render_widget(
            Line::styled(text::clip_start(problem, area.width.into()), palette.tone(Tone::Warn)),
            notice,
        );
    }
    let keys = match open.tab {
        tab if tab.needs_text() && portrait.calls.is_empty() => {
            frame.render_widget(
                if report.usage.turns > 0 { "Reading the text…" } else { "No model calls yet." },
                body,
            );
            ""
        }
        Tab::Overview => overview::draw(frame, body, &portrait, palette),
        Tab::Turns => lists::turns(frame, body, &portrait, open, palette),
        Tab::Context => lists::context(frame, body, &portrait, open, palette),
        Tab::Content => lists::content(frame, body, &portrait, open),
        Tab::Tree => tree::draw(frame, body, &portrait, open),
    };
    open.portrait = Some(portrait);
    format!("{keys}←→ tabs  Esc sessions  ? help  q quit")
}
