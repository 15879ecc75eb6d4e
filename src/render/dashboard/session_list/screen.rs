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
use crate::render::tone::{Tone, TonedText};
use crate::render::{text, words};
use crate::report::advice::Action;
use crate::report::sessions::SessionRow;

/// In a narrower window, the project and the title are worth more than the id, the turns, and a
/// column for the advice.
const LEAST_WIDTH_FOR_ID: u16 = 120;
/// A project's name takes the window's width divided by this, up to the widest.
const PROJECT_WIDTH_DIVISOR: u16 = 5;
const WIDEST_PROJECT: u16 = 24;
/// The room kept for the count that goes before the first warning.
const WARNING_COUNT_WIDTH: usize = 14;

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    list: &mut SessionListState,
    has_focus: bool,
    now: Option<Time>,
    palette: Palette,
) {
    let rows = list.rows();
    let warning = warning_summary(list, area.width);
    let warning_height = if warning.is_some() { 1 } else { 0 };
    let [title_area, table_area, warning_area] = Layout::vertical([
        Constraint::Length(1),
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
    let project_width = (area.width / PROJECT_WIDTH_DIVISOR).min(WIDEST_PROJECT);
    let projects = list.project_labels(usize::from(project_width));
    let row_of = |row: &&SessionRow| {
        let mut session = SessionCells::of(row, now);
        session.project = projects.of(row.project.as_deref());
        let mark = state_mark(row, now);
        let cells = match &ids {
            Some(ids) => wide_cells(mark.text, unique_prefix(&row.id, ids), session),
            None => narrow_cells(mark_with_advice(mark.text, row), session, list.sort),
        };
        StyledRow { cells, style: palette.tone(mark.tone) }
    };
    let columns = match &ids {
        Some(ids) => wide_columns(id_width(ids), project_width),
        None => narrow_columns(project_width, list.sort),
    };
    table::draw(frame, table_area, &columns, &rows, has_focus.then_some(&mut cursor), row_of);
    list.cursor = cursor;
}

pub fn key_hints(list: &SessionListState, has_other_span: bool) -> String {
    if list.is_typing {
        format!("/{}▏  Enter keeps it, Esc clears it", text::plain(&list.search))
    } else {
        let period = if has_other_span { "p period  " } else { "" };
        format!("Enter open  f findings  {period}/ search  s sort  r reverse  ? help  q quit")
    }
}

fn title(list: &SessionListState, row_count: usize) -> String {
    let sessions = counted(row_count as u64, "session");
    let sort = match list.sort {
        SessionOrder::Avoidable => "avoidable cost".to_owned(),
        order => format!("{order:?}").to_lowercase(),
    };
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

fn wide_columns(id_width: u16, project_width: u16) -> Vec<DashboardColumn> {
    vec![
        DashboardColumn::left("", 7),
        DashboardColumn::left("id", id_width),
        DashboardColumn::left("agent", 6),
        DashboardColumn::left("project", project_width),
        DashboardColumn::remaining("title"),
        DashboardColumn::right("age", 5),
        DashboardColumn::right("turns", 5),
        DashboardColumn::right("ctx", 4),
        DashboardColumn::left("gr", 2),
        DashboardColumn::left("advice", 9),
        DashboardColumn::right("cost", 8),
        DashboardColumn::right("avoid", 6),
    ]
}

fn wide_cells(mark: String, id: &str, session: SessionCells) -> Vec<String> {
    let mut cells = vec![mark, id.to_owned()];
    cells.extend(session.into_array());
    cells
}

/// The turns take the context's column while the list is sorted by them.
fn narrow_columns(project_width: u16, sort: SessionOrder) -> Vec<DashboardColumn> {
    vec![
        DashboardColumn::left("", 9),
        DashboardColumn::left("agent", 6),
        DashboardColumn::left("project", project_width),
        DashboardColumn::remaining("title"),
        DashboardColumn::right("age", 5),
        if sort == SessionOrder::Turns {
            DashboardColumn::right("turns", 5)
        } else {
            DashboardColumn::right("ctx", 4)
        },
        DashboardColumn::left("gr", 2),
        DashboardColumn::right("cost", 8),
        DashboardColumn::right("avoid", 6),
    ]
}

fn narrow_cells(mark: String, session: SessionCells, sort: SessionOrder) -> Vec<String> {
    let SessionCells { agent, project, title, age, turns, context, grade, cost, avoidable, .. } =
        session;
    let size = if sort == SessionOrder::Turns { turns } else { context };
    vec![mark, agent, project, title, age, size, grade, cost, avoidable]
}

/// Advice other than to continue takes the place of an empty mark, and of `live` with a `*`.
fn mark_with_advice(mark: String, row: &SessionRow) -> String {
    match mark.as_str() {
        _ if row.advice == Action::Continue => mark,
        "" => words::name_of(row.advice),
        "live" => format!("*{}", words::name_of(row.advice)),
        _ => mark,
    }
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
