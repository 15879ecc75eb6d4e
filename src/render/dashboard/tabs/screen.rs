//! Draws what all tabs share, which is the headline, the tab bar and any warning, and then the
//! current tab and what `show` prints.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, Tabs, Wrap};

use super::{content, context, overview, tree, turns};
use crate::render::dashboard::open_session::{OpenSession, ShownPane, Tab};
use crate::render::dashboard::style::{FAINT, Palette, SELECTED, STRONG};
use crate::render::headline::headline;
use crate::render::page::WIDTH;
use crate::render::settings::RenderSettings;
use crate::render::text;
use crate::render::tone::Tone;

/// In a lower window, the chart needs the row that is kept for a warning.
const ROOMY_HEIGHT: u16 = 30;
/// The pane with its border, and a space after that.
const PANE_WIDTH: u16 = WIDTH as u16 + 2;
/// From this width on, the pane stands beside the tab.
const LEAST_WIDTH_FOR_BOTH: u16 = PANE_WIDTH + 70;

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
    let width = usize::from(area.width);
    let warning = session.read_error.as_ref().or(stats.input.warnings.first());
    if let Some(warning) = warning {
        let warning = text::clip_start(warning, width);
        frame.render_widget(Line::styled(warning, palette.tone(Tone::Warn)), warning_area);
    } else if let Some(title) = session.pane.as_ref().and_then(|pane| pane.evidence_for.as_ref()) {
        let note = text::clip(&format!("Evidence for: {title}"), width);
        frame.render_widget(Line::styled(note, palette.tone(Tone::Good)), warning_area);
    }

    if session.pane.is_none() {
        let needs_row = session.tab == Tab::Overview && area.height < ROOMY_HEIGHT;
        let tab_area = if needs_row && warning.is_none() { body.union(warning_area) } else { body };
        draw_tab(frame, tab_area, session, palette);
        return;
    }
    let mut pane_area = body;
    if body.width >= LEAST_WIDTH_FOR_BOTH {
        let widths = [Constraint::Fill(1), Constraint::Length(PANE_WIDTH)];
        let [tab_area, right] = Layout::horizontal(widths).spacing(1).areas(body);
        draw_tab(frame, tab_area, session, palette);
        frame.render_widget(Block::new().borders(Borders::LEFT).border_style(FAINT), right);
        pane_area = Rect { x: right.x + 2, width: right.width - 2, ..right };
    }
    if let Some(pane) = &mut session.pane {
        draw_pane(frame, pane_area, pane, palette);
    }
}

fn draw_pane(frame: &mut Frame<'_>, area: Rect, pane: &mut ShownPane, palette: Palette) {
    let Some(page) = &mut pane.page else {
        frame.render_widget("Reading…", area);
        return;
    };
    let [text_area, more_area] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
    let has_more = page.draw(frame, text_area, palette);
    if has_more {
        frame.render_widget(Line::styled("↓ more", FAINT), more_area);
    }
}

fn draw_tab(frame: &mut Frame<'_>, area: Rect, session: &mut OpenSession, palette: Palette) {
    let Some(detail) = &session.detail else { return };
    if session.is_loading() {
        frame.render_widget("Reading the text…", area);
        return;
    }
    match session.tab {
        Tab::Turns | Tab::Content if detail.calls.is_empty() => {
            frame.render_widget("No model calls yet.", area);
        }
        Tab::Overview => {
            let cursor = &mut session.finding_cursor;
            overview::draw(frame, area, detail, &session.findings, cursor, palette);
        }
        Tab::Turns => turns::draw(frame, area, &detail.calls, &mut session.call_cursor, palette),
        Tab::Context => {
            let cursor = &mut session.item_cursor;
            context::draw(frame, area, detail, session.item_order, cursor, palette);
        }
        Tab::Content => content::draw(frame, area, session),
        Tab::Tree => tree::draw(frame, area, detail, &mut session.tree_cursor),
    }
}

pub fn key_hints(session: &OpenSession) -> String {
    if let Some(typed) = &session.typed {
        return format!("/{}▏  Enter searches all calls, Esc cancels", text::plain(typed));
    }
    if session.detail.is_none() {
        return "Esc back  q quit".to_owned();
    }
    if session.pane.is_some() {
        return "↑↓ scroll  a all text  Enter content  f/F finding  Esc back  ? help  q quit"
            .to_owned();
    }
    if let Some(search) = &session.search
        && session.tab == Tab::Content
    {
        return format!("{}  n/p match  Esc clears  q quit", text::plain(&search.status()));
    }
    let own = match session.tab {
        Tab::Overview | Tab::Turns => "Enter show  f finding",
        Tab::Context => "Enter show  s size/cost",
        Tab::Content => "Enter show  n/p call",
        Tab::Tree => "Enter content",
    };
    format!("{own}  / search  ←→ tabs  Esc back  ? help  q quit")
}

fn tab_bar(current: Tab) -> Tabs<'static> {
    let names = Tab::ALL.map(|tab| format!(" {} {tab:?} ", tab.index() + 1));
    Tabs::new(names).select(current.index()).highlight_style(SELECTED).divider("").padding("", " ")
}
