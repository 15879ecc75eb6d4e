//! Reads many logs in parallel. One that cannot be read is a warning, and never ends the scan.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::gap::{Gap, GapAgent};
use crate::input::error::{ReadError, ReadFailure, Refusal};
use crate::input::ordered;
use crate::input::store::location::ListedLog;
use crate::read::reader::Reader;
use crate::read::session::ReadSession;
use crate::read::settings::ReadSettings;
use crate::session::keep::Keep;

/// A log this large has its own blocks spread over the threads. Smaller ones get a thread each.
const LARGE_LOG: u64 = 32 << 20;

/// What was made of each session in a log, and what went wrong in it.
pub struct ScannedLog<T> {
    pub path: PathBuf,
    pub sessions: Vec<T>,
    pub warnings: Vec<String>,
    /// The subagents' files that were read with the log.
    pub subagent_paths: Vec<PathBuf>,
    /// Set if the log gave no session, and may hold one.
    pub gap: Option<Gap>,
    /// What the log is, if it is of a kind that is not read.
    refusal: Option<Refusal>,
}

/// What was made of all the sessions of a scan.
pub struct Scanned<T> {
    pub sessions: Vec<T>,
    pub warnings: Vec<String>,
    /// One for each log that could not be read.
    pub gaps: Vec<Gap>,
}

impl<T> Default for Scanned<T> {
    fn default() -> Self {
        Self { sessions: Vec::new(), warnings: Vec::new(), gaps: Vec::new() }
    }
}

impl<T> Scanned<T> {
    /// Adds one log, and has the scan go on.
    pub fn collect(&mut self, log: ScannedLog<T>) -> ControlFlow<()> {
        self.sessions.extend(log.sessions);
        self.warnings.extend(log.warnings);
        self.gaps.extend(log.gap);
        ControlFlow::Continue(())
    }
}

/// Applies `summarise` to each session of `logs`, on any thread. Hands each log's results to
/// `collect`, until that breaks: the small logs in order, then the large ones, and last those that
/// were refused, with one warning for each kind.
pub fn scan<H: Keep, T: Send>(
    logs: &[ListedLog],
    settings: &ReadSettings,
    summarise: impl Fn(&ReadSession<'_, H>) -> T + Sync,
    collect: impl FnMut(ScannedLog<T>) -> ControlFlow<()> + Send,
) {
    if let Some(progress) = &settings.progress {
        progress.expect(logs.iter().map(|log| log.length).sum());
    }
    let read = |log: &ListedLog, settings: &ReadSettings| match Reader::open(
        log.location.clone(),
        settings.clone(),
    ) {
        Ok(reader) => ScannedLog::of_reader(log, &reader, &summarise),
        Err(error) => ScannedLog::of_error(log, &error),
    };
    scan_with(logs, settings, settings.strategy.threads, read, collect);
}

/// As [`scan`], with `read` to deal with each log. The small logs are spread over `threads`.
pub(super) fn scan_with<T: Send>(
    logs: &[ListedLog],
    settings: &ReadSettings,
    threads: usize,
    read: impl Fn(&ListedLog, &ReadSettings) -> ScannedLog<T> + Sync,
    mut collect: impl FnMut(ScannedLog<T>) -> ControlFlow<()> + Send,
) {
    let on_all_threads = settings.clone().sharing_folders();
    let mut on_one_thread = on_all_threads.clone();
    on_one_thread.strategy.threads = 1;
    let (large, small): (Vec<_>, Vec<_>) = logs.iter().partition(|log| log.length >= LARGE_LOG);

    let mut refused = BTreeMap::<Refusal, Vec<ScannedLog<T>>>::new();
    let mut collect_or_hold = |scanned: ScannedLog<T>| {
        let Some(refusal) = scanned.refusal else { return collect(scanned) };
        refused.entry(refusal).or_default().push(scanned);
        ControlFlow::Continue(())
    };
    let mut flow = ControlFlow::Continue(());
    let read_small = |(): &mut (), log: &ListedLog| read(log, &on_one_thread);
    ordered::map_fold(small.into_iter(), threads, read_small, |scanned| {
        flow = collect_or_hold(scanned);
        flow
    });
    for log in large {
        if flow.is_break() {
            return;
        }
        flow = collect_or_hold(read(log, &on_all_threads));
    }
    for scanned in refused.into_iter().flat_map(|(refusal, logs)| with_one_warning(refusal, logs)) {
        if flow.is_break() {
            return;
        }
        flow = collect(scanned);
    }
}

/// Gives the first of `logs`, which were all refused for one reason, a warning that speaks for all.
fn with_one_warning<T>(refusal: Refusal, mut logs: Vec<ScannedLog<T>>) -> Vec<ScannedLog<T>> {
    let others = match logs.len() {
        0 | 1 => String::new(),
        count => format!(", with {} more like it", count - 1),
    };
    if let Some(first) = logs.first_mut() {
        first.warnings.push(format!("{}: left out{others}: {refusal}", first.path.display()));
    }
    logs
}

/// As [`scan`], for a caller that needs everything at once.
pub fn scan_all<H: Keep, T: Send>(
    logs: &[ListedLog],
    settings: &ReadSettings,
    summarise: impl Fn(&ReadSession<'_, H>) -> T + Sync,
) -> Scanned<T> {
    let mut all = Scanned::default();
    scan(logs, settings, summarise, |scanned| all.collect(scanned));
    all
}

impl<T> ScannedLog<T> {
    pub(super) fn of_reader<H: Keep>(
        log: &ListedLog,
        reader: &Reader<H>,
        summarise: impl Fn(&ReadSession<'_, H>) -> T,
    ) -> Self {
        let sessions = reader.sessions().map(|session| summarise(&session)).collect();
        let subagent_paths = reader.subagent_paths().map(Path::to_owned).collect();
        Self::of_sessions(log, sessions, reader.input().warnings, subagent_paths)
    }

    pub(super) fn of_sessions(
        log: &ListedLog,
        sessions: Vec<T>,
        warnings: Vec<String>,
        subagent_paths: Vec<PathBuf>,
    ) -> Self {
        let may_hold_session = sessions.is_empty() && !warnings.is_empty();
        let gap = may_hold_session.then(|| Gap::of_log(log, GapAgent::Unknown));
        Self { path: log.path().to_owned(), sessions, warnings, subagent_paths, gap, refusal: None }
    }

    pub(super) fn of_error(log: &ListedLog, error: &ReadError) -> Self {
        let with_warnings = |warnings| Self::of_sessions(log, Vec::new(), warnings, Vec::new());
        match error.failure {
            // Agents leave empty files behind, and there is nothing in one to lose.
            ReadFailure::Empty => with_warnings(Vec::new()),
            ReadFailure::Unsupported(refusal) => Self {
                refusal: Some(refusal),
                gap: refusal.is_session.then(|| Gap::of_log(log, GapAgent::Unsupported)),
                ..with_warnings(Vec::new())
            },
            _ => with_warnings(vec![error.to_string()]),
        }
    }

    pub(super) fn with_sessions<U>(self, sessions: Vec<U>) -> ScannedLog<U> {
        let Self { path, warnings, subagent_paths, gap, refusal, .. } = self;
        ScannedLog { path, sessions, warnings, subagent_paths, gap, refusal }
    }
}
