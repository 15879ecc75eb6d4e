//! CSV whose cells stay text in a spreadsheet.

use serde_json::Value;

use super::text;

/// A spreadsheet would run a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// The first line. The names in `columns` must need no quoting.
pub fn header<'a>(columns: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = columns.into_iter().collect();
    names.join(",") + "\n"
}

/// One line. Null is an empty cell, and a list is joined by spaces.
pub fn line<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    // The writer fills a `Vec`, so neither step is expected to fail.
    let mut writer = csv::Writer::from_writer(Vec::new());
    if writer.write_record(values.into_iter().map(cell)).is_err() {
        return String::new();
    }
    let bytes = writer.into_inner().unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(string) if string.trim_start().starts_with(FORMULA_STARTS) => {
            format!("'{}", text::plain(string))
        }
        Value::String(string) => text::plain(string),
        Value::Array(values) => values.iter().map(cell).collect::<Vec<_>>().join(" "),
        _ => value.to_string(),
    }
}
