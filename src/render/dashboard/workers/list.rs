//! Keeps the list of sessions current.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::setup::WorkerSetup;
use crate::across::scan::ScannedLog;
use crate::across::session_rows::{RowMaker, session_row};
use crate::format::trial::JobReports;
use crate::input::store::location::ListedLog;
use crate::model::collections::Map;
use crate::read::catalog::{Catalog, SearchPlaces};
use crate::read::follow::follower::TICK;
use crate::read::reader::Reader;
use crate::render::dashboard::message::DashboardMessage;

/// A reader is kept for this many growing logs, so that an append costs only its bytes.
const FOLLOWED: usize = 16;
/// The pause between searches is this many times as long as a search, up to the longest pause.
const PAUSE_PER_SEARCH: u32 = 200;
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub fn keep_list_current(setup: &WorkerSetup, places: &SearchPlaces) -> ControlFlow<()> {
    let mut worker = ListWorker { setup, known: None, followed: Vec::new() };
    loop {
        let started = Instant::now();
        let found = Catalog::search(places);
        let pause = (started.elapsed() * PAUSE_PER_SEARCH).clamp(TICK, LONGEST_PAUSE);
        match found {
            Ok(catalog) => worker.update(catalog.places(), &catalog)?,
            Err(error) => worker.update(error.to_string(), &Catalog::default())?,
        }
        std::thread::sleep(pause);
    }
}

struct ListWorker<'a> {
    setup: &'a WorkerSetup,
    /// What the last search found. `None` before the first.
    known: Option<Map<PathBuf, ListedLog>>,
    /// The log that changed last comes first.
    followed: Vec<Reader>,
}

impl ListWorker<'_> {
    /// `catalog` is what a search of `places` has found.
    fn update(&mut self, places: String, catalog: &Catalog) -> ControlFlow<()> {
        let logs = &catalog.logs;
        let is_first_search = self.known.is_none();
        let known = self.known.take().unwrap_or_default();
        let mut new_logs = Vec::new();
        for log in logs {
            match known.get(log.path()) {
                None => new_logs.push(log.clone()),
                Some(before) if before != log => self.follow(log),
                Some(_) => {}
            }
        }
        if is_first_search || !new_logs.is_empty() || logs.len() != known.len() {
            let files = logs.iter().map(|log| log.path().to_owned()).collect();
            self.setup.send(DashboardMessage::Listed { places, files })?;
        }
        self.known = Some(logs.iter().map(|log| (log.path().to_owned(), log.clone())).collect());
        if !new_logs.is_empty() {
            self.read_new(catalog, &new_logs);
        }
        self.read_followed()
    }

    fn follow(&mut self, log: &ListedLog) {
        let reader = match self.followed.iter().position(|reader| reader.path() == log.path()) {
            Some(index) => self.followed.remove(index),
            None => Reader::new(log.location.clone(), self.setup.read_settings.clone().following()),
        };
        self.followed.insert(0, reader);
    }

    fn read_new(&self, catalog: &Catalog, logs: &[ListedLog]) {
        let setup = self.setup;
        let maker = RowMaker {
            read_settings: &setup.read_settings,
            report_settings: &(setup.report_settings)(),
            reports: &JobReports::default(),
        };
        maker.scan(catalog, logs, &mut |scanned| {
            let ScannedLog { path, sessions: rows, warnings, .. } = scanned;
            setup.send(DashboardMessage::Read { path, rows, warnings })
        });
    }

    fn read_followed(&mut self) -> ControlFlow<()> {
        let reports = JobReports::default();
        for reader in &mut self.followed {
            let has_changed = reader.refresh(None).unwrap_or(false);
            if has_changed {
                let settings = (self.setup.report_settings)();
                self.setup.send(DashboardMessage::Read {
                    path: reader.path().to_owned(),
                    rows: reader
                        .sessions()
                        .map(|read| session_row(&read, &settings, &reports))
                        .collect(),
                    warnings: reader.input().warnings,
                })?;
            }
        }
        self.followed.truncate(FOLLOWED);
        ControlFlow::Continue(())
    }
}
