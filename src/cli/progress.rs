//! The progress bar on standard error.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::read::settings::{Progress, ReadSettings};

const SHOWN_AFTER: Duration = Duration::from_secs(1);

/// Runs `read`. On a terminal, a bar appears after a second, and is gone when this returns.
pub fn with_progress<T>(mut settings: ReadSettings, read: impl FnOnce(&ReadSettings) -> T) -> T {
    if !io::stderr().is_terminal() {
        return read(&settings);
    }
    let bar = ProgressBar::hidden();
    bar.set_length(0);
    if let Ok(style) = ProgressStyle::with_template("reading {bar:40} {decimal_bytes}") {
        bar.set_style(style);
    }
    settings.progress = Some(Arc::new(DelayedBar { bar: bar.clone(), started: Instant::now() }));
    let result = read(&settings);
    bar.finish_and_clear();
    result
}

struct DelayedBar {
    bar: ProgressBar,
    started: Instant,
}

impl Progress for DelayedBar {
    fn expect(&self, bytes: u64) {
        self.bar.inc_length(bytes);
    }

    fn advance(&self, bytes: u64) {
        if self.bar.is_hidden() && self.started.elapsed() > SHOWN_AFTER {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(bytes);
    }
}
