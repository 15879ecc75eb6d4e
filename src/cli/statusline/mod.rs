//! `ctxrot statusline`

mod host;
mod snippets;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{Args, ColorChoice, ValueEnum};

use self::host::Host;
use super::app::App;
use super::{Outcome, output};
use crate::read::catalog::Catalog;
use crate::read::checkpoint::Checkpoint;
use crate::read::{Options, Reader};
use crate::render::tone::Tone;
use crate::render::{segment, text};
use crate::report::status::Status;

/// Leaves time to save a checkpoint and print within 250 ms.
const READING_TIME: Duration = Duration::from_millis(150);
/// How many recent logs are opened to find the folder's session, if none is filed under it.
const PEEKS: usize = 100;
/// The room that tmux gives by default.
const TMUX_WIDTH: usize = 40;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot statusline --init claude     print the setting for Claude Code
  ctxrot statusline --format plain --template '{grade} {context} {cost}'")]
pub struct Command {
    /// Who the segment is for
    #[arg(short, long, default_value = "claude")]
    format: Format,

    /// The transcript, where there is no host JSON to name it
    #[arg(long, value_name = "FILE")]
    path: Option<PathBuf>,

    /// Use the newest session of this folder [default: the current folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,

    /// Print the snippet to paste into this host's settings
    #[arg(long, value_name = "HOST")]
    init: Option<snippets::Target>,

    /// The same as --format json
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Claude Code: reads its JSON from standard input, and prints colour
    Claude,
    /// Starship and shell prompts
    Plain,
    Tmux,
    /// Quoted assignments for `eval`
    Shell,
    Json,
}

impl Command {
    /// Never fails: a host would blank the line, and a prompt would show an error each time.
    pub fn run(mut self, app: anyhow::Result<App>) -> Outcome {
        if self.json {
            self.format = Format::Json;
        }
        let text = match self.init {
            Some(target) => Ok(target.snippet().to_owned()),
            None => app.and_then(|app| self.text(&app)),
        };
        let text = text.unwrap_or_else(|error| {
            output::error(&format!("{error:#}"));
            match self.format {
                Format::Claude => text::clip(&format!("ctxrot: {error:#}"), 80) + "\n",
                Format::Json => json(&Status::default()),
                _ => String::new(),
            }
        });
        let _ = output::print_raw(&text);
        Outcome::Done
    }

    fn text(&self, app: &App) -> anyhow::Result<String> {
        let has_host = self.format == Format::Claude && self.path.is_none() && self.cwd.is_none();
        let host = if has_host { Host::from_stdin() } else { Host::default() };
        let status = self.status(app, &host)?;
        let has_session = status.is_some();
        let status =
            status.unwrap_or_else(|| Status::from_host(host.context, host.window, host.cost));
        let status = Status { rate_limits: host.rate_limits, ..status };

        let width = match self.format {
            Format::Claude => app
                .env
                .var("COLUMNS")
                .and_then(|columns| columns.parse().ok())
                .filter(|&width| width > 0),
            Format::Tmux if app.settings.template.is_none() => Some(TMUX_WIDTH),
            _ => None,
        };
        let words = app
            .settings
            .template
            .clone()
            .unwrap_or_default()
            .fill(&status, width.unwrap_or(usize::MAX));
        let plain = segment::joined(&words, |word, _| word.to_owned());
        let has_colour = match app.settings.color {
            Some(ColorChoice::Always) => true,
            Some(ColorChoice::Never) => false,
            _ => app.env.var("NO_COLOR").is_none(),
        };
        let toned = |tone: Tone| if has_colour { tone } else { Tone::Plain };
        Ok(match self.format {
            Format::Json => json(&status),
            Format::Claude if words.is_empty() => "no turns yet\n".to_owned(),
            Format::Claude => segment::joined(&words, |word, tone| toned(tone).paint(word)) + "\n",
            _ if !has_session => String::new(),
            Format::Plain => plain + "\n",
            Format::Tmux => {
                segment::joined(&words, |word, tone| segment::tmux_style(word, toned(tone))) + "\n"
            }
            Format::Shell => segment::assignments(&status, &plain),
        })
    }

    /// `None` if there is no session, or its log has nothing in it yet.
    fn status(&self, app: &App, host: &Host) -> anyhow::Result<Option<Status>> {
        let deadline = Instant::now() + READING_TIME;
        let path = match self.path.clone().or(host.transcript.clone()) {
            Some(path) => Some(path),
            None => {
                newest_in(self.cwd.as_ref().or(host.project.as_ref()).unwrap_or(&app.env.cwd), app)?
            }
        };
        // Opening a named pipe would wait for a writer.
        let Some(path) = path.filter(|path| path.is_file()) else { return Ok(None) };
        let mut options = Options { follows: true, ..app.options()? };
        options.strategy.maps_from = None;
        let mut reader = Reader::new(&path, options);
        let checkpoint =
            app.env.cache_dir.as_ref().map(|cache| Checkpoint::resume(&mut reader, cache));
        match reader.refresh(Some(deadline)) {
            Err(error) if error.is_empty() || error.is_missing() => return Ok(None),
            read => read?,
        };
        if let Some(Err(error)) = checkpoint.map(|checkpoint| checkpoint.save(&reader))
            && reader.is_partial()
        {
            output::warn(&format!(
                "cannot save a checkpoint, so a long log stays partial: {error}. Set CTXROT_CACHE_DIR"
            ));
        }
        let mut circumstances = app.circumstances();
        circumstances.limits.host_window = host.window;
        circumstances.cache_expires_at = host.cache_expires_at;
        let status = Status::of(&reader, &circumstances)?;
        // The process is about to end, and freeing a long session's state takes measurable time.
        std::mem::forget(reader);
        Ok(Some(status))
    }
}

fn newest_in(folder: &Path, app: &App) -> anyhow::Result<Option<PathBuf>> {
    let folder: PathBuf =
        folder.canonicalize().unwrap_or(app.env.cwd.join(folder)).components().collect();
    let catalog = Catalog::scan(&app.settings.dir, &app.env)?;
    Ok(catalog.newest_in_project(&folder, PEEKS).map(|file| file.path.clone()))
}

fn json(status: &Status) -> String {
    text::inert_json(serde_json::to_string(status).unwrap_or_default()) + "\n"
}
