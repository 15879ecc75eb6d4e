//! `ctxrot statusline`

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ColorChoice, ValueEnum};

use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::host_input::HostInput;
use crate::cli::output;
use crate::cli::resuming::Resumed;
use crate::cli::snippets::SnippetHost;
use crate::input::store::location::Location;
use crate::metric::settings::ReportSettings;
use crate::metric::status::{status, status_of_host};
use crate::read::catalog::Catalog;
use crate::read::lookup;
use crate::render::tone::Tone;
use crate::render::{segment, text};
use crate::report::status::Status;

/// Leaves time to save a checkpoint and print within 250 ms.
const READING_TIME: Duration = Duration::from_millis(150);
/// For the logs of the week that have no summary yet. The next run goes on with the rest.
const WEEK_READING_TIME: Duration = Duration::from_millis(40);
/// How many recent logs are opened to find the folder's session, if none is filed under it.
const MOST_OPENED: usize = 100;
/// The room that tmux gives by default.
const TMUX_WIDTH: usize = 40;
const ERROR_WIDTH: usize = 80;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot statusline --init claude     print the setting for Claude Code
  ctxrot statusline --format plain --template '{grade} {context} {cost}'")]
pub struct StatuslineArgs {
    /// Who the segment is for
    #[arg(short, long, default_value = "claude")]
    format: SegmentFormat,

    /// The transcript, where there is no host JSON to name it
    #[arg(long, value_name = "FILE")]
    path: Option<PathBuf>,

    /// Use the newest session of this folder [default: the current folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,

    /// Print the snippet to paste into this host's settings
    #[arg(long, value_name = "HOST")]
    init: Option<SnippetHost>,

    /// The same as --format json
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SegmentFormat {
    /// Claude Code: reads its JSON from standard input, and prints colour
    Claude,
    /// Starship and shell prompts
    Plain,
    Tmux,
    /// Quoted assignments for `eval`
    Shell,
    Json,
}

impl StatuslineArgs {
    /// Never fails: a host would blank the line, and a prompt would show an error each time.
    pub fn run(mut self, app: anyhow::Result<App>) -> Exit {
        if self.json {
            self.format = SegmentFormat::Json;
        }
        let text = match self.init {
            Some(host) => Ok(host.snippet().to_owned()),
            None => app.and_then(|app| self.segment(&app)),
        };
        let text = match text {
            Ok(text) => text,
            Err(error) => {
                output::error(&format!("{error:#}"));
                self.segment_after(&error)
            }
        };
        // With standard output closed, there is nobody to show the line to.
        let _ = output::print_raw(&text);
        Exit::Success
    }

    fn segment_after(&self, error: &anyhow::Error) -> String {
        match self.format {
            SegmentFormat::Claude => text::clip(&format!("ctxrot: {error:#}"), ERROR_WIDTH) + "\n",
            SegmentFormat::Json => json_line(&Status::default()),
            SegmentFormat::Plain | SegmentFormat::Tmux | SegmentFormat::Shell => String::new(),
        }
    }

    fn segment(&self, app: &App) -> anyhow::Result<String> {
        let has_host =
            self.format == SegmentFormat::Claude && self.path.is_none() && self.cwd.is_none();
        let host = if has_host { HostInput::from_stdin() } else { HostInput::default() };
        if let Err(error) = app.keep_limits(&host) {
            output::warn(&format!("cannot keep the rate limits: {error}. Set CTXROT_DATA_DIR"));
        }
        let location = self.locate(app, &host)?;
        let status = match &location {
            Some(location) => read_status(app, &host, location.clone())?,
            None => None,
        };
        let has_session = status.is_some();
        let mut status = status
            .unwrap_or_else(|| status_of_host(host.context, host.window, host.gauge, host.cost));
        status.rate_limits = host.rate_limits;
        // The host knows of a change of model before the log does.
        status.model = host.model.or(status.model);

        let template = app.settings.template.clone().unwrap_or_default();
        let shows_budget = match self.format {
            SegmentFormat::Json => true,
            SegmentFormat::Claude => template.shows_budget(),
            SegmentFormat::Plain | SegmentFormat::Tmux => has_session && template.shows_budget(),
            SegmentFormat::Shell => has_session,
        };
        if shows_budget {
            add_budget(&mut status, app, location.as_ref().map(|log| log.path.as_path()));
        }
        let words = template.fill(&status, self.width(app).unwrap_or(usize::MAX));
        let plain = segment::joined(&words, |word, _| word.to_owned());
        // Hosts show colour though they are no terminal.
        let has_colour = match app.settings.color {
            Some(ColorChoice::Always) => true,
            Some(ColorChoice::Never) => false,
            Some(ColorChoice::Auto) | None => app.env.var("NO_COLOR").is_none(),
        };
        let shown = |tone: Tone| if has_colour { tone } else { Tone::Plain };
        Ok(match self.format {
            SegmentFormat::Json => json_line(&status),
            SegmentFormat::Claude if words.is_empty() => "no turns yet\n".to_owned(),
            SegmentFormat::Claude => {
                segment::joined(&words, |word, tone| shown(tone).paint(word)) + "\n"
            }
            _ if !has_session => String::new(),
            SegmentFormat::Plain => plain + "\n",
            SegmentFormat::Tmux => {
                segment::joined(&words, |word, tone| segment::tmux_style(word, shown(tone))) + "\n"
            }
            SegmentFormat::Shell => segment::assignments(&status, &plain),
        })
    }

