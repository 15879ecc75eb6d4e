//! Keeps the open session's detail current, and gets the text of its calls.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use super::setup::WorkerSetup;
use crate::input::error::ReadError;
use crate::input::store::location::Location;
use crate::metric::call_rows::call_sections;
use crate::metric::settings::ReportSettings;
use crate::read::follow::follower::TICK;
use crate::read::reader::Reader;
use crate::render::dashboard::message::DashboardMessage;
use crate::render::dashboard::request::DashboardRequest;
use crate::report::detail::SessionDetail;
use crate::session::history::History;
use crate::session::keep::HistoryWithText;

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
        // Keys can outrun the reading, and only the last call asked for is still wanted.
        let mut wanted_call = None;
        for request in waiting {
            match request {
                DashboardRequest::Open { location, with_text } => {
                    served = Some(ServedSession::new(location, with_text, setup));
                }
                DashboardRequest::Content(call) => wanted_call = Some(call),
                DashboardRequest::Close => served = None,
            }
        }
        if let Some(served) = &mut served {
            served.send_changes(setup)?;
            if let Some(call) = wanted_call {
                served.send_call(call, setup)?;
            }
        }
    }
}

struct ServedSession {
    location: Location,
    reader: DetailReader,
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
        Self { location, reader, problem: None }
    }

    fn send_changes(&mut self, setup: &WorkerSetup) -> ControlFlow<()> {
        let detail = match self.reader.refresh() {
            Ok(false) if self.problem.is_none() => return ControlFlow::Continue(()),
            Ok(_) => self.reader.detail(&(setup.report_settings)()),
            Err(error) => Err(error),
        };
        let detail = detail.map(Box::new).map_err(|error| error.to_string());
        let problem = detail.as_ref().err().cloned();
        if problem.is_some() && problem == self.problem {
            return ControlFlow::Continue(());
        }
        self.problem = problem;
        setup.send(DashboardMessage::Detail(self.location.clone(), detail))
    }

    fn send_call(&self, call: usize, setup: &WorkerSetup) -> ControlFlow<()> {
        if let DetailReader::WithText(reader) = &self.reader
            && let Ok(read) = reader.session()
        {
            let sections = call_sections(&read.calls(), call);
            return setup.send(DashboardMessage::Content(self.location.clone(), call, sections));
        }
        ControlFlow::Continue(())
    }
}
