//! The `sessions` screen, and the cells that the dashboard's session list shares with it.

use super::column::TableColumn;
use super::headline::{SHORT_ID_LENGTH, short_id};
use super::page::{TextPage, WIDTH};
use super::project_labels::ProjectLabels;
use super::tone::Tone;
use super::{summaries, words};
use crate::model::figures::{self, tokens};
use crate::model::time::Time;
use crate::model::units::Usd;
use crate::report::evaluation::Outcome;
use crate::report::sessions::{SessionList, SessionRow};

/// A project's name takes at most the terminal's width divided by this.
const PROJECT_WIDTH_DIVISOR: usize = 6;
/// Neither the project nor the title is cut to less than this.
const LEAST_NAME_WIDTH: usize = 8;
const PROJECT_COLUMN: usize = 2;

/// A session's figures as text, with `?` for each that is unknown.
pub struct SessionCells {
    pub agent: String,
    /// Empty at first, since a project's label depends on the other projects.
    pub project: String,
    pub title: String,
    pub age: String,
    pub turns: String,
    pub context: String,
    pub grade: String,
    pub advice: String,
    pub cost: String,
    pub avoidable: String,
}

impl SessionCells {
    pub fn of(row: &SessionRow, now: Option<Time>) -> Self {
        let age_seconds = now.zip(row.last_activity).map(|(now, last)| now.seconds_since(last));
        Self {
            agent: short_agent_name(row.agent).to_owned(),
            project: String::new(),
            title: row.title.clone().unwrap_or_default(),
            age: or_unknown(age_seconds.map(figures::duration)),
            turns: row.turns.to_string(),
            context: or_unknown(row.context_tokens.map(tokens)),
            grade: or_unknown(row.grade.map(|grade| format!("{grade:?}"))),
            advice: words::name_of(row.advice),
            cost: or_unknown(row.cost_usd.map(|cost| figures::total(Some(cost), row.lower_bound))),
            avoidable: or_unknown(row.avoidable_usd.map(avoidable_cell)),
        }
    }

    /// The cells in the order of the fields.
    pub fn into_array(self) -> [String; 10] {
        let Self { agent, project, title, age, turns, context, grade, advice, cost, avoidable } =
            self;
        [agent, project, title, age, turns, context, grade, advice, cost, avoidable]
    }
}

fn avoidable_cell(amount: Usd) -> String {
    if amount.dollars() < summaries::LEAST_AVOIDABLE_DOLLARS {
        return "-".to_owned();
    }
    figures::rough_usd(amount)
}

fn or_unknown(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "?".to_owned())
}

/// Such as `claude` for `claude-code`, and `export` for `ctxrot-export`.
pub fn short_agent_name(format_name: &str) -> &str {
    format_name
        .trim_end_matches("-code")
        .trim_end_matches("-swe-agent")
        .trim_start_matches("claude-")
        .trim_start_matches("ctxrot-")
}

/// `hidden` counts the sessions that `--top` left out. `sorted_ids` are those of all sessions
/// found.
pub fn list(
    list: &SessionList,
    hidden: usize,
    sorted_ids: &[String],
    now: Option<Time>,
    width: usize,
) -> String {
    let mut page = TextPage::wide(width);
    if list.sessions.iter().any(|row| row.task.is_some() || row.unfinished) {
        add_runs(&mut page, &list.sessions, sorted_ids);
    } else {
        add_sessions(&mut page, &list.sessions, sorted_ids, now, width);
    }
    if hidden > 0 {
        page.paragraph(Tone::Faint, &words::omitted_rows(hidden, "more session"));
    }
    if list.unread_logs > 0 {
        let logs = if list.unread_logs == 1 { "log" } else { "logs" };
        let note = format!("The list lacks {} {logs} that could not be read.", list.unread_logs);
        page.paragraph(Tone::Faint, &note);
    }
    page.finish()
}

