//! The two threads that read logs for the dashboard. Each ends when nobody hears it any more.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::message::DashboardMessage;
use super::request::DashboardRequest;
use crate::input::walk::Found;
use crate::metric::profile::Profile;
use crate::model::units::Map;
use crate::read::catalog::{Catalog, Target};
use crate::read::follow::{Places, TICK};
use crate::read::{Options, Reader};
use crate::report::Circumstances;
use crate::report::input::Input;
use crate::report::portrait::{self, Portrait};
use crate::report::sessions::SessionRow;
use crate::report::stats::Stats;

/// The feed keeps a reader for this many growing files, so that an append costs only its bytes.
const FOLLOWED: usize = 16;
/// The folders are searched for at most this fraction of the time.
const SEARCH_SHARE: u32 = 200;

pub struct Worker<'a> {
    pub options: Options,
    pub circumstances: &'a (dyn Fn() -> Circumstances + Sync),
    pub to: Sender<DashboardMessage>,
}

impl Worker<'_> {
    fn row(&self, reader: &Reader, profile: &Profile) -> SessionRow {
        let circumstances = (self.circumstances)();
        SessionRow::of(
            profile,
            Stats::of_profile(reader, profile, &circumstances),
            circumstances.now,
        )
    }

    pub fn run_feed(&self, places: &Places) -> Option<()> {
        let (mut known, mut followed) = (None::<Map<PathBuf, Found>>, Vec::<Reader>::new());
        loop {
            let started = Instant::now();
            let (files, listed) = match Catalog::scan(&places.dirs, &places.env) {
                Ok(catalog) => (catalog.files.clone(), catalog.places()),
                Err(error) => (Vec::new(), error.to_string()),
            };
            let pause = TICK.max(started.elapsed() * SEARCH_SHARE).min(Duration::from_secs(10));
            let before =
                known.replace(files.iter().map(|file| (file.path.clone(), file.clone())).collect());
            let (seen, new): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|file| {
                before.as_ref().is_some_and(|before| before.contains_key(&file.path))
            });
            if before.as_ref().is_none_or(|before| before.len() != seen.len()) || !new.is_empty() {
                self.to
                    .send(DashboardMessage::Listed {
                        places: listed,
                        files: files.into_iter().map(|file| file.path).collect(),
                    })
                    .ok()?;
            }
            crate::across::scan::scan(
                &new,
                &self.options,
                |reader, profile| self.row(reader, profile),
                |reading| {
                    let sent = self.to.send(DashboardMessage::Read {
                        path: reading.path,
                        rows: reading.sessions,
                        warnings: reading.warnings,
                    });
                    if sent.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                },
            );
            for file in seen
                .iter()
                .filter(|file| before.as_ref().is_some_and(|before| before[&file.path] != **file))
            {
                let kept = followed.extract_if(.., |reader| reader.path() == file.path).next();
                followed.insert(
                    0,
                    kept.unwrap_or_else(|| {
                        Reader::new(&file.path, Options { follows: true, ..self.options.clone() })
                    }),
                );
            }
            for reader in &mut followed {
                if reader.refresh(None).unwrap_or(false) {
                    let rows =
                        reader.profiles().iter().map(|profile| self.row(reader, profile)).collect();
                    self.to
                        .send(DashboardMessage::Read {
                            path: reader.path().to_owned(),
                            rows,
                            warnings: Input::of(reader).warnings,
                        })
                        .ok()?;
                }
            }
            followed.truncate(FOLLOWED);
            std::thread::sleep(pause);
        }
    }

    pub fn run_session(&self, requests: &Receiver<DashboardRequest>) -> Option<()> {
        let (mut open, mut problem) = (None::<(Target, Reader)>, None);
        loop {
            let request = match requests.recv_timeout(TICK) {
                Err(RecvTimeoutError::Disconnected) => return None,
                request => request.ok(),
            };
            // Keys can outrun the reading, and only the last call asked for is still wanted.
            let mut wanted = None;
            for request in request.into_iter().chain(requests.try_iter()) {
                match request {
                    DashboardRequest::Open { target, with_text } => {
                        let options = Options {
                            follows: true,
                            session: target.session.clone(),
                            ..self.options.clone()
                        };
                        let reader = Reader::new(
                            &target.path,
                            if with_text { options.with_text() } else { options.with_history() },
                        );
                        (open, problem) = (Some((target, reader)), None);
                    }
                    DashboardRequest::Content(call) => wanted = Some(call),
                    DashboardRequest::Close => open = None,
                }
            }
            let Some((target, reader)) = &mut open else { continue };
            let portrait = reader.refresh(None).and_then(|changed| {
                (changed || problem.is_some())
                    .then(|| Portrait::of(reader, &(self.circumstances)()))
                    .transpose()
            });
            let portrait = portrait.map_err(|error| error.to_string()).transpose();
            let known = std::mem::replace(
                &mut problem,
                portrait.as_ref().and_then(|portrait| portrait.as_ref().err().cloned()),
            );
            if let Some(portrait) = portrait.filter(|_| problem.is_none() || problem != known) {
                self.to
                    .send(DashboardMessage::Portrait(target.clone(), portrait.map(Box::new)))
                    .ok()?;
            }
            if let (Some(call), Ok(profile)) =
                (wanted.filter(|_| reader.options.keeps_text()), reader.profile())
            {
                self.to
                    .send(DashboardMessage::Content(
                        target.clone(),
                        call,
                        portrait::content(profile, call),
                    ))
                    .ok()?;
            }
        }
    }
}
