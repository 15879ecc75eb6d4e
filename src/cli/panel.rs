//! Keeps the panel of `ctxrot watch` on the terminal.

use std::io::{self, Write};
use std::sync::mpsc::SyncSender;

use crossterm::cursor::MoveTo;
use crossterm::event::{Event, KeyCode};
use crossterm::terminal::{Clear, ClearType};

use super::output;
use super::terminal::{self, Takeover};
use crate::model::time::Time;
use crate::read::follow::follower::Update;
use crate::read::follow::wake::Wake;
use crate::render;
use crate::render::settings::RenderSettings;
use crate::render::watch::{EVENTS_SHOWN, SeenEvent};
use crate::report::live::LiveEvent;
use crate::report::stats::Stats;

pub struct Panel {
    _takeover: Takeover,
    /// The latest events, oldest first.
    events: Vec<SeenEvent>,
    drawn_text: String,
    drawn_size: ScreenSize,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct ScreenSize {
    columns: u16,
    rows: u16,
}

impl Panel {
    /// Takes over the terminal. Keys and signals then end the follower's wait through `waker`.
    pub fn open(waker: &SyncSender<Wake>) -> io::Result<Self> {
        let on_signal = waker.clone();
        terminal::on_termination(move || {
            let _ = on_signal.send(Wake::Quit);
        })?;
        let takeover = Takeover::begin()?;
        let on_key = waker.clone();
        std::thread::spawn(move || forward_keys(&on_key));
        Ok(Self {
            _takeover: takeover,
            events: Vec::new(),
            drawn_text: String::new(),
            drawn_size: ScreenSize::default(),
        })
    }

    /// Rings the bell for an alert. The panel always shows the advice, so that is not listed.
    pub fn add(&mut self, mut events: Vec<SeenEvent>, update: &Update) -> io::Result<()> {
        if events.iter().any(|seen| seen.event.is_alert()) {
            output::print_raw("\x07")?;
        }
        if update.is_fresh_start {
            self.events.clear();
        }
        events.retain(|seen| !matches!(seen.event, LiveEvent::Advice(..)));
        self.events.append(&mut events);
        self.events.drain(..self.events.len().saturating_sub(EVENTS_SHOWN));
        Ok(())
    }

    /// Writes nothing if the screen would look the same.
    pub fn draw(
        &mut self,
        stats: Option<&Stats>,
        now: Option<Time>,
        settings: &RenderSettings,
    ) -> io::Result<()> {
        let size = screen_size();
        let text = render::watch::panel(stats, &self.events, now, settings, size.columns.into());
        if text == self.drawn_text && size == self.drawn_size {
            return Ok(());
        }
        let mut lines = text.lines();
        for row in 0..size.rows {
            crossterm::queue!(io::stdout(), MoveTo(0, row), Clear(ClearType::CurrentLine))?;
            if let Some(line) = lines.next() {
                anstream::stdout().write_all(line.as_bytes())?;
            }
        }
        io::stdout().flush()?;
        self.drawn_text = text;
        self.drawn_size = size;
        Ok(())
    }
}

fn screen_size() -> ScreenSize {
    match crossterm::terminal::size() {
        Ok((columns @ 1.., rows @ 1..)) => ScreenSize { columns, rows },
        _ => ScreenSize { columns: 80, rows: 24 },
    }
}

/// `q` and Ctrl-C quit, and any other event, such as a new size, redraws. A send fails only once
/// the command has ended.
fn forward_keys(waker: &SyncSender<Wake>) {
    while let Ok(event) = crossterm::event::read() {
        if let Event::Key(key) = event
            && (terminal::is_interrupt(key) || key.code == KeyCode::Char('q'))
        {
            break;
        }
        let _ = waker.send(Wake::Redraw);
    }
    let _ = waker.send(Wake::Quit);
}
