//! The trait that every export format implements.

use serde_json::Value;

use crate::metric::profile::Profile;
use crate::read::Reader;
use crate::render::text;

/// One export format.
///
/// `ctxrot export` makes one writer for the whole run, and writes its [`header`](Self::header)
/// first. Then, for each session, it asks for the [`records`](Self::records), redacts them if it
/// was told to, and writes the [`line`](Self::line) of each. Records pass as JSON values so that
/// one redactor serves every format.
///
/// `needs_text` and `records` are required; the others default to JSON lines. A writer does no I/O
/// and cannot fail. If the output cannot be written, the command stops calling it.
pub trait ExportWriter {
    /// Whether sessions must be read with their text. They are always read with their history.
    fn needs_text(&self) -> bool;

    /// What comes before the first record, with its line break. It is written even if no record is.
    fn header(&self) -> Option<String> {
        None
    }

    /// The records of `profile`, which is one of the sessions that `reader` has read.
    fn records(&mut self, reader: &Reader, profile: &Profile) -> SessionRecords;

    /// One record as text that is safe for a terminal, with its line break.
    fn line(&self, record: &Value) -> String {
        text::inert_json(record.to_string()) + "\n"
    }
}

/// What a writer makes of one session.
pub struct SessionRecords {
    /// One for each line of output.
    pub records: Vec<Value>,
    /// The records hold text of the conversation, and so perhaps secrets.
    pub has_content: bool,
}
