//! Reads a session's logs, once or as they grow.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::cursor::Freshness;
use super::folded_sessions::FoldedSession;
use super::input_report::input_report;
use super::session::ReadSession;
use super::settings::ReadSettings;
use super::state::{ReadState, Refresh};
use crate::format::Format;
use crate::input::blocks::Block;
use crate::input::decompress::ByteStream;
use crate::input::error::{ReadError, ReadFailure};
use crate::input::stamp::Stamp;
use crate::input::store::definition::Records;
use crate::input::store::document::records_of_stream;
use crate::input::store::location::{Location, STDIN};
use crate::metric::log_info::LogInfo;
use crate::metric::show::question::LogLines;
use crate::report::input::InputReport;
use crate::session::keep::{Keep, NoHistory};

/// `H` is how much of the past is kept: see [`Keep`].
pub struct Reader<H = NoHistory> {
    /// A caller may set the path if the file has moved, and the session to pick another in the
    /// file.
    pub location: Location,
    pub settings: ReadSettings,
    pub state: ReadState<H>,
    /// A log was rewritten, and everything has been read again, since this was last cleared.
    pub was_rewritten: bool,
}

impl<H: Keep> Reader<H> {
    /// A reader that has read nothing yet.
    pub fn new(location: Location, settings: ReadSettings) -> Self {
        Self { location, settings, state: ReadState::default(), was_rewritten: false }
    }

    /// Reads a log, or standard input, to its end.
    pub fn open(location: Location, settings: ReadSettings) -> Result<Self, ReadError> {
        let mut reader = Self::new(location, settings);
        if reader.location.is_stdin() {
            reader.read_stream(Box::new(std::io::stdin()))?;
        } else {
            reader.refresh(None)?;
        }
        Ok(reader)
    }

    /// Reads a log that is in no file, to its end.
    pub fn of_stream(stream: ByteStream, settings: ReadSettings) -> Result<Self, ReadError> {
        let mut reader = Self::new(Location::of_file(STDIN), settings);
        reader.read_stream(stream)?;
        Ok(reader)
    }

    fn read_stream(&mut self, stream: ByteStream) -> Result<(), ReadError> {
        let records = records_of_stream(stream, self.settings.strategy);
        self.read_records(records.map_err(|failure| self.error(failure))?)
    }

    /// Reads on in a live stream, and takes what it has read out of `unread`. Returns whether there
    /// was anything.
    pub fn feed(&mut self, unread: &mut Vec<u8>) -> Result<bool, ReadError> {
        let offset_before = self.state.main.offset;
        let blocks = Box::new(std::iter::once(Ok(Block::Owned(unread.clone()))));
        // One block is read on this thread, whatever its length.
        let outcome = self.read_records(Records { blocks, resumable_length: Some(0) });
        let taken = (self.state.main.offset - offset_before) as usize;
        unread.drain(..taken);
        outcome?;
        Ok(taken > 0)
    }

    fn read_records(&mut self, records: Records) -> Result<(), ReadError> {
        let refresh =
            Refresh { location: &self.location, settings: &self.settings, deadline: None };
        let outcome = self.state.read_main(records, &refresh);
        outcome.map_err(|failure| self.error(failure))
    }

    /// Reads what has been appended, or everything again if a log was rewritten. Stops early at
    /// `deadline`. Returns whether any log had changed.
    pub fn refresh(&mut self, deadline: Option<Instant>) -> Result<bool, ReadError> {
        let freshness = self.catch_up(deadline)?;
        if freshness == Freshness::Rewritten {
            self.state = ReadState::default();
            self.was_rewritten = true;
            self.catch_up(deadline)?;
        }
        Ok(freshness != Freshness::Unchanged)
    }

    /// Reads the half-written lines that were held back, as a reader that does not follow would.
    pub fn stop_following(&mut self) -> Result<(), ReadError> {
        self.settings.follows = false;
        self.state.mark_held_back_files();
        if self.is_partial() {
            self.refresh(None)?;
        }
        Ok(())
    }

