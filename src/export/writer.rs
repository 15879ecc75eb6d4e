//! The trait that every export format implements.

use super::output::ExportOutput;
use crate::read::session::ReadSession;
use crate::session::keep::Keep;

/// One export format.
///
/// `ctxrot export` makes one writer for the whole run, and writes its [`header`](Self::header)
/// first. Then it has the writer [`write`](Self::write) each session. All that is written passes
/// through the output as JSON values, so that one redactor serves every format.
///
/// `Kept` and `write` are required. A writer fails only if the output does, and is then not called
/// again.
pub trait ExportWriter {
    /// How much of each session's past the writer needs to be read. No export needs the items.
    type Kept: Keep;

    /// What comes before the first record, with its line break. It is written even if no record is.
    fn header(&self) -> Option<String> {
        None
    }

    /// Writes the records of one session, each with its line break.
    fn write(
        &mut self,
        read: &ReadSession<'_, Self::Kept>,
        out: &mut ExportOutput<'_>,
    ) -> anyhow::Result<()>;
}
