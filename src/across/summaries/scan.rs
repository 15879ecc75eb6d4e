//! A scan that reads only the logs without a summary that still holds.

use std::borrow::Cow;
use std::io;
use std::ops::ControlFlow;
use std::path::{self, Path};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::bytes::{Bytes, append};
use super::file::{SummaryFile, key_of};
use super::resume::{WORTH_A_CHECKPOINT, resume};
use crate::across::scan::{ScannedLog, scan_with};
use crate::format;
use crate::input::store::location::ListedLog;
use crate::model::collections::Map;
use crate::read::cache_folder::key_of_settings;
use crate::read::catalog::Catalog;
use crate::read::checkpoint::Saved;
use crate::read::reader::Reader;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::read::sources::{Sources, StampedLog};

/// A log that was written this recently is likely to grow.
const LIVE_FOR: Duration = Duration::from_secs(15 * 60);

/// A log's sessions, each as the bytes of its summary.
pub type SummarisedLog<'a> = ScannedLog<Cow<'a, [u8]>>;

/// One kind of summary of a session.
pub trait Summariser<H>: Sync {
    /// Names the kind, and every setting that it depends on besides those of the read.
    fn kind(&self) -> String;

    /// Whether what a checkpoint keeps of `H` is enough for the summary.
    fn can_resume(&self) -> bool {
        true
    }

    /// The summary must hold no text of the conversation but the title.
    fn summarise(&self, session: &ReadSession<'_, H>) -> Vec<u8>;

    /// Whether the session would be given the same summary now, although its files are the same.
    fn still_holds(&self, _log: &Path, _summary: &[u8]) -> bool {
        true
    }
}

/// What is kept of one log.
#[derive(Serialize, Deserialize)]
struct LogSummary<'a> {
    sources: Sources,
    format: &'a str,
    /// The id of the first session, by which its subagents' files and its title are found.
    id: Option<&'a str>,
    bytes_read: u64,
    warnings: Vec<String>,
    #[serde(borrow)]
    sessions: Vec<Bytes<'a>>,
}

pub struct Summaries<'a, H> {
    catalog: &'a Catalog,
    summariser: &'a dyn Summariser<H>,
    settings: ReadSettings,
    file: SummaryFile,
    /// For how long logs may be read, counted from when the first is.
    reading_time: Option<Duration>,
    deadline: OnceLock<Instant>,
    is_partial: AtomicBool,
}

impl<'a, H: Saved> Summaries<'a, H> {
    /// The folders that the user named have a file of their own, so that a look at a large
    /// collection does not slow every later run.
    pub fn load(
        catalog: &'a Catalog,
        summariser: &'a dyn Summariser<H>,
        settings: ReadSettings,
        reading_time: Option<Duration>,
    ) -> Self {
        let mut name = key_of_settings(&settings).and(summariser.kind());
        for dir in &catalog.named_dirs {
            name = name.and(path::absolute(dir).unwrap_or_default().as_os_str().as_encoded_bytes());
        }
        Self {
            catalog,
            summariser,
            file: SummaryFile::load(settings.env.cache_dir.as_deref(), name),
            settings: settings.sharing_folders(),
            reading_time,
            deadline: OnceLock::new(),
            is_partial: AtomicBool::new(false),
        }
    }

    /// Hands each of `logs` to `collect`, in the order and with the warnings of any other scan.
    pub fn scan<'s>(
        &'s self,
        logs: &[ListedLog],
        collect: &mut (dyn FnMut(SummarisedLog<'s>) -> ControlFlow<()> + Send),
    ) {
        let mut kept = Map::default();
        let mut unread = Vec::new();
        for log in logs {
            match self.kept(log) {
                Some(scanned) => drop(kept.insert(log.path().as_os_str(), scanned)),
                None => unread.push(log.length),
            }
        }
        if let Some(progress) = &self.settings.progress {
            progress.expect(unread.iter().sum());
        }
        let kept = Mutex::new(kept);
        let take_or_read = |log: &ListedLog, settings: &ReadSettings| {
            let path = log.path().as_os_str();
            let taken = kept.lock().unwrap_or_else(PoisonError::into_inner).remove(path);
            taken.unwrap_or_else(|| self.read(log, settings))
        };
        let threads = if unread.len() > 1 { self.settings.strategy.threads } else { 1 };
        scan_with(logs, &self.settings, threads, take_or_read, collect);
    }

    /// Whether the reading time ran out, so that some logs came with no sessions.
    pub fn is_partial(&self) -> bool {
        self.is_partial.load(Ordering::Relaxed)
    }

    /// Keeps the new summaries for the next run.
    pub fn save(&self) -> io::Result<()> {
        let logs = self.catalog.logs.iter().chain(&self.catalog.side_logs);
        self.file.save(&logs.map(|log| key_of(log.path())).collect())
    }

    fn earlier_summary(&self, log: &ListedLog) -> Option<LogSummary<'_>> {
        postcard::from_bytes(self.file.get(log.path())?).ok()
    }

