//! The trait that every export format implements.

use serde_json::Value;

use crate::read::session::ReadSession;
use crate::render::text;
use crate::session::keep::Keep;

/// One export format.
///
/// `ctxrot export` makes one writer for the whole run, and writes its [`header`](Self::header)
/// first. Then, for each session, it asks for the [`records`](Self::records), redacts them if it
/// was told to, and writes the [`line`](Self::line) of each. Records pass as JSON values so that
/// one redactor serves every format.
///
/// `Kept` and `records` are required; the others default to JSON lines. A writer does no I/O
/// and cannot fail. If the output cannot be written, the command stops calling it.
pub trait ExportWriter {
    /// How much of each session's past the writer needs to be read.
    type Kept: Keep;

    /// What comes before the first record, with its line break. It is written even if no record is.
    fn header(&self) -> Option<String> {
        None
    }

    /// The records of one session.
    fn records(&mut self, read: &ReadSession<'_, Self::Kept>) -> SessionRecords;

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
