//! `-f turns`: a line of JSON for each turn.

use super::flat_rows::FlatRows;
use super::output::ExportOutput;
use super::writer::ExportWriter;
use crate::read::session::ReadSession;
use crate::session::history::History;

#[derive(Default)]
pub struct TurnsWriter {
    rows: FlatRows,
}

impl ExportWriter for TurnsWriter {
    type Kept = History;

    fn write(
        &mut self,
        read: &ReadSession<'_, Self::Kept>,
        out: &mut ExportOutput<'_>,
    ) -> anyhow::Result<()> {
        self.rows.write(read, &mut |row| out.line(row, &mut []))
    }
}