    /// `None` unless the log has a summary that still holds.
    fn kept(&self, log: &ListedLog) -> Option<SummarisedLog<'_>> {
        let summary = self.earlier_summary(log)?;
        let format = format::named(summary.format)?;
        let now = StampedLog::of(log).sources_now(format, summary.id, &self.settings)?;
        let holds = |session: &Bytes<'_>| self.summariser.still_holds(log.path(), session.0);
        if now.sources != summary.sources || !summary.sessions.iter().all(holds) {
            return None;
        }
        let sessions = summary.sessions.iter().map(|session| Cow::Borrowed(session.0)).collect();
        Some(ScannedLog::of_sessions(log, sessions, summary.warnings, now.subagent_paths))
    }

    fn read(&self, log: &ListedLog, settings: &ReadSettings) -> SummarisedLog<'_> {
        let is_late = self.deadline.get().is_some_and(|deadline| Instant::now() >= *deadline);
        if is_late {
            return self.leave_unread(log);
        }
        let deadline =
            self.reading_time.map(|time| *self.deadline.get_or_init(|| Instant::now() + time));
        let stamped = StampedLog::of(log);
        let mut resumed = None;
        if self.summariser.can_resume() && (deadline.is_some() || self.is_large_and_growing(log)) {
            resumed = resume(log, settings, deadline);
        }
        let opened = match resumed {
            Some(reader) => Ok(reader),
            None => Reader::<H>::open(log.location.clone(), settings.clone()),
        };
        let reader = match opened {
            Ok(reader) if reader.is_partial() => return self.leave_unread(log),
            Ok(reader) => reader,
            Err(error) => return ScannedLog::of_error(log, &error),
        };
        let summarise = |session: &ReadSession<'_, H>| self.summariser.summarise(session).into();
        let scanned = ScannedLog::of_reader(log, &reader, summarise);
        if stamped.would_show_changes(&reader)
            && let Some(sources) = stamped.sources_read(&reader)
        {
            self.keep(&scanned, &reader, sources);
        }
        scanned
    }

    fn keep(&self, scanned: &SummarisedLog<'_>, reader: &Reader<H>, sources: Sources) {
        let Some(format) = reader.format() else { return };
        let summary = LogSummary {
            sources,
            format: format.name,
            id: reader.state.first_id(),
            bytes_read: reader.state.bytes_read(),
            warnings: scanned.warnings.clone(),
            sessions: scanned.sessions.iter().map(|session| Bytes(session)).collect(),
        };
        let mut bytes = Vec::new();
        append(&mut bytes, &summary);
        self.file.add(&scanned.path, &bytes);
    }

    fn leave_unread(&self, log: &ListedLog) -> SummarisedLog<'_> {
        self.is_partial.store(true, Ordering::Relaxed);
        ScannedLog::of_sessions(log, Vec::new(), Vec::new(), Vec::new())
    }

    /// A log that has a summary and is read all the same has changed before, and may again.
    fn is_large_and_growing(&self, log: &ListedLog) -> bool {
        if log.stamp.is_none() || self.settings.env.cache_dir.is_none() {
            return false;
        }
        if let Some(earlier) = self.earlier_summary(log) {
            return earlier.bytes_read.max(log.length) >= WORTH_A_CHECKPOINT;
        }
        log.length >= WORTH_A_CHECKPOINT && log.modified.elapsed().unwrap_or_default() < LIVE_FOR
    }
}
