//! `ctxrot dashboard`

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use crossterm::event::{Event, KeyEventKind};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::Outcome;
use super::app::{App, SessionArgs};
use super::terminal::{self, Takeover};
use crate::read::follow::Places;
use crate::read::head::{Reach, head};
use crate::render::dashboard::message::DashboardMessage;
use crate::render::dashboard::state::Dashboard;
use crate::render::dashboard::workers::Worker;

/// With nothing else happening, ages and live marks move on this often.
const AGEING: Duration = Duration::from_secs(30);

#[derive(Args, Default)]
#[command(after_help = "With no session it lists them all. Press ? for the keys.

Example:
  ctxrot dashboard f82fa48e")]
pub struct Command {
    #[command(flatten)]
    session: SessionArgs,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        ensure!(
            io::stdout().is_terminal(),
            "the dashboard needs a terminal. On a pipe, try `ctxrot sessions` or `ctxrot stats`"
        );
        let has_colour =
            anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        let mut dashboard = Dashboard::new(app.view(&self.session, ""), has_colour);
        if self.session.name.is_some() || self.session.session.is_some() {
            let target = app.locate(&self.session)?;
            head(&target.path, Reach::Start)
                .map_err(|cause| crate::Error::new(&target.path, cause))?;
            dashboard.open(target);
        }
        let ((to, messages), (requests, to_do)) = (mpsc::channel(), mpsc::channel());
        let mut options = app.options()?;
        options.strategy.maps_from = None;
        let spawn = |run: Box<dyn FnOnce(Worker<'_>) + Send>| {
            let (app, options, to) = (app.clone(), options.clone(), to.clone());
            std::thread::spawn(move || {
                run(Worker { options, circumstances: &|| app.circumstances(), to })
            });
        };
        let places = Places { dirs: app.settings.dir.clone(), env: app.env.clone() };
        spawn(Box::new(move |worker| _ = worker.run_session(&to_do)));
        spawn(Box::new(move |worker| _ = worker.run_feed(&places)));
        let on_signal = to.clone();
        terminal::on_termination(move || drop(on_signal.send(DashboardMessage::Quit)))?;

        let _takeover = Takeover::begin()?;
        let mut terminal = Terminal::new(CrosstermBackend::new(io::stdout()))?;
        std::thread::spawn(move || while to.send(next_input()).is_ok() {});
        while !dashboard.is_over {
            dashboard.requests.drain(..).try_for_each(|request| requests.send(request).ok());
            dashboard.now = app.now();
            terminal.draw(|frame| dashboard.draw(frame))?;
            match messages.recv_timeout(AGEING) {
                Err(RecvTimeoutError::Disconnected) => break,
                first => first
                    .into_iter()
                    .chain(messages.try_iter().take(1000))
                    .for_each(|message| dashboard.receive(message)),
            }
        }
        Ok(Outcome::Done)
    }
}

fn next_input() -> DashboardMessage {
    match crossterm::event::read() {
        Ok(Event::Key(key)) if key.kind != KeyEventKind::Release => DashboardMessage::Key(key),
        Ok(_) => DashboardMessage::Redraw,
        Err(_) => DashboardMessage::Quit,
    }
}
