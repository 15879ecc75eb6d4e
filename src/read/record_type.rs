//! The type of the record on one line. Events do not keep it, so the file is read again.

use std::fs::File;
use std::path::Path;

use crate::format;
use crate::input::raw_lines::for_each_line;
use crate::json::{Json, Parser};
use crate::model::collections::Name;

/// `None` if no record starts on `line`, or the log is a pipe, which cannot be read again.
pub fn record_type(path: &Path, line: u64) -> Option<Name> {
    if !path.is_file() {
        return None;
    }
    let mut number = 0;
    let mut found = None;
    // A failure further on does not matter here, and the reader has reported it.
    let _ = for_each_line(File::open(path).ok()?, |text| {
        number += 1;
        if number == line {
            let type_of = |record: Json<'_>| record.is_object().then(|| format::kind_of(record));
            found = Parser::default().parse(text.trim_ascii(), type_of).ok().flatten();
        }
        Ok(())
    });
    found
}