    /// Takes the file at `next` for the one in which the session goes on. The present file must
    /// have been read to its end.
    pub fn continue_in(&mut self, next: PathBuf) {
        let finished = std::mem::replace(&mut self.location.path, next);
        self.state.close_main_file(finished);
    }

    fn catch_up(&mut self, deadline: Option<Instant>) -> Result<Freshness, ReadError> {
        let refresh = Refresh { location: &self.location, settings: &self.settings, deadline };
        let outcome = self.state.catch_up(&refresh);
        outcome.map_err(|failure| self.error(failure))
    }

    fn error(&self, failure: ReadFailure) -> ReadError {
        let path = (!self.location.is_stdin()).then(|| self.location.path.clone());
        ReadError { path, failure }
    }

    /// The session that the location names, or else the log's latest.
    pub fn session(&self) -> Result<ReadSession<'_, H>, ReadError> {
        match self.state.sessions.select(self.location.session.as_deref()) {
            Ok(folded) => Ok(self.with_log_info(folded)),
            Err(failure) => Err(self.error(failure)),
        }
    }

    /// Every session in the log.
    pub fn sessions(&self) -> impl ExactSizeIterator<Item = ReadSession<'_, H>> {
        self.state.sessions.list.iter().map(|folded| self.with_log_info(folded))
    }

    /// What is kept of each session, for a caller that is done with a part of it.
    pub fn histories_mut(&mut self) -> impl Iterator<Item = &mut H> {
        self.state.sessions.list.iter_mut().map(|folded| &mut folded.history)
    }

    fn with_log_info<'a>(&'a self, folded: &'a FoldedSession<H>) -> ReadSession<'a, H> {
        let format = self.format();
        let mut unreadable = 0;
        for cursor in self.state.cursors() {
            unreadable += cursor.warned.count + cursor.lost_responses;
            if cursor.failure.is_some() {
                unreadable += 1;
            }
        }
        let log = LogInfo {
            path: self.path(),
            format: format.map_or("", |format| format.name),
            host_rules: format.map_or(Format::never_compacts, |format| format.host_rules),
            env: &self.settings.env,
            fold: &self.settings.fold,
            input: self.input(),
            unreadable,
            is_for_redaction: self.settings.redacts,
            is_partial: self.is_partial(),
        };
        ReadSession { profile: &folded.profile, history: &folded.history, log }
    }

    pub fn path(&self) -> &Path {
        &self.location.path
    }

    /// `None` until a record has shown it.
    pub fn format(&self) -> Option<&'static Format> {
        self.state.format()
    }

    /// What has been read, with a warning for all that could not be.
    pub fn input(&self) -> InputReport {
        let earlier = self.state.earlier_files.iter().map(|(path, _)| path.as_path());
        let paths = earlier.chain([self.path()]).chain(self.subagent_paths());
        input_report(paths.zip(self.state.cursors()))
    }

    /// The lines of the session's own files, oldest first.
    pub fn own_files(&self) -> Vec<LogLines> {
        let earlier = self.state.earlier_files.iter().map(|(path, _)| path.as_path());
        let mut files = Vec::new();
        for (path, cursor) in earlier.chain([self.path()]).zip(self.state.cursors()) {
            let damaged = cursor.damaged.first.iter();
            files.push(LogLines {
                path: path.to_owned(),
                count: cursor.line_breaks,
                damaged: damaged.map(|(line, damage)| (*line, damage.to_string())).collect(),
            });
        }
        files
    }

    pub fn subagent_paths(&self) -> impl Iterator<Item = &Path> {
        self.state.subagent_files.keys().map(PathBuf::as_path)
    }

    /// The session's own log, as it was when the last read of it began.
    pub fn stamp(&self) -> Option<Stamp> {
        self.state.main.last_read.map(|read| read.stamp)
    }

    /// Whether the last read stopped at its deadline.
    pub fn is_partial(&self) -> bool {
        self.state.cursors().any(|cursor| cursor.is_partial)
    }
}
