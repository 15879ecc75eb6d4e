//! The Content tab: the text of one model call.

use std::iter;
use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use crate::pricing::model_id;
use crate::render::dashboard::content_search::{ContentSearch, TextMatch};
use crate::render::dashboard::open_session::OpenSession;
use crate::render::dashboard::style::{FAINT, SELECTED, STRONG};
use crate::render::text;
use crate::report::detail::{CallRow, CallSections};

/// How many rows are kept above a match that is scrolled to.
const ROWS_ABOVE_MATCH: usize = 3;

/// One row of the screen.
struct ContentRow<'a> {
    section: usize,
    /// Where the row starts in its section's text. `None` for a heading or an empty row.
    offset: Option<usize>,
    text: &'a str,
}

impl ContentRow<'_> {
    /// The part of the row's text that `found` covers, which may be empty.
    fn overlap(&self, found: &TextMatch) -> Range<usize> {
        let Some(offset) = self.offset else { return 0..0 };
        let in_row = |at: usize| self.text.floor_char_boundary(at.saturating_sub(offset));
        if found.section == self.section {
            in_row(found.bytes.start)..in_row(found.bytes.end)
        } else {
            0..0
        }
    }

    /// `matches` are those of the row's call.
    fn to_line(&self, matches: &[&TextMatch], current: Option<&TextMatch>) -> Line<'static> {
        if self.offset.is_none() {
            return Line::styled(text::plain(self.text), STRONG);
        }
        let mut line = Line::default();
        let mut drawn = 0;
        for &found in matches {
            let part = self.overlap(found);
            if part.is_empty() {
                continue;
            }
            let style = if Some(found) == current { SELECTED } else { STRONG.underlined() };
            line.push_span(text::plain(&self.text[drawn..part.start]));
            drawn = part.end;
            line.push_span(Span::styled(text::plain(&self.text[part]), style));
        }
        line.push_span(text::plain(&self.text[drawn..]));
        line
    }
}

/// A scroll that is past the end of the content is brought back.
pub fn draw(frame: &mut Frame<'_>, area: Rect, session: &mut OpenSession) {
    let calls = session.detail.as_ref().map_or(&[][..], |detail| &detail.calls);
    let selected = session.call_cursor.selected;
    let Some(call) = calls.get(selected) else { return };
    let [title_area, body] =
        Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    frame.render_widget(Line::styled(title(call, calls.len()), FAINT), title_area);
    let content = match &session.content {
        None => return frame.render_widget("Reading…", body),
        Some(content) if content.is_empty() => {
            return frame.render_widget("The log has no text for this call.", body);
        }
        Some(content) => content,
    };

    let width = usize::from(body.width);
    let height = usize::from(body.height);
    let all_matches = session.search.as_ref().map_or(&[][..], ContentSearch::matches);
    let matches: Vec<_> = all_matches.iter().filter(|found| found.call == selected).collect();
    let current = session.search.as_ref().and_then(ContentSearch::current_match);
    if session.seeks_match
        && let Some(found) = current
    {
        session.seeks_match = false;
        let row = content_rows(content, width).position(|row| !row.overlap(found).is_empty());
        session.content_scroll = row.unwrap_or(0).saturating_sub(ROWS_ABOVE_MATCH);
    }
    // Only as much is laid out as it takes to reach the bottom of the screen.
    let wanted_rows = session.content_scroll.saturating_add(height);
    let rows_to_bottom = content_rows(content, width).take(wanted_rows).count();
    session.content_scroll = rows_to_bottom.saturating_sub(height);
    let visible = content_rows(content, width).skip(session.content_scroll).take(height);
    let lines: Vec<_> = visible.map(|row| row.to_line(&matches, current)).collect();
    frame.render_widget(Paragraph::new(lines), body);
}

fn title(call: &CallRow, call_count: usize) -> String {
    let model = model_id::display(&call.model);
    let mut title = format!("Call {} of {call_count}, line {}, {model}", call.seq, call.line);
    if let Some(agent) = call.thread.subagent() {
        title += &format!(", subagent {agent}");
    }
    text::plain(&title)
}

fn content_rows(content: &CallSections, width: usize) -> impl Iterator<Item = ContentRow<'_>> {
    let sections = content.iter().enumerate();
    sections.flat_map(move |(section, (heading, body))| section_rows(section, heading, body, width))
}

/// A heading, its text in rows of `width` columns, and an empty row.
fn section_rows<'a>(
    section: usize,
    heading: &'a str,
    body: &'a str,
    width: usize,
) -> impl Iterator<Item = ContentRow<'a>> {
    let body_row = move |text: &'a str| {
        // Each row is a slice of `body`.
        let offset = text.as_ptr().addr() - body.as_ptr().addr();
        ContentRow { section, offset: Some(offset), text }
    };
    let body_rows = body.lines().flat_map(move |line| text::rows(line, width));
    iter::once(ContentRow { section, offset: None, text: heading })
        .chain(body_rows.map(body_row))
        .chain(iter::once(ContentRow { section, offset: None, text: "" }))
}
