//! Draws what all tabs share, which is the headline, the tab bar and any warning, and then the
//! current tab.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Tabs, Wrap};

use super::{content, context, overview, tree, turns};
use crate::render::dashboard::open_session::{OpenSession, Tab};
use crate::render::dashboard::style::{Palette, SELECTED, STRONG};
use crate::render::headline::headline;
use crate::render::settings::RenderSettings;
use crate::render::text;
use crate::render::tone::Tone;
use crate::report::detail::SessionDetail;

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    session: &mut OpenSession,
    settings: &RenderSettings,
    palette: Palette,
) {
    let [title_area, tab_bar_area, warning_area, body] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Length(1),
        Constraint::Length(1),
        Constraint::Fill(1),
    ])
    .areas(area);
    frame.render_widget(tab_bar(session.tab), tab_bar_area);
    let Some(detail) = &session.detail else {
        let notice = text::plain(session.read_error.as_deref().unwrap_or("Reading…"));
        frame.render_widget(Paragraph::new(notice).wrap(Wrap { trim: true }), body);
        return;
    };
    let stats = &detail.stats;
    let title = text::plain(&headline(&stats.session, stats.usage.turns, settings));
    frame.render_widget(Line::styled(title, STRONG), title_area);
    if let Some(warning) = session.read_error.as_ref().or(stats.input.warnings.first()) {
        let warning = text::clip_start(warning, usize::from(area.width));
        frame.render_widget(Line::styled(warning, palette.tone(Tone::Warn)), warning_area);
    }

    if lacks_calls(session.tab, detail) {
        let notice =
            if stats.usage.turns > 0 { "Reading the text…" } else { "No model calls yet." };
        frame.render_widget(notice, body);
        return;
    }
    match session.tab {
        Tab::Overview => overview::draw(frame, body, detail, palette),
        Tab::Turns => turns::draw(frame, body, &detail.calls, &mut session.call_cursor, palette),
        Tab::Context => {
            let cursor = &mut session.item_cursor;
            context::draw(frame, body, detail, session.item_order, cursor, palette);
        }
        Tab::Content => {
            let call = session.call_cursor.selected;
            let scroll = &mut session.content_scroll;
            content::draw(frame, body, &detail.calls, call, session.content.as_ref(), scroll);
        }
        Tab::Tree => tree::draw(frame, body, detail, &mut session.tree_cursor),
    }
}

pub fn key_hints(session: &OpenSession) -> String {
    let Some(detail) = &session.detail else {
        return "Esc sessions  q quit".to_owned();
    };
    let common = "←→ tabs  Esc sessions  ? help  q quit";
    if lacks_calls(session.tab, detail) {
        return common.to_owned();
    }
    match session.tab {
        Tab::Overview => common.to_owned(),
        Tab::Turns | Tab::Tree => format!("Enter content  {common}"),
        Tab::Context => format!("s size/cost  {common}"),
        Tab::Content => format!("↑↓ scroll  n/p call  {common}"),
    }
}

/// Whether `tab` is one that shows model calls, and there are none to show yet.
fn lacks_calls(tab: Tab, detail: &SessionDetail) -> bool {
    tab.needs_text() && detail.calls.is_empty()
}

fn tab_bar(current: Tab) -> Tabs<'static> {
    let names = Tab::ALL.map(|tab| format!(" {} {tab:?} ", tab.index() + 1));
    Tabs::new(names).select(current.index()).highlight_style(SELECTED).divider("").padding("", " ")
}
