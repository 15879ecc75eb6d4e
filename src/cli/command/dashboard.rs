//! `ctxrot dashboard`

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use crossterm::event::{Event, KeyEventKind};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::session_args::SessionArgs;
use crate::cli::terminal::{self, Takeover};
use crate::input::error::ReadError;
use crate::read::head::{Reach, head};
use crate::render::dashboard::message::DashboardMessage;
use crate::render::dashboard::request::DashboardRequest;
use crate::render::dashboard::state::Dashboard;
use crate::render::dashboard::summary::figures::SummarySpan;
use crate::render::dashboard::workers::list::keep_list_current;
use crate::render::dashboard::workers::session::serve_sessions;
use crate::render::dashboard::workers::setup::WorkerSetup;
use crate::render::dashboard::workers::summary::keep_summary_current;

/// With nothing else happening, ages and live marks move on this often.
const AGEING: Duration = Duration::from_secs(30);
/// A flood of messages is still drawn as it arrives.
const MESSAGES_PER_FRAME: usize = 1000;

#[derive(Args, Default)]
#[command(after_help = "With no session it lists them all. Press ? for the keys.

Example:
  ctxrot dashboard f82fa48e")]
pub struct DashboardArgs {
    #[command(flatten)]
    session: SessionArgs,
}

impl DashboardArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        ensure!(
            io::stdout().is_terminal(),
            "the dashboard needs a terminal. On a pipe, try `ctxrot sessions` or `ctxrot stats`"
        );
        let has_colour =
            anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        let mut dashboard = Dashboard::new(app.render_settings(), has_colour);
        if self.session.is_given() {
            let location = app.locate(&self.session)?;
            // A session that cannot be read is refused before the screen is taken over.
            if let Err(failure) = head(&location, Reach::Start) {
                return Err(ReadError::new(&location.path, failure).into());
            }
            dashboard.open(location);
        }
        terminal::unless_closed(Self::show(app, dashboard))
    }

    fn show(app: &App, mut dashboard: Dashboard) -> anyhow::Result<Exit> {
        let (sender, messages) = mpsc::channel();
        let workers = start_workers(app, &sender)?;
        let on_signal = sender.clone();
        terminal::on_termination(move || {
            let _ = on_signal.send(DashboardMessage::Quit);
        })?;

        let _takeover = Takeover::begin()?;
        // Dropping ratatui's terminal panics if the real one has closed. `Takeover` restores it.
        let mut terminal = ManuallyDrop::new(Terminal::new(CrosstermBackend::new(io::stdout()))?);
        std::thread::spawn(move || forward_keys(&sender));
        while !dashboard.is_over {
            for request in dashboard.requests.drain(..) {
                // The workers outlive this loop.
                let _ = workers.session.send(request);
            }
            if let Some(span) = dashboard.summary_request.take() {
                let _ = workers.summary.send(span);
            }
            dashboard.now = app.now();
            terminal.draw(|frame| dashboard.draw(frame))?;
            let has_pressed = dashboard.press_next_key();
            let patience = if has_pressed { Duration::ZERO } else { AGEING };
            match messages.recv_timeout(patience) {
                Ok(message) => dashboard.receive(message),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            for message in messages.try_iter().take(MESSAGES_PER_FRAME) {
                dashboard.receive(message);
            }
        }
        Ok(Exit::Success)
    }
}

/// The ways to ask the threads that read logs for something.
struct Workers {
    session: Sender<DashboardRequest>,
    summary: Sender<SummarySpan>,
}

fn start_workers(app: &App, sender: &Sender<DashboardMessage>) -> anyhow::Result<Workers> {
    let mut read_settings = app.read_settings()?;
    // Any of these logs may be live, and a mapped file must not shrink.
    read_settings.strategy.maps_from = None;
    let own_app = app.clone();
    let list_worker = WorkerSetup {
        read_settings,
        report_settings: Arc::new(move || own_app.report_settings()),
        render_settings: app.render_settings(),
        sender: sender.clone(),
    };
    let session_worker = list_worker.clone();
    let (session, session_requests) = mpsc::channel();
    std::thread::spawn(move || serve_sessions(&session_worker, &session_requests));

    let summary_worker = list_worker.clone();
    let places = app.search_places();
    let calendar = app.calendar();
    let (summary, spans) = mpsc::channel();
    std::thread::spawn(move || keep_summary_current(&summary_worker, &places, &calendar, &spans));

    let places = app.search_places();
    std::thread::spawn(move || keep_list_current(&list_worker, &places));
    Ok(Workers { session, summary })
}

fn forward_keys(sender: &Sender<DashboardMessage>) {
    loop {
        let message = match crossterm::event::read() {
            Ok(Event::Key(key)) if key.kind != KeyEventKind::Release => DashboardMessage::Key(key),
            Ok(_) => DashboardMessage::Redraw,
            Err(_) => DashboardMessage::Quit,
        };
        let sent = sender.send(message);
        if sent.is_err() {
            return;
        }
    }
}
