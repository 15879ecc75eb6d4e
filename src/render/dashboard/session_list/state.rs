//! The sessions that were found, and the order, search and selection that keys give them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use crossterm::event::KeyCode;

use crate::across::dedup::drop_repeated_streams;
use crate::across::session_list::SessionOrder;
use crate::input::store::location::Location;
use crate::model::order::Order;
use crate::render::dashboard::cursor::ListCursor;
use crate::render::dashboard::keys::opens;
use crate::render::project_labels::ProjectLabels;
use crate::report::sessions::SessionRow;

/// What reading one file gave.
pub struct FileSessions {
    pub rows: Vec<SessionRow>,
    pub warnings: Vec<String>,
}

/// Identifies a row, whatever its place in the list.
struct SelectedSession {
    path: String,
    id: String,
}

pub struct SessionListState {
    /// Where sessions were looked for. `None` until the first search has finished.
    pub places: Option<String>,
    pub sort: SessionOrder,
    pub is_reversed: bool,
    pub search: String,
    pub is_typing: bool,
    pub cursor: ListCursor,
    /// `None` for a file that has yet to be read.
    files: BTreeMap<PathBuf, Option<FileSessions>>,
    /// Set once the cursor has been moved, so that it stays on its session as rows arrive.
    selected: Option<SelectedSession>,
}

impl Default for SessionListState {
    fn default() -> Self {
        Self {
            places: None,
            sort: SessionOrder::Activity,
            is_reversed: false,
            search: String::new(),
            is_typing: false,
            cursor: ListCursor::default(),
            files: BTreeMap::new(),
            selected: None,
        }
    }
}

impl SessionListState {
    /// Replaces the set of files, keeping what has been read of those that are still there.
    pub fn set_files(&mut self, places: String, paths: Vec<PathBuf>) {
        let mut files = Vec::with_capacity(paths.len());
        for path in paths {
            let sessions = self.files.remove(&path).unwrap_or(None);
            files.push((path, sessions));
        }
        self.files = files.into_iter().collect();
        self.places = Some(places);
    }

    pub fn set_sessions(&mut self, path: PathBuf, sessions: FileSessions) {
        self.files.insert(path, Some(sessions));
    }

    fn read_files(&self) -> impl Iterator<Item = &FileSessions> {
        self.files.values().filter_map(Option::as_ref)
    }

    pub fn unread_file_count(&self) -> usize {
        self.files.values().filter(|sessions| sessions.is_none()).count()
    }

    pub fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    /// Whether every file that has been found has been read.
    pub fn is_complete(&self) -> bool {
        self.places.is_some() && self.files.values().all(Option::is_some)
    }

    /// Whether a key would act on a row, while there is none and some may yet come.
    pub fn must_wait(&self, code: KeyCode, step: isize) -> bool {
        (step != 0 || opens(code)) && !self.is_complete() && self.rows().is_empty()
    }

    /// Labels for the projects of all sessions, whatever the search.
    pub fn project_labels(&self, width: usize) -> ProjectLabels {
        let rows = self.read_files().flat_map(|file| &file.rows);
        ProjectLabels::new(rows.filter_map(|row| row.project.as_deref()), width)
    }

    pub fn warnings(&self) -> Vec<&String> {
        self.read_files().flat_map(|file| &file.warnings).collect()
    }

    /// The ids of all sessions, whatever the search.
    pub fn sorted_ids(&self) -> Vec<String> {
        let rows = self.read_files().flat_map(|file| &file.rows);
        let mut ids: Vec<String> = rows.map(|row| row.id.clone()).collect();
        ids.order();
        ids
    }

    /// The sessions that match the search, in the chosen order.
    pub fn rows(&self) -> Vec<&SessionRow> {
        let search = self.search.to_lowercase();
        let mut rows: Vec<_> = self.read_files().flat_map(|file| &file.rows).collect();
        drop_repeated_streams(&mut rows, |row| (row.agent, &row.id));
        rows.retain(|row| matches_search(row, &search));
        if self.is_reversed {
            rows.order_by(|a, b| self.sort.compare(b, a));
        } else {
            rows.order_by(|a, b| self.sort.compare(a, b));
        }
        rows
    }

    /// Where the session that the cursor was last moved to is now, among `rows`.
    pub fn position_of_selected(&self, rows: &[&SessionRow]) -> Option<usize> {
        let selected = self.selected.as_ref()?;
        rows.iter().position(|row| row.path == selected.path && row.id == selected.id)
    }

    pub fn type_in_search(&mut self, code: KeyCode) {
        match code {
            KeyCode::Char(letter) => self.search.push(letter),
            KeyCode::Backspace => {
                self.search.pop();
            }
            KeyCode::Esc => {
                self.search.clear();
                self.is_typing = false;
            }
            _ => self.is_typing = false,
        }
        self.move_to_top();
    }

    /// `step` is how many rows the key moves by. Returns the session to open, if the key opens one.
    pub fn press(&mut self, code: KeyCode, step: isize) -> Option<Location> {
        match code {
            KeyCode::Char('r') => {
                self.is_reversed = !self.is_reversed;
                self.move_to_top();
                return None;
            }
            KeyCode::Char('s') => {
                self.sort = next_sort_column(self.sort);
                self.move_to_top();
                return None;
            }
            KeyCode::Char('/') => self.is_typing = true,
            KeyCode::Esc => self.search.clear(),
            _ => {}
        }
        let location = self.move_selection(step);
        if opens(code) { location } else { None }
    }

    fn move_to_top(&mut self) {
        self.cursor.selected = 0;
        self.selected = None;
    }

    /// Selects the session `step` rows away and returns it, or returns `None` if there is none.
    fn move_selection(&mut self, step: isize) -> Option<Location> {
        let rows = self.rows();
        let mut cursor = self.cursor;
        cursor.move_by(step);
        cursor.keep_within(rows.len());
        let row = rows.get(cursor.selected)?;
        let location = self.location_of(&row.path, &row.id);
        self.selected = Some(SelectedSession { path: row.path.clone(), id: row.id.clone() });
        self.cursor = cursor;
        Some(location)
    }

    fn rows_in(&self, path: &str) -> &[SessionRow] {
        match self.files.get(Path::new(path)) {
            Some(Some(file)) => &file.rows,
            _ => &[],
        }
    }

    pub fn row_of(&self, path: &str, id: &str) -> Option<&SessionRow> {
        self.rows_in(path).iter().find(|row| row.id == id)
    }

    /// A location names its session only if the file holds several.
    pub fn location_of(&self, path: &str, id: &str) -> Location {
        let session = if self.rows_in(path).len() > 1 { Some(id.to_owned()) } else { None };
        Location { path: path.into(), session }
    }
}

fn matches_search(row: &SessionRow, lowercase_search: &str) -> bool {
    let matches = |text: &str| text.to_lowercase().contains(lowercase_search);
    lowercase_search.is_empty()
        || matches(&row.id)
        || matches(row.agent)
        || row.project.as_deref().is_some_and(matches)
        || row.title.as_deref().is_some_and(matches)
        || row.model.as_deref().is_some_and(matches)
}

/// The column after `current`, or the first after the last.
fn next_sort_column(current: SessionOrder) -> SessionOrder {
    let columns = SessionOrder::value_variants();
    let position = columns.iter().position(|column| *column == current).unwrap_or(0);
    columns[(position + 1) % columns.len()]
}
