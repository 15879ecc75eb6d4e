//! CSV whose cells stay text in a spreadsheet.

use serde_json::Value;

use super::text;

/// One line. Null is an empty cell, and a list is joined by spaces.
pub fn line<'a>(cells: impl IntoIterator<Item = &'a Value>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = writer
        .write_record(cells.into_iter().map(cell))
        .ok()
        .and_then(|()| writer.into_inner().ok());
    String::from_utf8_lossy(&written.unwrap_or_default()).into_owned()
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run these as formulas.
        Value::String(cell) if cell.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{}", text::plain(cell))
        }
        Value::String(cell) => text::plain(cell),
        Value::Array(words) => words.iter().map(cell).collect::<Vec<_>>().join(" "),
        _ => value.to_string(),
    }
}

pub fn header<'a>(columns: impl IntoIterator<Item = &'a str>) -> String {
    columns.into_iter().collect::<Vec<_>>().join(",") + "\n"
}
