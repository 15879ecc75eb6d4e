//! `-f turns`: a line of JSON for each turn.

use super::flat_rows::FlatRows;
use super::writer::{ExportWriter, SessionRecords};
use crate::read::session::ReadSession;
use crate::session::history::History;

#[derive(Default)]
pub struct TurnsWriter {
    rows: FlatRows,
}

impl ExportWriter for TurnsWriter {
    type Kept = History;

    fn records(&mut self, read: &ReadSession<'_, Self::Kept>) -> SessionRecords {
        self.rows.records(read)
    }
}
