//! `ctxrot watch`

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::SyncSender;

use clap::Args;
use crossterm::event::{Event, KeyCode};

use super::app::{App, SessionArgs};
use super::terminal::{self, Takeover};
use super::{Outcome, output, values};
use crate::model::figures;
use crate::model::units::Time;
use crate::read::follow::{Update, Wake};
use crate::render::findings;
use crate::render::settings::RenderSettings;
use crate::render::watch::{self, EVENTS_SHOWN, SeenEvent};
use crate::report::live::{Happening, Lookout};
use crate::report::stats::Stats;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot watch --alert 80            ring the bell at 80% of the window
  ctxrot watch --json | jq .cost     the stats object after each change
  claude -p ... --output-format stream-json --verbose | ctxrot watch -")]
pub struct Command {
    #[command(flatten)]
    session: SessionArgs,

    /// Ring the bell when the context reaches this percentage of the window
    #[arg(long, value_name = "PERCENT", value_parser = values::percentage)]
    alert: Option<f64>,

    /// Print the `stats` object on one line at the start and after each change
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let mut follower = app.follow(&self.session, app.options()?)?;
        let view = app.view(&self.session, "");
        let wants_panel = !self.json && io::stdout().is_terminal();
        let mut panel = wants_panel.then(|| Panel::open(&follower.waker)).transpose()?;
        let mut lookout = Lookout::new(self.alert);
        let mut update = Update { has_changed: true, is_fresh_start: true, ..Update::default() };
        let mut stats: Option<Stats> = None;
        let (mut was_cold, mut was_expiring) = (false, false);
        loop {
            let (circumstances, mut news) = (app.circumstances(), Vec::new());
            if update.is_fresh_start {
                lookout.start_afresh();
            }
            // The advice changes when the cache goes cold, though the log does not.
            let is_cold =
                stats.as_ref().is_some_and(|stats| stats.cache.is_cold(circumstances.now));
            if update.has_changed || !std::mem::replace(&mut was_cold, is_cold) && is_cold {
                stats = follower.reader.profile().ok().map(|profile| {
                    let stats = Stats::of_profile(&follower.reader, profile, &circumstances);
                    news = lookout.look(&stats, &profile.session);
                    stats
                });
            }
            let is_timely = |happening: &Happening| {
                !update.is_fresh_start
                    || happening.is_alert()
                    || matches!(happening, Happening::Notice(_) | Happening::Advice(..))
            };
            let expiry = stats
                .as_ref()
                .and_then(|stats| findings::expiry_warning(&stats.cache, circumstances.now));
            let is_news =
                !std::mem::replace(&mut was_expiring, expiry.is_some()) && panel.is_none();
            let notices = update.notice.take().into_iter().chain(expiry.filter(|_| is_news));
            let news = news.into_iter().chain(notices.map(Happening::Notice));
            let news: Vec<SeenEvent> = news
                .map(|event| SeenEvent {
                    seen_at: circumstances.now.filter(|_| is_timely(&event)),
                    event,
                })
                .collect();
            let changed = stats.as_ref().filter(|_| update.has_changed);
            match &mut panel {
                Some(panel) => panel.show(
                    stats.as_ref(),
                    news,
                    update.is_fresh_start,
                    circumstances.now,
                    &view,
                )?,
                None => self.print(changed, &news, circumstances.now, &view)?,
            }
            if update.is_over {
                break;
            }
            update = follower.wait()?;
        }
        // The panel goes with the alternate screen, so leave the last figures behind.
        if let (Some(()), Some(stats)) = (panel.map(drop), stats) {
            output::print(&(watch::summary(&stats) + "\n"))?;
        }
        Ok(Outcome::Done)
    }

    fn print(
        &self,
        changed: Option<&Stats>,
        news: &[SeenEvent],
        now: Option<Time>,
        view: &RenderSettings,
    ) -> io::Result<()> {
        let clock =
            || now.map(|now| figures::clock(now, &view.zone, "%H:%M:%S")).unwrap_or_default();
        match changed {
            Some(stats) if self.json => output::print_json_line(stats)?,
            Some(stats) => output::print(&format!("{} {}\n", clock(), watch::summary(stats)))?,
            None => {}
        }
        for happening in news.iter().filter(|seen| seen.seen_at.is_some()).map(|seen| &seen.event) {
            if happening.is_alert() {
                io::stderr().write_all(b"\x07")?;
            }
            if matches!(happening, Happening::Notice(_)) || self.json && happening.is_alert() {
                output::warn(&watch::describe(happening));
            } else if !self.json {
                output::print(&format!("{} {}\n", clock(), watch::describe(happening)))?;
            }
        }
        Ok(())
    }
}

struct Panel {
    _takeover: Takeover,
    events: Vec<SeenEvent>,
    /// What is on the screen, and the screen's size.
    drawn: (String, (u16, u16)),
}

impl Panel {
    fn open(waker: &SyncSender<Wake>) -> io::Result<Self> {
        let (on_signal, on_key) = (waker.clone(), waker.clone());
        terminal::on_termination(move || drop(on_signal.send(Wake::Quit)))?;
        let _takeover = Takeover::begin()?;
        std::thread::spawn(move || {
            loop {
                match crossterm::event::read() {
                    Ok(Event::Key(key))
                        if terminal::is_interrupt(key) || key.code == KeyCode::Char('q') =>
                    {
                        break;
                    }
                    Ok(_) => drop(on_key.send(Wake::Redraw)),
                    Err(_) => break,
                }
            }
            drop(on_key.send(Wake::Quit));
        });
        Ok(Self { _takeover, events: Vec::new(), drawn: Default::default() })
    }

    fn show(
        &mut self,
        stats: Option<&Stats>,
        news: Vec<SeenEvent>,
        afresh: bool,
        now: Option<Time>,
        view: &RenderSettings,
    ) -> io::Result<()> {
        if news.iter().any(|seen| seen.event.is_alert()) {
            output::print_raw("\x07")?;
        }
        if afresh {
            self.events.clear();
        }
        self.events
            .extend(news.into_iter().filter(|seen| !matches!(seen.event, Happening::Advice(..))));
        self.events.drain(..self.events.len().saturating_sub(EVENTS_SHOWN));
        let size = crossterm::terminal::size()
            .ok()
            .filter(|size| size.0 > 0 && size.1 > 0)
            .unwrap_or((80, 24));
        let screen = (watch::panel(stats, &self.events, now, view, size.0.into()), size);
        if screen != self.drawn {
            for (row, line) in (0..size.1).zip(screen.0.lines().chain(std::iter::repeat(""))) {
                use crossterm::terminal::{Clear, ClearType};
                crossterm::queue!(
                    io::stdout(),
                    crossterm::cursor::MoveTo(0, row),
                    Clear(ClearType::CurrentLine)
                )?;
                anstream::stdout().write_all(line.as_bytes())?;
            }
            io::stdout().flush()?;
            self.drawn = screen;
        }
        Ok(())
    }
}
