//! The hosts' readings of their usage limits: keeping them, and reading spending by them.

use std::path::Path;

use super::app::App;
use super::host_input::HostInput;
use super::output;
use super::progress::with_progress;
use crate::across::spending::{Spending, SpendingQuery};
use crate::across::usage::{UsageQuery, usage_report};
use crate::across::windows::kept::{self, KeptWindow};
use crate::across::windows::rows::add_window_rows;
use crate::across::windows::session::SessionLimits;
use crate::format::{self, Detail};
use crate::read::catalog::Catalog;
use crate::report::usage::UsageReport;

impl App {
    /// Keeps what the status line's host says of its limits. On a disk that cannot be written the
    /// readings are lost, and `usage` then says that it knows no window.
    pub fn keep_limits(&self, host: &HostInput) -> std::io::Result<()> {
        if host.windows.is_empty() {
            return Ok(());
        }
        let Some((data_dir, time)) = self.env.data_dir.as_ref().zip(self.now()) else {
            return Ok(());
        };
        let folder = host.transcript.as_deref().and_then(folder_of_projects);
        let mut readings = Vec::new();
        for window in &host.windows {
            readings.push(KeptWindow {
                agent: format::STATUS_LINE_HOST.into(),
                folder: folder.clone(),
                minutes: window.minutes,
                resets_at: window.resets_at,
                used_percent: window.used_percent,
                first_read: time,
                last_read: time,
            });
        }
        kept::keep(&kept::path(data_dir), &readings)
    }

    /// Reads the spending that is `wanted`, and reports it by window.
    pub fn usage_by_window(
        &self,
        catalog: &Catalog,
        wanted: SpendingQuery,
        query: &UsageQuery,
    ) -> anyhow::Result<(Spending, UsageReport)> {
        let mut settings = self.read_settings()?;
        // A session without a title goes by its first prompt, which is content.
        settings.detail = Detail::Sizes;
        settings.reads_limits = true;
        let (spending, sessions) = with_progress(settings, |settings| {
            Spending::read_with(catalog, settings, wanted, SessionLimits::of)
        });
        output::warn_of_each(&spending.warnings);
        let mut report = usage_report(&spending, query);
        let kept = self.kept_windows(&mut report.warnings);
        add_window_rows(&mut report, &spending, sessions, &kept, query);
        Ok((spending, report))
    }

    /// The windows that the status line has kept. A file that cannot be used adds to `warnings`.
    fn kept_windows(&self, warnings: &mut Vec<String>) -> Vec<KeptWindow> {
        let Some(data_dir) = &self.env.data_dir else { return Vec::new() };
        match kept::read(&kept::path(data_dir)) {
            Ok(windows) => windows,
            Err(error) => {
                let warning = format!("the status line's readings are left out: {error:#}");
                output::warn(&warning);
                warnings.push(warning);
                Vec::new()
            }
        }
    }
}

/// The folder that holds the transcript's own, and those of the host's other projects.
fn folder_of_projects(transcript: &Path) -> Option<String> {
    let real = transcript.canonicalize().ok()?;
    Some(real.parent()?.parent()?.to_str()?.to_owned())
}
