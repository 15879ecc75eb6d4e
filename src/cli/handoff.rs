//! The hand-off note and the instructions for a summary, for callers that must print nothing.

use super::app::App;
use crate::handoff::note::{NoteOptions, note, summary_instructions};
use crate::input::store::location::Location;
use crate::read::reader::Reader;
use crate::report::handoff::Handoff;
use crate::session::work_log::WorkLog;

impl App {
    /// The default note. Prints nothing, not even warnings or progress.
    pub fn handoff_note(&self, location: Location) -> anyhow::Result<Handoff> {
        let reader: Reader<WorkLog> = Reader::open(location, self.read_settings()?)?;
        Ok(note(&reader.session()?, NoteOptions::default()))
    }

    /// For the request that writes a compaction's summary: what it must keep, with no tool output.
    /// Empty for a session with no turns. Prints nothing.
    pub fn summary_instructions(&self, location: Location) -> anyhow::Result<String> {
        let reader: Reader<WorkLog> = Reader::open(location, self.read_settings()?)?;
        Ok(summary_instructions(&reader.session()?))
    }
}
