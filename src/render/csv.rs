//! CSV whose cells stay text in a spreadsheet.

use serde_json::Value;

use super::text;

/// One line. Null is an empty cell.
pub fn line<'a>(cells: impl IntoIterator<Item = &'a Value>) -> String {
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        // A spreadsheet would run these as formulas.
        Value::String(cell) if cell.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{}", text::plain(cell))
        }
        Value::String(cell) => text::plain(cell),
        _ => value.to_string(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = writer
        .write_record(cells.into_iter().map(cell))
        .ok()
        .and_then(|()| writer.into_inner().ok());
    String::from_utf8_lossy(&written.unwrap_or_default()).into_owned()
}

pub fn header(columns: &[&str]) -> String {
    columns.join(",") + "\n"
}
