//! Draws the session list.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};

use super::state::SessionListState;
use crate::across::session_list::{self, SessionOrder};
use crate::model::event::TerminalState;
use crate::model::figures::counted;
use crate::model::time::Time;
use crate::render::dashboard::style::{Palette, STRONG};
use crate::render::dashboard::table::{self, DashboardColumn, StyledRow};
use crate::render::headline::{SHORT_ID_LENGTH, short_id};
use crate::render::sessions::{SessionCells, unique_prefix};
use crate::render::text;
use crate::render::tone::{Tone, TonedText};
use crate::report::advice::Action;
use crate::report::sessions::SessionRow;

/// In a narrower window, the title is worth more than the id.
const LEAST_WIDTH_FOR_ID: u16 = 100;
/// A project's name takes the window's width divided by this.
const PROJECT_WIDTH_DIVISOR: u16 = 9;
/// The room kept for the count that goes before the first warning.
const WARNING_COUNT_WIDTH: usize = 14;

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    list: &mut SessionListState,
    now: Option<Time>,
    palette: Palette,
) {
    let rows = list.rows();
    let warning = warning_summary(list, area.width);
    let warning_height = if warning.is_some() { 1 } else { 0 };
    let [title_area, table_area, warning_area] = Layout::vertical([
        Constraint::Length(2),
        Constraint::Fill(1),
        Constraint::Length(warning_height),
    ])
    .areas(area);

    frame.render_widget(Line::styled(title(list, rows.len()), STRONG), title_area);
    if let Some(warning) = warning {
        frame.render_widget(Line::styled(warning, palette.tone(Tone::Warn)), warning_area);
    }
    if let Some(notice) = notice_in_place_of_table(list, rows.len()) {
        frame.render_widget(Paragraph::new(notice).wrap(Wrap { trim: true }), table_area);
        return;
    }
    // The rows borrow the list, so a copy of its cursor is scrolled.
    let mut cursor = list.cursor;
    if let Some(position) = list.position_of_selected(&rows) {
        cursor.selected = position;
    }
    let ids = (area.width >= LEAST_WIDTH_FOR_ID).then(|| list.sorted_ids());
    let row_of = |row: &&SessionRow| session_row(row, ids.as_deref(), now, palette);
    let mut columns = columns(area.width, ids.as_deref());
    if ids.is_some() || list.sort == SessionOrder::Avoidable {
        columns.push(DashboardColumn::right("avoid", 6));
    }
    table::draw(frame, table_area, &columns, &rows, Some(&mut cursor), row_of);
    list.cursor = cursor;
}

pub fn key_hints(list: &SessionListState) -> String {
    if list.is_typing {
        format!("/{}▏  Enter keeps it, Esc clears it", text::plain(&list.search))
    } else {
        "Enter open  / search  s sort  r reverse  ? help  q quit".to_owned()
    }
}

fn title(list: &SessionListState, row_count: usize) -> String {
    let sessions = counted(row_count as u64, "session");
    let sort = format!("{:?}", list.sort).to_lowercase();
    let mut title = format!("ctxrot  {sessions}  by {sort}");
    if list.is_reversed {
        title += ", reversed";
    }
    if !list.search.is_empty() {
        title += &format!("  matching \"{}\"", list.search);
    }
    let unread = list.unread_file_count();
    if unread > 0 {
        title += &format!("  reading {} more…", counted(unread as u64, "file"));
    }
    text::plain(&title)
}

/// The number of warnings and the first of them, or `None` if there are none.
fn warning_summary(list: &SessionListState, width: u16) -> Option<String> {
    let warnings = list.warnings();
    let first = text::clip_start(warnings.first()?, usize::from(width) - WARNING_COUNT_WIDTH);
    Some(format!("{}: {first}", counted(warnings.len() as u64, "warning")))
}

fn notice_in_place_of_table(list: &SessionListState, row_count: usize) -> Option<String> {
    let Some(places) = &list.places else {
        return Some("Looking for sessions…".to_owned());
    };
    if row_count > 0 || list.unread_file_count() > 0 || !list.search.is_empty() {
        return None;
    }
    Some(format!(
        "No sessions found in {}. Start an agent and it will appear here, or name a folder with \
         --dir.",
        text::plain(places)
    ))
}

/// Wide enough to tell any two UUIDs apart. An id of another kind may be cut.
fn id_width(sorted_ids: &[String]) -> u16 {
    let uuids = sorted_ids.iter().filter(|id| short_id(id) != id.as_str());
    let longest = uuids.map(|id| unique_prefix(id, sorted_ids).len()).max();
    longest.unwrap_or(SHORT_ID_LENGTH) as u16
}

/// Without `sorted_ids`, there is no column of ids.
fn columns(width: u16, sorted_ids: Option<&[String]>) -> Vec<DashboardColumn> {
    let mut columns = vec![DashboardColumn::left("", 7)];
    if let Some(ids) = sorted_ids {
        columns.push(DashboardColumn::left("id", id_width(ids)));
    }
    columns.extend([
        DashboardColumn::left("agent", 6),
        DashboardColumn::left("project", width / PROJECT_WIDTH_DIVISOR),
        DashboardColumn::remaining("title"),
        DashboardColumn::right("age", 5),
        DashboardColumn::right("turns", 5),
        DashboardColumn::right("ctx", 4),
        DashboardColumn::left("gr", 2),
        DashboardColumn::left("advice", 9),
        DashboardColumn::right("cost", 8),
    ]);
    columns
}

fn session_row(
    row: &SessionRow,
    sorted_ids: Option<&[String]>,
    now: Option<Time>,
    palette: Palette,
) -> StyledRow {
    let mark = state_mark(row, now);
    let mut cells = vec![mark.text];
    if let Some(ids) = sorted_ids {
        cells.push(unique_prefix(&row.id, ids).to_owned());
    }
    cells.extend(SessionCells::of(row, now).into_array());
    StyledRow { cells, style: palette.tone(mark.tone) }
}

/// The word in a row's first column, and the tone of the whole row.
fn state_mark(row: &SessionRow, now: Option<Time>) -> TonedText {
    let (word, tone) = if row.looping {
        ("looping", Tone::Bad)
    } else if row.terminal_state == Some(TerminalState::Errored) {
        ("errored", Tone::Bad)
    } else if session_list::is_active(row, now) {
        ("live", Tone::Good)
    } else if row.advice == Action::Continue {
        ("", Tone::Plain)
    } else {
        ("", Tone::Warn)
    };
    TonedText { text: word.to_owned(), tone }
}
