//! `-f csv`: a header, and a line of CSV for each turn.

use serde_json::{Value, json};

use super::flat_rows::FlatRows;
use super::output::ExportOutput;
use super::writer::ExportWriter;
use crate::read::session::ReadSession;
use crate::render::csv;
use crate::report::export::FlatTurn;
use crate::session::history::History;

#[derive(Default)]
pub struct CsvWriter {
    rows: FlatRows,
}

impl ExportWriter for CsvWriter {
    type Kept = History;

    /// The columns are the fields of a [`FlatTurn`].
    fn header(&self) -> Option<String> {
        let empty_row = json!(FlatTurn::default());
        let columns = empty_row.as_object()?.keys().map(String::as_str);
        Some(csv::header(columns))
    }

    fn write(
        &mut self,
        read: &ReadSession<'_, Self::Kept>,
        out: &mut ExportOutput<'_>,
    ) -> anyhow::Result<()> {
        self.rows.write(read, &mut |row| {
            let line = match &out.redacted(row) {
                Value::Object(fields) => csv::line(fields.values()),
                single_cell => csv::line([single_cell]),
            };
            out.sink.write(&line)
        })
    }
}
