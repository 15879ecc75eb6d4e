//! The Content tab: the text of one model call.

use std::iter;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

use crate::pricing::model_id;
use crate::render::dashboard::style::{FAINT, STRONG};
use crate::render::text;
use crate::report::detail::{CallRow, CallSections};

/// One row of the screen.
enum ContentRow<'a> {
    Heading(&'a str),
    Body(&'a str),
}

impl ContentRow<'_> {
    fn into_line(self) -> Line<'static> {
        match self {
            Self::Heading(heading) => Line::styled(text::plain(heading), STRONG),
            Self::Body(row) => Line::from(text::plain(row)),
        }
    }
}

/// `calls` must not be empty. `content` is that of `calls[selected]`, once it has been read.
/// A `scroll` that is past the end of the content is brought back.
pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    calls: &[CallRow],
    selected: usize,
    content: Option<&CallSections>,
    scroll: &mut usize,
) {
    let [title_area, body] =
        Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    let call = &calls[selected.min(calls.len() - 1)];
    frame.render_widget(Line::styled(title(call, calls.len()), FAINT), title_area);
    match content {
        None => frame.render_widget("Reading…", body),
        Some(content) if content.is_empty() => {
            frame.render_widget("The log has no text for this call.", body);
        }
        Some(content) => draw_text(frame, body, content, scroll),
    }
}

fn title(call: &CallRow, call_count: usize) -> String {
    let model = model_id::display(&call.model);
    let mut title = format!("Call {} of {call_count}, line {}, {model}", call.seq, call.line);
    if let Some(agent) = call.thread.subagent() {
        title += &format!(", subagent {agent}");
    }
    text::plain(&title)
}

fn draw_text(frame: &mut Frame<'_>, area: Rect, content: &CallSections, scroll: &mut usize) {
    let width = usize::from(area.width);
    let height = usize::from(area.height);
    // Only as much is laid out as it takes to reach the bottom of the screen.
    let rows_to_bottom = content_rows(content, width).take(scroll.saturating_add(height)).count();
    *scroll = rows_to_bottom.saturating_sub(height);
    let visible = content_rows(content, width).skip(*scroll).take(height);
    let lines: Vec<_> = visible.map(ContentRow::into_line).collect();
    frame.render_widget(Paragraph::new(lines), area);
}

fn content_rows(content: &CallSections, width: usize) -> impl Iterator<Item = ContentRow<'_>> {
    content.iter().flat_map(move |(heading, body)| section_rows(heading, body, width))
}

/// A heading, its text in rows of `width` columns, and an empty row.
fn section_rows<'a>(
    heading: &'a str,
    body: &'a str,
    width: usize,
) -> impl Iterator<Item = ContentRow<'a>> {
    let body_rows = body.lines().flat_map(move |line| text::rows(line, width));
    iter::once(ContentRow::Heading(heading))
        .chain(body_rows.map(ContentRow::Body))
        .chain(iter::once(ContentRow::Body("")))
}
