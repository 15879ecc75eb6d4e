//! Standard output for results, and standard error for everything else.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::read::Progress;
use crate::render::text;
use crate::render::tone::Tone;

const PROGRESS_AFTER: Duration = Duration::from_secs(1);

/// Prints text, without its colours unless they are wanted.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

pub fn print_json(report: &impl Serialize) -> io::Result<()> {
    print_raw(&(text::inert_json(serde_json::to_string_pretty(report)?) + "\n"))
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
    if io::stdin().read_line(&mut answer)? == 0 {
        writeln!(io::stderr())?;
        anyhow::bail!(
            "there was no answer, so nothing was done. Pass --yes to go ahead without one"
        );
    }
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

/// The terminal's width, or 80 on a pipe.
pub fn width() -> usize {
    let size = io::stdout().is_terminal().then(crossterm::terminal::size).and_then(Result::ok);
    size.map_or(0, |(columns, _)| usize::from(columns)).max(crate::render::page::WIDTH)
}

pub fn note(message: &str) {
    say(Tone::Faint, "note", message);
}

pub fn warn(message: &str) {
    say(Tone::Warn, "warning", message);
}

pub fn error(message: &str) {
    say(Tone::Bad, "error", message);
}

fn say(tone: Tone, kind: &str, message: &str) {
    let message: Vec<_> = message.trim_end().lines().map(text::plain).collect();
    // With standard error closed, there is nowhere left to report to.
    let _ = writeln!(anstream::stderr(), "{}: {}", tone.paint(kind), message.join("\n  "));
}

/// On a terminal, a bar that appears after a second and goes when it is dropped.
pub fn progress(total_bytes: u64) -> Option<Progress> {
    if !io::stderr().is_terminal() {
        return None;
    }
    let style = ProgressStyle::with_template("reading {bar:40} {decimal_bytes}").ok()?;
    let bar = ProgressBar::hidden().with_style(style).with_finish(ProgressFinish::AndClear);
    bar.set_length(total_bytes);
    let started = Instant::now();
    Some(Arc::new(move |bytes| {
        if bar.is_hidden() && started.elapsed() > PROGRESS_AFTER {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(bytes);
    }))
}