    /// The columns that the segment has to fit in, if there is a limit.
    fn width(&self, app: &App) -> Option<usize> {
        match self.format {
            SegmentFormat::Claude => {
                app.env.var("COLUMNS")?.parse().ok().filter(|&width| width > 0)
            }
            SegmentFormat::Tmux if app.settings.template.is_none() => Some(TMUX_WIDTH),
            _ => None,
        }
    }

    /// The log that was named, or else the agent's own, or else the newest of the folder.
    fn locate(&self, app: &App, host: &HostInput) -> anyhow::Result<Option<Location>> {
        if let Some(path) = self.path.as_ref().or(host.transcript.as_ref()) {
            return Ok(Some(Location::of_file(path)));
        }
        let folder = self.cwd.as_ref().or(host.project.as_ref()).unwrap_or(&app.env.cwd);
        let folder = app.project_folder(folder);
        let catalog = Catalog::search(&app.search_places())?;
        if self.cwd.is_none()
            && let Some(own) = app.agents_own_session(&catalog)
        {
            return Ok(Some(own.location.clone()));
        }
        let newest = lookup::newest_in_project(&catalog.logs, &folder, MOST_OPENED);
        Ok(newest.map(|log| log.location.clone()))
    }
}

/// `None` if the log is missing, or has nothing in it yet.
fn read_status(app: &App, host: &HostInput, location: Location) -> anyhow::Result<Option<Status>> {
    // The clock starts after the search, which among many logs would leave no time to read.
    let Some(Resumed { reader, saved }) = app.resume_reading(location, READING_TIME)? else {
        return Ok(None);
    };
    // A failure matters only if the next run needs the checkpoint to get any further.
    if let Err(error) = saved
        && reader.is_partial()
    {
        output::warn(&format!(
            "cannot save a checkpoint, so a long log stays partial: {error}. Set CTXROT_CACHE_DIR"
        ));
    }
    let settings = ReportSettings {
        host_window: host.window,
        host_gauge: host.gauge,
        is_run_by_host: host.transcript.is_some(),
        cache_expires_at: host.cache_expires_at,
        ..app.report_settings()
    };
    let read = reader.session()?;
    let status = status(read.profile, &read.log, &settings);
    // The process is about to end, and freeing a long session's state takes measurable time.
    std::mem::forget(reader);
    Ok(Some(status))
}

/// Adds the week's spending, that of the session at `log` included, if all of it can be had in time.
fn add_budget(status: &mut Status, app: &App, log: Option<&Path>) {
    let Some(allowance) = app.allowance() else { return };
    status.weekly_budget_usd = Some(allowance.dollars);
    if status.partial {
        return;
    }
    match app.read_week_within(WEEK_READING_TIME, allowance, log) {
        Ok(Some(week)) => {
            let budget = week.budget(None);
            status.week_spent_usd = Some(budget.spent_usd);
            status.week_lower_bound = budget.lower_bound;
        }
        Ok(None) => {}
        Err(error) => output::warn(&format!("the weekly budget is left out: {error:#}")),
    }
}

fn json_line(status: &Status) -> String {
    text::inert_json(serde_json::to_string(status).unwrap_or_default()) + "\n"
}
