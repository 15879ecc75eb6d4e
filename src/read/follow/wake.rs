//! What ends a follower's wait: a change on disk, more input, or its user.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::SyncSender;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

const STDIN_BUFFER: usize = 64 << 10;

pub enum Wake {
    Files,
    /// More of standard input.
    Input(Vec<u8>),
    EndOfInput,
    Redraw,
    Quit,
}

/// Sends [`Wake::Files`] when a log's folders change. That is only a hint: a folder that cannot be
/// watched is still looked at on every tick.
pub(super) struct FolderWatch {
    watcher: RecommendedWatcher,
    watched: Vec<(PathBuf, RecursiveMode)>,
}

impl FolderWatch {
    /// `None` where the system has no watcher to give.
    pub fn new(waker: SyncSender<Wake>) -> Option<Self> {
        let on_event = move |event: notify::Result<notify::Event>| {
            let is_read = event.is_ok_and(|event| event.kind.is_access());
            if !is_read {
                // A full queue will wake the follower anyway.
                let _ = waker.try_send(Wake::Files);
            }
        };
        let watcher = notify::recommended_watcher(on_event).ok()?;
        Some(Self { watcher, watched: Vec::new() })
    }

    /// Watches the log's folder, which outlives the log, and the folder of its subagents.
    pub fn watch_around(&mut self, log: &Path) {
        let log = std::path::absolute(log).unwrap_or_default();
        let mut wanted = vec![
            (log.with_file_name(""), RecursiveMode::NonRecursive),
            (log.with_extension(""), RecursiveMode::Recursive),
        ];
        wanted.retain(|(folder, _)| folder.is_dir());
        if wanted == self.watched {
            return;
        }
        for (folder, _) in &self.watched {
            let _ = self.watcher.unwatch(folder);
        }
        for (folder, mode) in &wanted {
            let _ = self.watcher.watch(folder, *mode);
        }
        self.watched = wanted;
    }
}

/// Sends all of standard input and then its end, or stops when nobody listens any more.
pub(super) fn forward_stdin(waker: &SyncSender<Wake>) {
    let mut buffer = vec![0; STDIN_BUFFER];
    loop {
        let length = match io::stdin().read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => break,
            Ok(length) => length,
        };
        let sent = waker.send(Wake::Input(buffer[..length].to_vec()));
        if sent.is_err() {
            return;
        }
    }
    let _ = waker.send(Wake::EndOfInput);
}
