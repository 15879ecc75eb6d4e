//! `-f turns`: a line of JSON for each turn.

use super::flat_rows::FlatRows;
use super::writer::{ExportWriter, SessionRecords};
use crate::metric::profile::Profile;
use crate::read::Reader;

#[derive(Default)]
pub struct TurnsWriter {
    rows: FlatRows,
}

impl ExportWriter for TurnsWriter {
    fn needs_text(&self) -> bool {
        false
    }

    fn records(&mut self, reader: &Reader, profile: &Profile) -> SessionRecords {
        self.rows.records(reader, profile)
    }
}
