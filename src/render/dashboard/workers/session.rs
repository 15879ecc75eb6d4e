//! Keeps the open session's detail current, and answers questions about its text.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use super::setup::WorkerSetup;
use crate::input::error::ReadError;
use crate::input::store::location::Location;
use crate::metric::call_rows::call_sections;
use crate::metric::model_calls::ModelCalls;
use crate::metric::settings::ReportSettings;
use crate::read::follow::follower::TICK;
use crate::read::reader::Reader;
use crate::read::shown::{show_answer, subagent_file};
use crate::render::dashboard::content_search::find_matches;
use crate::render::dashboard::message::{DashboardMessage, SessionAnswer};
use crate::render::dashboard::place::Place;
use crate::render::dashboard::request::DashboardRequest;
use crate::render::show;
use crate::report::detail::SessionDetail;
use crate::session::history::History;
use crate::session::keep::{HistoryWithLines, HistoryWithText};

pub fn serve_sessions(
    setup: &WorkerSetup,
    requests: &Receiver<DashboardRequest>,
) -> ControlFlow<()> {
    let mut served = None;
    loop {
        let mut waiting = match requests.recv_timeout(TICK) {
            Ok(request) => vec![request],
            Err(RecvTimeoutError::Timeout) => Vec::new(),
            Err(RecvTimeoutError::Disconnected) => return ControlFlow::Break(()),
        };
        waiting.extend(requests.try_iter());
        // Keys can outrun the reading, and only the last question of each kind is still wanted.
        let mut wanted = Questions::default();
        for request in waiting {
            match request {
                DashboardRequest::Open { location, with_text } => {
                    served = Some(ServedSession::new(location, with_text, setup));
                }
                DashboardRequest::Content(call) => wanted.call = Some(call),
                DashboardRequest::Show(place) => wanted.place = Some(place),
                DashboardRequest::Search(text) => wanted.text = Some(text),
                DashboardRequest::Close => {
                    served = None;
                    wanted = Questions::default();
                }
            }
        }
        if let Some(served) = &mut served {
            served.send_changes(setup)?;
            served.answer(wanted, setup)?;
        }
    }
}

#[derive(Default)]
struct Questions {
    call: Option<usize>,
    place: Option<Place>,
    text: Option<String>,
}

struct ServedSession {
    location: Location,
    reader: DetailReader,
    /// Made when a place is first asked for.
    line_reader: Option<Reader<HistoryWithLines>>,
    has_sent_detail: bool,
    /// The error that was last sent, so that it is sent once.
    problem: Option<String>,
}

/// Text takes much memory, so it is read only for the tabs that show it.
enum DetailReader {
    WithoutText(Reader<History>),
    WithText(Reader<HistoryWithText>),
}

impl DetailReader {
    fn refresh(&mut self) -> Result<bool, ReadError> {
        match self {
            Self::WithoutText(reader) => reader.refresh(None),
            Self::WithText(reader) => reader.refresh(None),
        }
    }

    fn detail(&self, settings: &ReportSettings) -> Result<SessionDetail, ReadError> {
        match self {
            Self::WithoutText(reader) => Ok(reader.session()?.detail(settings)),
            Self::WithText(reader) => Ok(reader.session()?.detail(settings)),
        }
    }
}

impl ServedSession {
    fn new(location: Location, with_text: bool, setup: &WorkerSetup) -> Self {
        let settings = setup.read_settings.clone().following();
        let reader = if with_text {
            DetailReader::WithText(Reader::new(location.clone(), settings))
        } else {
            DetailReader::WithoutText(Reader::new(location.clone(), settings))
        };
        Self { location, reader, line_reader: None, has_sent_detail: false, problem: None }
    }

    fn send_changes(&mut self, setup: &WorkerSetup) -> ControlFlow<()> {
        let detail = match self.reader.refresh() {
            Ok(false) if self.has_sent_detail && self.problem.is_none() => {
                return ControlFlow::Continue(());
            }
            Ok(_) => self.reader.detail(&(setup.report_settings)()),
            Err(error) => Err(error),
        };
        let detail = detail.map(Box::new).map_err(|error| error.to_string());
        let problem = detail.as_ref().err().cloned();
        if problem.is_some() && problem == self.problem {
            return ControlFlow::Continue(());
        }
        self.problem = problem;
        self.has_sent_detail = true;
        let has_text = matches!(self.reader, DetailReader::WithText(_));
        match detail {
            Ok(detail) => self.send(SessionAnswer::Detail { detail, has_text }, setup),
            Err(error) => self.send(SessionAnswer::Unreadable(error), setup),
        }
    }

    fn send(&self, answer: SessionAnswer, setup: &WorkerSetup) -> ControlFlow<()> {
        setup.send(DashboardMessage::Session(self.location.clone(), answer))
    }

    fn answer(&mut self, wanted: Questions, setup: &WorkerSetup) -> ControlFlow<()> {
        if let Some(call) = wanted.call
            && let Ok(calls) = self.calls()
        {
            self.send(SessionAnswer::Content(call, call_sections(&calls, call)), setup)?;
        }
        if let Some(text) = wanted.text {
            let matches = self.calls().and_then(|calls| find_matches(&calls, &text));
            self.send(SessionAnswer::Found(text, matches), setup)?;
        }
        if let Some(place) = wanted.place {
            let screen = self.show_screen(&place, setup).map_err(|error| format!("{error:#}"));
            self.send(SessionAnswer::Shown(place, screen), setup)?;
        }
        ControlFlow::Continue(())
    }

    fn calls(&self) -> Result<ModelCalls<'_>, String> {
        let DetailReader::WithText(reader) = &self.reader else {
            return Err("the text has not been read".to_owned());
        };
        Ok(reader.session().map_err(|error| error.to_string())?.calls())
    }

    fn show_screen(&mut self, place: &Place, setup: &WorkerSetup) -> anyhow::Result<String> {
        let settings = &setup.read_settings;
        let reader = self.line_reader.get_or_insert_with(|| {
            Reader::new(self.location.clone(), settings.clone().following())
        });
        reader.refresh(None)?;
        if let Some(id) = &place.subagent
            && let Some(path) = subagent_file(reader, id)?
        {
            let own_reader = Reader::open(Location::of_file(path), settings.clone())?;
            return screen_of(&own_reader, place, setup);
        }
        screen_of(reader, place, setup)
    }
}

fn screen_of(
    reader: &Reader<HistoryWithLines>,
    place: &Place,
    setup: &WorkerSetup,
) -> anyhow::Result<String> {
    let settings = (setup.report_settings)();
    let answer = show_answer(reader, &reader.session()?, place.position, place.is_full, &settings)?;
    Ok(show::screen(&answer.report, answer.turn_count, place.is_full, &setup.render_settings))
}
