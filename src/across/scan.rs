//! Reads many logs in parallel. One that cannot be read is a warning, and never ends the scan.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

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
}

/// Applies `summarise` to each session of `logs`, on any thread. Hands each log's results to
/// `collect`, until that breaks: the small logs in order, and then the large ones.
pub fn scan<H: Keep, T: Send>(
    logs: &[ListedLog],
    settings: &ReadSettings,
    summarise: impl Fn(&ReadSession<'_, H>) -> T + Sync,
    mut collect: impl FnMut(ScannedLog<T>) -> ControlFlow<()> + Send,
) {
    if let Some(progress) = &settings.progress {
        progress.expect(logs.iter().map(|log| log.length).sum());
    }
    let on_all_threads = settings.clone().sharing_folders();
    let mut on_one_thread = on_all_threads.clone();
    on_one_thread.strategy.threads = 1;
    let (large, small): (Vec<_>, Vec<_>) = logs.iter().partition(|log| log.length >= LARGE_LOG);

    let mut flow = ControlFlow::Continue(());
    let read_small = |(): &mut (), log: &ListedLog| read(log, &on_one_thread, &summarise);
    ordered::map_fold(small.into_iter(), settings.strategy.threads, read_small, |scanned| {
        flow = collect(scanned);
        flow
    });
    for log in large {
        if flow.is_break() {
            return;
        }
        flow = collect(read(log, &on_all_threads, &summarise));
    }
}

/// The summaries of all sessions in `logs`, and the warnings.
pub fn scan_all<H: Keep, T: Send>(
    logs: &[ListedLog],
    settings: &ReadSettings,
    summarise: impl Fn(&ReadSession<'_, H>) -> T + Sync,
) -> (Vec<T>, Vec<String>) {
    let mut sessions = Vec::new();
    let mut warnings = Vec::new();
    scan(logs, settings, summarise, |scanned| {
        sessions.extend(scanned.sessions);
        warnings.extend(scanned.warnings);
        ControlFlow::Continue(())
    });
    (sessions, warnings)
}

fn read<H: Keep, T>(
    log: &ListedLog,
    settings: &ReadSettings,
    summarise: &impl Fn(&ReadSession<'_, H>) -> T,
) -> ScannedLog<T> {
    let mut scanned = ScannedLog {
        path: log.path().to_owned(),
        sessions: Vec::new(),
        warnings: Vec::new(),
        subagent_paths: Vec::new(),
    };
    match Reader::open(log.location.clone(), settings.clone()) {
        Ok(reader) => {
            scanned.sessions = reader.sessions().map(|session| summarise(&session)).collect();
            scanned.warnings = reader.input().warnings;
            scanned.subagent_paths = reader.subagent_paths().map(Path::to_owned).collect();
        }
        // Agents leave empty files behind, and there is nothing in one to lose.
        Err(error) if error.is_empty() => {}
        Err(error) => scanned.warnings.push(error.to_string()),
    }
    scanned
}