/// The projects get the room that leaves the titles their least, so that they can be told apart.
fn add_sessions(
    page: &mut TextPage,
    sessions: &[SessionRow],
    sorted_ids: &[String],
    now: Option<Time>,
    width: usize,
) {
    let columns = session_columns();
    let mut rows = vec![columns.iter().map(|column| column.title.clone()).collect()];
    rows.extend(sessions.iter().map(|row| row_cells(row, sorted_ids, now)));
    let spare = page.room_for_shrinking_column(&columns, &rows).saturating_sub(LEAST_NAME_WIDTH);
    let room = columns[PROJECT_COLUMN].title.len() + spare;
    let project_width = room.clamp(LEAST_NAME_WIDTH, width.max(WIDTH) / PROJECT_WIDTH_DIVISOR);

    let paths = sessions.iter().filter_map(|row| row.project.as_deref());
    let projects = ProjectLabels::new(paths, project_width);
    rows.remove(0);
    for (cells, session) in rows.iter_mut().zip(sessions) {
        cells[PROJECT_COLUMN] = projects.of(session.project.as_deref());
    }
    page.table(&columns, rows);
}

fn session_columns() -> [TableColumn; 11] {
    [
        TableColumn::left("id"),
        TableColumn::left("agent"),
        TableColumn::left("project"),
        TableColumn::shrinking("title"),
        TableColumn::right("age"),
        TableColumn::right("turns"),
        TableColumn::right("ctx"),
        TableColumn::left("gr"),
        TableColumn::left("advice"),
        TableColumn::right("cost"),
        TableColumn::right("avoid"),
    ]
}

/// The table for a benchmark's runs, which have a task and an outcome, and need no advice.
fn add_runs(page: &mut TextPage, rows: &[SessionRow], sorted_ids: &[String]) {
    let columns = [
        TableColumn::left("id"),
        TableColumn::left("agent"),
        TableColumn::shrinking("task"),
        TableColumn::left("outcome"),
        TableColumn::right("turns"),
        TableColumn::right("ctx"),
        TableColumn::left("gr"),
        TableColumn::right("cost"),
    ];
    page.table(&columns, rows.iter().map(|row| run_cells(row, sorted_ids)));
    let with = |outcome| rows.iter().filter(|row| row.outcome == outcome).count();
    let outcomes = words::tally(&[
        (with(Some(Outcome::Passed)), "passed"),
        (with(Some(Outcome::Failed)), "failed"),
        (with(Some(Outcome::Errored)), "errored"),
        (with(None), "not graded (?)"),
    ]);
    page.paragraph(Tone::Faint, &format!("Listed: {outcomes}."));
    if rows.iter().any(|row| row.unfinished) {
        page.paragraph(Tone::Faint, "* The run ended in mid-work.");
    }
}

fn run_cells(row: &SessionRow, sorted_ids: &[String]) -> Vec<String> {
    let SessionCells { agent, title, turns, context, grade, cost, .. } =
        SessionCells::of(row, None);
    let id = unique_prefix(&row.id, sorted_ids).to_owned();
    let mut outcome = row.outcome.map_or("?", |outcome| outcome.name()).to_owned();
    if row.unfinished {
        outcome.push('*');
    }
    vec![id, agent, row.task.clone().unwrap_or(title), outcome, turns, context, grade, cost]
}

fn row_cells(row: &SessionRow, sorted_ids: &[String], now: Option<Time>) -> Vec<String> {
    let session = SessionCells::of(row, now);
    let mut cells = vec![unique_prefix(&row.id, sorted_ids).to_owned()];
    cells.extend(session.into_array());
    cells
}

/// The shortest start of a UUID, of at least eight letters, that no other of `sorted_ids` shares.
/// Any other kind of id is returned whole.
pub fn unique_prefix<'a>(id: &'a str, sorted_ids: &[String]) -> &'a str {
    if short_id(id) == id {
        return id;
    }
    // In sorted order, the id that shares the longest start is one of the two neighbours.
    let earlier = &sorted_ids[..sorted_ids.partition_point(|other| other.as_str() < id)];
    let later = &sorted_ids[sorted_ids.partition_point(|other| other.as_str() <= id)..];
    let shared_with_previous = earlier.last().map_or(0, |other| shared_length(id, other));
    let shared_with_next = later.first().map_or(0, |other| shared_length(id, other));
    let length = (shared_with_previous.max(shared_with_next) + 1).max(SHORT_ID_LENGTH);
    &id[..id.ceil_char_boundary(length)]
}

/// How many bytes at the start of two ids are the same.
fn shared_length(id: &str, other: &str) -> usize {
    id.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count()
}
