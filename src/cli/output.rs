//! Standard output for results, and standard error for everything else.

use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use crate::render::page::WIDTH;
use crate::render::text;
use crate::render::tone::Tone;

/// Prints text, without its colours unless they are wanted.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

pub fn print_json(report: &impl Serialize) -> io::Result<()> {
    let mut printer = JsonPrinter::default();
    serde_json::to_writer_pretty(&mut printer, report)?;
    printer.write_all(b"\n")?;
    printer.flush()
}

/// Prints JSON as it is made, so that a long report is not in memory twice. Each write must be of
/// whole letters, as serde_json's are.
#[derive(Default)]
struct JsonPrinter {
    unprinted: Vec<u8>,
}

impl JsonPrinter {
    const BUFFER_BYTES: usize = 64 << 10;
}

impl Write for JsonPrinter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unprinted.extend_from_slice(bytes);
        if self.unprinted.len() >= Self::BUFFER_BYTES {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let json = String::from_utf8(std::mem::take(&mut self.unprinted));
        print_raw(&text::inert_json(json.map_err(io::Error::other)?))
    }
}

/// Prints `report` as JSON, or else its `text`.
pub fn show(json: bool, report: &impl Serialize, text: impl FnOnce() -> String) -> io::Result<()> {
    if json { print_json(report) } else { print(&text()) }
}

/// Prints one flushed line.
pub fn print_json_line(report: &impl Serialize) -> io::Result<()> {
    print_raw(&(text::inert_json(serde_json::to_string(report)?) + "\n"))
}

pub fn print_raw(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// Asks a question whose default answer is no. It is an error if there is nobody to answer.
pub fn confirm(question: &str) -> anyhow::Result<bool> {
    write!(io::stderr(), "{} [y/N] ", text::plain(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if answer.is_empty() {
        writeln!(io::stderr())?;
        anyhow::bail!(
            "there was no answer, so nothing was done. Pass --yes to go ahead without one"
        );
    }
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

/// The terminal's width, but at least 80, which is also the width of a pipe.
pub fn width() -> usize {
    if io::stdout().is_terminal()
        && let Ok((columns, _)) = crossterm::terminal::size()
    {
        return usize::from(columns).max(WIDTH);
    }
    WIDTH
}

pub fn note(message: &str) {
    say(Tone::Faint, "note", message);
}

pub fn warn(message: &str) {
    say(Tone::Warn, "warning", message);
}

pub fn warn_of_each(messages: &[String]) {
    for message in messages {
        warn(message);
    }
}

pub fn error(message: &str) {
    say(Tone::Bad, "error", message);
}

fn say(tone: Tone, kind: &str, message: &str) {
    let message: Vec<_> = message.trim_end().lines().map(text::plain).collect();
    // With standard error closed, there is nowhere left to report to.
    let _ = writeln!(anstream::stderr(), "{}: {}", tone.paint(kind), message.join("\n  "));
}
